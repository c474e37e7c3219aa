"""dcbctl compare among 50 real daemons, collected as the manual says."""
import glob
import json
import os
import re
import signal
import subprocess

import pytest

import frames as f
import manual
from fleets import named
from harness import BUILD, DCBCTL, becomes, run, sh, until
from host import brief, labels
from slurm import Controller

HOSTS, PER_LEAF = 50, 10
POLICY = 'port "rail*" { virtual = true  profile = roce  role = compute  tx-interval = 3600 %s }'
START = """hostname gpu%d; mount -t sysfs none /sys
for rail in %s; do ip link add rail$rail mtu 9000 up type veth peer name s%d-$rail netns %d; done
exec "$@" """


@pytest.fixture
def start(daemon, cleanup):
    # A namespace's links outlive its last process for a moment.
    cleanup.callback(until, lambda: not glob.glob("/sys/class/net/s*-*"))

    def host(number, rails="0 1", policy=""):
        script = START % (number, rails, number, os.getpid())
        return daemon(POLICY % policy,
                      prefix=["unshare", "--net", "--uts", "--mount", "sh", "-ec", script, "-"])
    return host


def offer(switch_on, number, rail, leaf_rail, place, priority):
    sh(f"ip link set s{number}-{rail} up")
    rack = number // PER_LEAF
    table = ([1 if p == priority else 2 if p == 6 else 0 for p in range(8)], *f.TABLE_10_80_10[1:])
    switch_on(f"s{number}-{rail}", interval=2).say(
        f.lldp(f.name(f"leaf-{rack}-{leaf_rail}"), *f.roce_offer(priority, table), port=f"swp{place}",
               source=f"02:00:00:00:{rack:02x}:{leaf_rail:02x}"))


@pytest.mark.several_users
def test_exactly_the_planted_faults_are_found_among_real_daemons(start, switch_on, folder):
    hosts = [start(n, "0" if n == 13 else "0 1", "roce { cnp-dscp = 56 }" * (n == 7)) for n in range(HOSTS)]
    for n, rail in ((n, rail) for n in range(HOSTS) for rail in range(1 if n == 13 else 2)):
        offer(switch_on, n, rail, rail ^ (n == 25), (n - ((n, rail) == (31, 0))) % PER_LEAF,
              4 if n >= 40 and rail == 1 else 3)
    run("nsenter", "-n", "-t", hosts[3].process.pid, "ip", "link", "set", "rail1", "mtu", "1500")
    becomes(lambda: hosts[3].ports()["rail1"]["mtu"], 1500)
    for host in hosts[:40]:
        host.ctl("wait")
    for host in hosts[40:]:
        becomes(lambda: brief(host, "--fail-on", "error"), "rail0:ports-disagree rail1:ports-disagree")
    text = "".join(host.ctl("-j", "show").stdout for host in hosts)
    assert named(json.loads(run(DCBCTL, "-j", "compare", "-", input=text, status=1).stdout)) == [
        ("dscp-map", "", [("gpu7", "rail0"), ("gpu7", "rail1")]),
        ("missing-port", "", [("gpu13", "rail1")]),
        ("mtu", "", [("gpu3", "rail1")]),
        ("offer-pfc", "leaf-4-1", [(f"gpu{n}", "rail1") for n in range(40, 50)]),
        ("policy", "", [("gpu7", None)]),
        ("shared-switch-port", "leaf-3-0", [("gpu30", "rail0"), ("gpu31", "rail0")]),
        ("wrong-leaf", "leaf-2-0", [("gpu25", "rail1")]),
        ("wrong-leaf", "leaf-2-1", [("gpu25", "rail0")])]


@pytest.mark.several_users
def test_slurm_keeps_each_job_on_hosts_that_share_their_leaves(start, switch_on, folder, cleanup):
    """The racks alternate in the hosts' order, which Slurm would follow without the file."""
    rack_of = {f"gpu{n}": n % 2 for n in range(6)}
    hosts = [start(n) for n in range(6)]
    for n, rail in ((n, rail) for n in range(6) for rail in range(2) if (n, rail) != (4, 1)):
        sh(f"ip link set s{n}-{rail} up")
        switch_on(f"s{n}-{rail}", interval=1).say(
            f.lldp(f.name("leaf"), *f.roce_offer(), port=f"swp{n}", source=f"02:00:00:00:0{n % 2}:0{rail}"))
    for n, host in enumerate(hosts):
        host.ctl("wait", *["rail0"] * (n == 4))
    (folder / "reports").write_text("".join(host.ctl("-j", "show").stdout for host in hosts))
    manual.Shell(folder)(manual.command("docs/health.md", "dcbctl compare"))
    text = (folder / "topology.conf").read_text()
    even, odd = re.findall(r"^SwitchName=(\S+) Nodes=", text, re.M)
    assert [labels(host).get("leaf-group") for host in hosts] == [even, odd, even, odd, None, odd]
    # Slurm's lookups want an address beside the loopback's.
    sh("ip address add 192.0.2.1/24 dev s0-0")
    # The controller places jobs on nodes that it has yet to power up, so these need no slurmd.
    slurm = Controller(folder, cleanup, "TopologyPlugin=topology/tree", "SelectType=select/cons_tres",
                       "ResumeProgram=/bin/true", "SuspendProgram=/bin/true", "SuspendTime=600",
                       "ResumeTimeout=600", "NodeName=gpu[0-5] NodeAddr=127.0.0.[2-7] State=CLOUD",
                       "PartitionName=all Nodes=ALL Default=YES")
    until(lambda: "is UP" in run("scontrol", "ping", env=slurm.env, status=None).stdout)

    def placed(count):
        answer = run("sbatch", "--test-only", "-N", count, "--wrap", "true", env=slurm.env, cwd=folder).stderr
        return run("scontrol", "show", "hostnames", re.search(r"on nodes (\S+)", answer)[1],
                   env=slurm.env).stdout.split()
    for count in (2, 3):
        assert len({rack_of[name] for name in placed(count)}) == 1
    assert sorted(placed(6)) == sorted(rack_of)


def test_the_leaf_group_outlives_a_dead_link_a_restart_and_a_loan(cabled, daemon, cleanup):
    cabled("r0", "r1")
    host = daemon('port "r*" { virtual = true  profile = roce  role = compute }')
    host.ctl("wait")
    group = labels(host)["leaf-group"]
    assert re.fullmatch("leaves-[0-9a-f]{16}", group) and labels(host)["compute.leaf-group"] == group
    pod = subprocess.Popen(["unshare", "--net", "sh", "-c", "echo; read -r line"], stdin=subprocess.PIPE,
                           stdout=subprocess.PIPE)
    cleanup.enter_context(pod).stdout.readline()
    sh(f"ip link set r0 netns {pod.pid}; ip link set r1 down")
    becomes(lambda: (host.names(), labels(host)["lossless"]), (["r1"], "false"))
    assert labels(host)["leaf-group"] == group
    host.restart(signal.SIGUSR2)
    assert labels(host)["leaf-group"] == group
    sh("ip link del r1")
    becomes(lambda: labels(host).get("leaf-group"), None)


# Each tool's line, its own way to run its command here in place of over ssh, and its variable for the host.
LOCALLY = {
    "clush": (manual.command("docs/slow-job.md", "clush"), "clush",
              "/usr/bin/python3 /usr/bin/clush -R exec", "env NODE=%h dcbctl --json"),
    "ansible": (manual.command("docs/slow-job.md", "ansible"), "ansible gpu",
                "ansible all -i gpu1,gpu2,gpu3, -c local -e ansible_python_interpreter=/usr/bin/python3",
                "env NODE={{inventory_hostname}} dcbctl --json"),
}


@pytest.mark.several_users
@pytest.mark.parametrize("tool", LOCALLY)
def test_the_manuals_line_for_a_tool_collects_the_reports(start, folder, tool):
    for number in (1, 2):
        (folder / f"gpu{number}").symlink_to(start(number, "0").socket)
    (folder / "dcbctl").write_text(f'#!/bin/sh\nexec {BUILD}/dcbctl -S {folder}/$NODE "$@"\n')
    (folder / "dcbctl").chmod(0o755)
    line, remote, local, command = LOCALLY[tool]
    line = line.replace("1-64", "1-3").replace("dcbctl --json", command).replace(remote, local, 1)
    done = run("sh", "-c", line, status=1, cwd=folder, input="",
               env={"PATH": f"{folder}:{os.environ['PATH']}", "HOME": str(folder), "LC_ALL": "C.UTF-8"})
    assert re.search("gpu3: not compared: .*cannot reach dcbxd", done.stdout), done
    assert re.search("2 hosts with 2 ports: .*, and 1 input could not be read", done.stdout), done
