"""The shipped health checks, each under the contract of its caller. Slurm is the real one."""
import json
import os
import pathlib
import re
import shutil
import signal
import socket
import subprocess

import pytest

import frames as f
from harness import BUILD, ROOT, becomes, run, stays, until

HEALTH = ROOT / "conf/health"
POLICY = 'port "h0" { profile = roce  expect { peer = "leaf1" } }'
HOSTILE = f.lldp(f.name("x'; touch pwned; ' | $(id)\nReason=y"), *f.roce_offer())


class Slurm:
    """A controller and one node on the private loopback."""

    def __init__(self, folder, cleanup, host):
        prefix = pathlib.Path(shutil.which("slurmd-wlm")).parents[1]
        plugins, = prefix.glob("lib*/**/slurm*/auth_munge.so")
        self.folder, self.cleanup = folder, cleanup
        self.env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "SLURM_CONF": f"{folder}/slurm.conf",
                    "LD_LIBRARY_PATH": str(plugins.parent)}
        settings = " ".join(f"{name}='{value}'" for name, value in self.env.items())
        (folder / "check").write_text(
            f"#!/bin/sh\nenv {settings} {HEALTH}/slurm-health-check -S {host.socket}\necho >>{folder}/runs\n")
        (folder / "check").chmod(0o755)
        # This plugin touches no cgroup until a job runs, and none does.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "key").write_bytes(os.urandom(64))
        (folder / "key").chmod(0o600)
        (folder / "slurm.conf").write_text("\n".join([
            "ClusterName=test", f"SlurmctldHost={socket.gethostname().split('.')[0]}(127.0.0.1)",
            f"PluginDir={plugins.parent}", f"AuthInfo=socket={folder}/munge", "SlurmUser=root",
            f"StateSaveLocation={folder}", f"SlurmdSpoolDir={folder}", f"SlurmctldPidFile={folder}/ctld.pid",
            f"SlurmdPidFile={folder}/d.pid", "ProctrackType=proctrack/pgid", "MailProg=/bin/true",
            "CommunicationParameters=NoInAddrAny", "ReturnToService=2",
            f"HealthCheckProgram={folder}/check", "HealthCheckInterval=1",
            "NodeName=gpu1 NodeAddr=127.0.0.1", "PartitionName=all Nodes=gpu1 Default=YES", ""]))
        self.serve("munged", "-Ff", f"--key-file={folder}/key", f"--socket={folder}/munge",
                   f"--pid-file={folder}/munge.pid", f"--seed-file={folder}/seed")
        until((folder / "munge").exists)
        # Newer releases tell by its name which of their programs is running.
        for name in ("slurmctld", "slurmd"):
            (folder / name).symlink_to(prefix / f"sbin/{name}-wlm")
        self.serve("./slurmctld", "-D")
        # slurmd insists on its helper's and its library's installed paths, which only its own view gets.
        self.serve("unshare", "--mount", "sh", "-c",
                   f"ldconfig -X -C ld.cache {plugins.parent} && mount --bind ld.cache /etc/ld.so.cache"
                   f"; test -e /usr/sbin/slurmstepd || {{ mount -t tmpfs none /usr/sbin"
                   f"; ln -s {prefix}/sbin/slurmstepd-wlm /usr/sbin/slurmstepd; }}"
                   "; exec ./slurmd -D -N gpu1")

    def serve(self, *command):
        process = self.cleanup.enter_context(subprocess.Popen(command, env=self.env, cwd=self.folder))
        self.cleanup.callback(process.kill)

    def node(self):
        text = run("scontrol", "show", "node", "gpu1", env=self.env, status=None).stdout
        state, reason = re.search(r" State=(\S+)", text), re.search(r" Reason=(.*) \[", text)
        # Slurm 24.11 goes on showing the last reason of a node that is back in service.
        return state and state[1], reason[1] if reason and "DRAIN" in state[1] else None

    def update(self, *settings):
        run("scontrol", "update", "NodeName=gpu1", *settings, env=self.env)

    def await_checks(self):
        """Two, since the first may have begun before."""
        before = (self.folder / "runs").stat().st_size
        until(lambda: (self.folder / "runs").stat().st_size >= before + 2)


@pytest.mark.several_users
def test_slurm_drains_and_resumes_only_under_our_own_reason(switch, veth, daemon, folder, cleanup):
    # Slurm resolves no name on a host whose only address is the loopback's.
    veth("a0", "a1")
    run("ip", "address", "add", "192.0.2.1/24", "dev", "a0")
    host = daemon(POLICY)
    assert host.ctl("check", "--fail-on", "error", "--format", "brief", status=1).stdout == "h0:not-heard\n"
    slurm = Slurm(folder, cleanup, host)
    becomes(slurm.node, ("IDLE", None))

    # Until the expected neighbour has spoken, the node stays as it is, in service or not.
    slurm.await_checks()
    assert slurm.node() == ("IDLE", None)
    slurm.update("State=DRAIN", "Reason=dcbxd: h0:link-down")
    slurm.await_checks()
    assert slurm.node() == ("IDLE+DRAIN", "dcbxd: h0:link-down")
    switch.offer(*f.roce_offer())
    becomes(slurm.node, ("IDLE", None))

    switch.say(HOSTILE)
    becomes(slurm.node, ("IDLE+DRAIN", "dcbxd: h0:wrong-peer"))
    slurm.update("State=RESUME")
    becomes(slurm.node, ("IDLE+DRAIN", "dcbxd: h0:wrong-peer"))
    switch.offer(f.pfc())
    until(lambda: "dcbxd: h0:offer-refused" in slurm.node()[1])
    switch.offer(*f.roce_offer())
    becomes(slurm.node, ("IDLE", None))

    slurm.update("State=DRAIN", "Reason=a bad GPU")
    for frame in (HOSTILE, f.lldp(f.name("leaf1"), *f.roce_offer())):
        switch.say(frame)
        slurm.await_checks()
        assert slurm.node() == ("IDLE+DRAIN", "a bad GPU")

    slurm.update("State=RESUME")
    switch.offer(f.pfc(3, 4, 5), *f.roce_offer()[1:])
    becomes(host.findings, ["extra-lossless"])
    slurm.await_checks()
    stays(lambda: slurm.node()[1], None, 0.2)
    host.stop(signal.SIGKILL)
    becomes(lambda: slurm.node()[1], "dcbxd: dcbxd:no-answer")
    assert not (folder / "pwned").exists()


def test_the_nhc_check_gives_die_only_text_that_is_safe_to_evaluate(switch, daemon, folder):
    def nhc():
        """NHC's die puts its text in single quotes and evaluates it."""
        script = f"""die() {{ eval echo "'$2'"; }}; . {HEALTH}/dcbxd.nhc; check_dcbx -S {host.socket}"""
        done = run("bash", "-c", script, status=None, cwd=folder,
                   env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
        return done.returncode, done.stdout

    host = daemon(POLICY)
    switch.offer(*f.roce_offer())
    becomes(nhc, (0, ""))
    switch.say(HOSTILE)
    becomes(nhc, (1, "check_dcbx: h0:wrong-peer\n"))
    host.stop()
    assert nhc() == (1, "check_dcbx: dcbxd:no-answer\n") and not (folder / "pwned").exists()


def test_the_node_problem_rule_is_ok_a_problem_or_unknown(switch, daemon):
    monitor = json.loads((HEALTH / "node-problem-detector.json").read_text())
    rule, = monitor["rules"]
    assert rule["condition"] == monitor["conditions"][0]["type"] and rule["path"].endswith("/dcbctl")

    def plugin():
        done = host.ctl(*rule["args"], status=None)
        return done.returncode, done.stdout.strip()

    host = daemon(POLICY)
    switch.offer(*f.roce_offer())
    becomes(plugin, (0, "ok"))
    switch.say(HOSTILE)
    becomes(plugin, (1, "h0:wrong-peer"))
    host.stop()
    assert plugin() == (3, "dcbxd:no-answer")
