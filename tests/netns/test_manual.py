"""The manual's commands that need no NIC, as its pages print them. tests/vm/test_manual.py has the rest."""
import json
import re
import shutil

import pytest

import frames as f
import manual
from fabric import Fabric
from harness import DCBCTL, ROOT, becomes, run, sh, until
from slurm import Slurm

POLICY = 'port "rail*" { virtual = true  profile = roce  role = compute }'


@pytest.fixture
def shell(cabled, daemon, folder):
    switch, = cabled("rail0")
    made = manual.Shell(folder, daemon(POLICY))
    made.switch = switch
    made.host.ctl("wait")
    return made


def test_a_warning_fails_the_check_only_at_that_level(shell):
    error, warning, explain = manual.block("docs/health.md", "dcbctl check")
    assert "rail0" in shell(error, warning) and "switch proven" in shell(explain)
    shell.switch.offer(f.pfc(3, 4, 5), *f.roce_offer()[1:])
    becomes(shell.host.findings, ["extra-lossless"])
    assert "extra-lossless" in shell(error)
    assert shell(warning, status=1) == shell("dcbctl check", status=1)
    shell.switch.offer(f.pfc(), *f.roce_offer()[1:])
    until(lambda: "offer-refused" in shell.host.findings())
    assert "offer-refused" in shell(error, status=1)


def test_the_switchs_commands_name_its_port(shell):
    assert "nv set interface swp1" in shell(manual.command("docs/change.md", "dcbctl export cumulus"))


def test_the_socket_answers_socat(shell):
    reply = json.loads(shell(manual.command("docs/formats.md", "echo")))
    assert [(port["name"], port["state"]) for port in reply["ports"]] == [("rail0", "agreed")]


def test_the_history_has_a_loss_of_the_link(shell):
    sh("ip link set far-rail0 down")
    until(lambda: "link down" in shell(manual.command("docs/slow-job.md", "dcbctl history")))


def test_a_replay_names_the_packets_of_a_job_without_marks(shell, folder):
    line = manual.command("docs/slow-job.md", "dcbctl replay")
    offer = f.lldp(*f.roce_offer())
    (folder / "job.pcap").write_bytes(f.pcap(enumerate([offer, f.roce(26)])))
    assert "packets-lossy" not in shell(line)
    (folder / "job.pcap").write_bytes(f.pcap(enumerate([offer, f.roce(26), f.roce(0), f.roce(0)])))
    assert "packets-lossy 2 of 3" in shell(line, status=1)


def test_the_examples_of_the_man_pages(shell, folder):
    assert shell(manual.command("man/dcbctl.8.in", "dcbctl --json")) == '"leaf1"'
    assert "dscp-lossy" in shell(manual.command("man/dcbctl.8.in", "dcbctl check"), status=1)
    assert "rail0: agreed" in shell(manual.command("man/dcbctl.8.in", "dcbctl capture"))
    assert 'role = "compute"' in shell(manual.command("man/dcbxd.8.in", "dcbxd -t"))


@pytest.mark.slow
@pytest.mark.several_users
def test_a_probe_names_the_hops_that_the_page_shows(folder, cleanup, daemon):
    fabric = Fabric(4, cleanup, "rail0").attach("rail0")
    fabric.rule("spine1", "forward", "IP dscp 26 IP dscp set 0")
    shell = manual.Shell(folder, daemon(POLICY))
    said = shell(manual.command("docs/slow-job.md", "sudo dcbctl probe"), status=1)
    fault, = re.findall(r"^\d+ (of 16 flows: DSCP.*)", (ROOT / "docs/slow-job.md").read_text(), re.M)
    assert fault in said


@pytest.mark.slow
@pytest.mark.several_users
def test_srun_collects_the_report_beside_a_running_job(shell, folder, cleanup):
    # Slurm resolves no name on a host whose only address is the loopback's.
    sh("ip address add 192.0.2.1/24 dev far-rail0")
    slurm = Slurm(folder, cleanup, shell.host)
    becomes(slurm.node, ("IDLE", None))
    job = slurm.submit(f"while [ -e {shell.host.socket} ]; do sleep 1; done", "/dev/null")
    becomes(lambda: slurm.job_state(job), "RUNNING")
    line = manual.command("docs/slow-job.md", "srun").replace("JOB", job)
    assert "1 host with 1 port" in manual.Shell(folder, shell.host, **slurm.env)(line)
    run("scancel", job, env=slurm.env)
    becomes(lambda: slurm.job_state(job), "CANCELLED")


@pytest.mark.slow
def test_the_playbook_first_only_looks_and_then_loads_the_policy(shell, folder):
    host, new = shell.host, POLICY.replace("roce", "roce-training") + "\n"
    (folder / "group_vars").mkdir()
    (folder / "hosts").write_text("[gpu]\ngpu1\n[other]\nunreached\n")
    (folder / "group_vars/gpu.yml").write_text(json.dumps({
        "ansible_connection": "local", "ansible_python_interpreter": "/usr/bin/python3",
        "ansible_become": False, "dcbxd_install": False, "dcbxd_manage_service": False,
        "dcbxd_dcbctl": DCBCTL, "dcbxd_socket": str(host.socket), "dcbxd_policy_path": str(host.config),
        "dcbxd_policy": new}))
    shell.env["ANSIBLE_REMOTE_TMP"] = str(folder / "remote")
    installed = shutil.copytree(ROOT / "conf/ansible", folder / "ansible")
    look, load, document = (line.replace("/usr/share/dcbxd/ansible", str(installed))
                            for line in manual.block("conf/ansible/README.md", "ansible-playbook"))
    assert "roce-training" in shell(look) and host.config.read_text() == POLICY
    assert "unreached" not in shell(load) and host.config.read_text() == new
    assert "policy-stale" not in host.ctl("check").stdout
    assert "dcbxd_allow_held" in shell(document)
