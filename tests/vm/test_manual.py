"""The manual's commands that need a NIC, as its pages print them and in their order."""
import os
import re
import shutil
import signal
import subprocess

import pytest

import frames as f
import jobs
import manual
from harness import DCBXD, ROOT, becomes, run, sh, stays, until
from host import brief, give_address, tos

pytestmark = pytest.mark.slow


@pytest.fixture
def rail(nic, rdma, switch_on):
    card = nic("mlx5", "rail0", "sw0")
    card.rdma = rdma("ofed", "rail0")
    give_address("rail0")
    card.switch = switch_on("sw0", interval=1)
    card.switch.offer(*f.roce_offer(), f.frame_size(9216))
    return card


def test_the_trial_looks_and_tests_without_leaving_a_trace(rail, folder):
    shell, before = manual.Shell(folder), (rail.pfc(), rail.number("mtu"), rail.rdma.hw())
    assert "roce-lossy" in shell(manual.command("docs/try.md", "sudo ./dcbctl scan"), status=1)
    assert rail.writes() == 0
    assert "PFC" in shell(manual.command("docs/try.md", "sudo ./dcbctl selftest")) and rail.writes() > 0
    assert (rail.pfc(), rail.number("mtu"), rail.rdma.hw()) == before


def test_the_trial_sends_real_traffic_and_reports(realnic, switch_on, cleanup, folder):
    """The other node is the far end of the cable, and takes each of the two parts in turn."""
    rail, = jobs.rails(realnic, switch_on, cleanup, ["mlx5"])
    sh("dcb pfc set dev rail0 prio-pfc 3:on; dcb app add dev rail0 dscp-prio 26:3 48:6"
       "; sysctl -w net.ipv4.conf.rail0.arp_ignore=1 net.ipv4.conf.rail0.arp_announce=2"
       " net.ipv4.conf.sw0.arp_ignore=1 net.ipv4.conf.sw0.arp_announce=2; ip address add 10.1.0.2 dev lo")
    cleanup.callback(sh, "ip address del 10.1.0.2/32 dev lo")
    jobs.set_tos(rail.device, 106)
    shell = manual.Shell(folder)
    (folder / "dcbxd").symlink_to(DCBXD)
    start, serve, send = manual.block("docs/try.md", "sudo ./dcbxd")
    cleanup.callback(shutil.rmtree, "/run/dcbxd")
    pid = int(shell("{", start, "} >log 2>&1; echo $!"))
    cleanup.callback(until, lambda: not os.path.exists("/run/dcbxd/dcbxd.sock"))
    cleanup.callback(os.kill, pid, signal.SIGTERM)

    # The page's lines would send 300 MB through an emulated processor.
    shell.provide("ib_write_bw", f'exec {shutil.which("ib_write_bw")} "$@" -F -n 50 -s 4096')
    other = f"ib_write_bw -d {rail.far_device} -x 1"
    for server, client in ((serve, f"{other} 10.1.0.2"), (other, send)):
        listening = jobs.spawn(cleanup, *shell.arguments(server), env=shell.env, stdout=subprocess.PIPE)
        until(lambda: ":18515" in run("ss", "-ltn").stdout, 70)
        said = shell(client) + listening.communicate(timeout=60)[0].decode()
        assert listening.returncode == 0 and "went on the lossless priority 3" in said

    report, check = manual.block("docs/try.md", "sudo ./dcbctl report")
    shell(report)
    assert "leaf1" not in (folder / "report.json").read_text()
    verdicts = [re.findall(r"(?:error|warning) [a-z]+-[a-z-]+", shell(line, status=1))
                for line in (check, "dcbctl check")]
    assert verdicts[0] == verdicts[1] != []


def test_the_set_up_ends_with_a_job_that_has_its_marks(rail, daemon, folder):
    # The name on the command line keeps the policy's glob off the switch's end of the cable.
    shell = manual.Shell(folder, daemon((ROOT / "conf/package/dcbxd.conf").read_text(), "rail0"))
    until(lambda: shell.host.port()["neighbors"])
    said = shell(*manual.block("docs/set-up.md", "sudo dcbctl show"))
    assert "leaf1 swp1" in said and "(RoCEv2) -> 3" in said and rail.writes() == 0
    said = shell(*manual.block("docs/set-up.md", "dcbxd -t -v"))
    assert 'role = "compute"' in said and "PFC on priority 3 (bounces)" in said
    assert (rail.pfc(), rail.number("mtu"), tos("roce0")) == ([3], 9000, 106)
    said = shell(manual.command("docs/set-up.md", "dcb pfc show"))
    assert "2:off 3:on 4:off" in said and "1:80" in said and "AF31:3" in said and "RX: off" in said

    shell.provide("torchrun", 'echo "$1 has $NCCL_IB_TC on $NCCL_IB_HCA and [$NCCL_IB_GID_INDEX]"')
    marked = "train.py has 106 on =roce0:1 and []"
    assert marked in shell(manual.command("docs/set-up.md", "dcbctl run"))
    script = "set +e", manual.command("docs/set-up.md", "vars="), "torchrun train.py"
    assert marked in shell(*script)
    sh("ip address flush dev rail0")
    becomes(lambda: brief(shell.host, "--fail-on", "error"), "rail0:no-address")
    assert "train.py" not in shell(*script, status=1)

    before, after = manual.block("docs/slow-job.md", "dcbctl --json counters")
    shell(before)
    rail.set(crc_errors=40)
    assert "crc_errors all 40" in shell(after)


def test_a_change_waits_for_a_job_and_can_be_applied_overridden_and_undone(rail, daemon, folder, cleanup):
    shell = manual.Shell(folder, daemon('port "rail0" { profile = roce }'))
    shell("dcbctl wait")
    job = jobs.spawn(cleanup, folder / "dcbctl", "run", "--", "sh", "-c", "echo up; cat",
                     stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert job.stdout.readline() == b"up\n"
    (folder / "new.conf").write_text('port "rail0" { profile = roce  mtu = 9000 }')
    assert "MTU 9000" in shell(*manual.block("docs/change.md", "sudo dcbctl reload"))
    becomes(shell.host.state, "pending")
    look, apply = manual.block("docs/change.md", "sudo dcbctl apply")
    assert "MTU 9000" in shell(look)
    stays(lambda: rail.number("mtu"), 1500, 2)
    shell(apply)
    becomes(lambda: rail.number("mtu"), 9000)
    job.communicate()

    pause, by_hand, resume = manual.block("docs/change.md", "sudo dcbctl pause")
    shell(pause, by_hand)
    stays(rail.pfc, [3, 4], 40)
    shell(resume)
    becomes(rail.pfc, [3], 60)
    shell(manual.command("docs/change.md", "sudo dcbctl rollback"))
    becomes(lambda: (rail.pfc(), rail.number("mtu"), tos("roce0")), ([], 1500, 0), 60)
