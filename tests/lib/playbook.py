"""The sample playbook, run by the real ansible-playbook over local connections."""
import json
import re
import subprocess

from harness import ROOT


class Rollout:
    """`hosts` gives each host's variables. `prefix` is a command that runs Ansible elsewhere."""

    def __init__(self, folder, hosts, *args, prefix=(), playbook=ROOT / "conf/ansible/rollout.yml",
                 **variables):
        shared = {"ansible_connection": "local", "ansible_python_interpreter": "/usr/bin/python3",
                  "ansible_become": False}
        (folder / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts, "vars": shared}}))
        (folder / "ansible.cfg").write_text(
            f"[defaults]\nnocolor = true\nremote_tmp = {folder}/remote\n[connection]\npipelining = true\n")
        scratch = folder / "scratch"
        scratch.mkdir(exist_ok=True)
        done = subprocess.run(
            [*prefix, "ansible-playbook", "-i", folder / "hosts.json", playbook, "-e", json.dumps(variables),
             *args], input="", capture_output=True, text=True, timeout=600,
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(folder), "LC_ALL": "C.UTF-8",
                 "TMPDIR": str(scratch), "ANSIBLE_CONFIG": str(folder / "ansible.cfg")})
        self.text = done.stdout + done.stderr
        print(self.text)
        recap = re.findall(r"^(\S+) +: ok=\d+ +changed=(\d+) +unreachable=(\d+) +failed=(\d+)",
                           done.stdout, re.M)
        # A host that the rollout never came to is absent.
        self.hosts = {name: "unreachable" if int(unreachable) else "failed" if int(failed) else
                      "changed" if int(changed) else "ok" for name, changed, unreachable, failed in recap}
        assert recap and (done.returncode == 0) == (set(self.hosts.values()) <= {"ok", "changed"})
        assert not list(scratch.glob("dcbxd-role.*"))

    @property
    def outcome(self):
        only, = self.hosts.values()
        return only

    @property
    def failure(self):
        """Without the dry run, which may have the same words."""
        return re.findall("^fatal: .*", self.text, re.M)[-1]
