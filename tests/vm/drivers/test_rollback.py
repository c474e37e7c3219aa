"""Taking dcbxd's hands off a port, and going back to what it had, judged by the hardware."""
import re
import signal

import pytest

import frames as f
import jobs
from harness import assert_recording_reproduces, becomes, finding_ids, sh, stays, until
from host import brief, egress_map, mtu_of, pause, tos

BY_HAND = """dcb app add dev nic0 dscp-prio 18:2 40:5
    dcb ets set dev nic0 prio-tc all:0 2:1 tc-tsa all:strict 0:ets 1:ets tc-bw all:0 0:30 1:70
    dcb pfc set dev nic0 prio-pfc 2:on"""


def running(card):
    """A DSCP's entry may stay, where its removal would put that DSCP on another priority."""
    hw = card.hw()
    return (card.pfc(), [entry for entry in card.apps() if entry[0] != "dscp"], card.number("mtu"),
            pause(card),
            tos("roce0"), hw["trust_dscp"] and hw["dscp"],
            [hw["share"][tc] for tc in hw["prio_tc"]] if card.pfc() else None)


@pytest.mark.slow
@pytest.mark.parametrize("driver, device, setup", [
    ("mlx5", "ofed", BY_HAND), ("ice", "irdma", "ethtool -A nic0 rx on tx on"),
    ("bnxt", "brcm", BY_HAND),
    ("ice", "intel", BY_HAND),
    ("bnxt", "bnxt", ""),
    ("mlx5", "mlx5", "")], ids=lambda value: value[:5])
def test_a_rollback_restores_once_and_then_keeps_off(realnic, rdma, switch_on, daemon, driver, device, setup):
    card, marks, switch = realnic(driver), rdma(device), switch_on("sw0", interval=2)
    sh(setup)
    before = running(card), marks.hw()
    switch.offer(*f.roce_offer(), f.frame_size(9216))
    host = daemon('port "nic0" { profile = roce  mtu = 9000 }')
    becomes(lambda: (card.pfc(), tos("roce0"), host.state()), ([3], 106, "agreed"))
    host.restart(signal.SIGKILL)
    assert "nic0: rolled back" in host.ctl("rollback").stdout
    assert (running(card), marks.hw()) == before
    sh("ip link set nic0 mtu 4000")
    writes = card.writes()
    host.restart(signal.SIGUSR2)
    host.reload('port "nic0" { profile = roce  mtu = 8000 }')
    host.ctl("rollback")
    stays(lambda: (card.writes(), mtu_of("nic0")), (writes, 4000), 40)
    assert "paused" in finding_ids(host.port()) and switch.last().ttl > 0
    host.ctl("resume")
    becomes(lambda: (card.pfc(), mtu_of("nic0")), ([3], 8000))


@pytest.mark.slow
def test_a_rollback_on_mlx5_prints_what_mends_the_dscps_that_the_driver_left_on_priority_0(
        realnic, rdma, daemon):
    card, _ = realnic("mlx5"), rdma("mlx5")
    before = card.hw()
    host = daemon('port "nic0" { profile = roce  willing = false }')
    becomes(lambda: (card.pfc(), tos("roce0")), ([3], 106))
    said = host.ctl("rollback").stdout
    assert not card.hw()["trust_dscp"] and card.hw()["dscp"] != before["dscp"]
    command, = re.findall(r"dcb app .*", said)
    host.restart(signal.SIGKILL)
    assert command in host.ctl("rollback").stdout
    # Another tool counts on the default for DSCP 26.
    sh("dcb app add dev nic0 dscp-prio 24:3; dcb pfc set dev nic0 prio-pfc 3:on")
    jobs.set_tos("roce0", 106)

    def check():
        return " ".join(host.ctl("check", status=None).stdout.split())

    until(lambda: card.carrier() and "-lossy" in check())
    assert "DSCPs on the wrong priority" in check()
    sh(command)
    assert card.hw()["dscp"] == before["dscp"]
    becomes(lambda: re.findall("-lossy|wrong priority", check()), [])
    assert "dcb app" not in host.ctl("rollback").stdout


def test_vlans_and_functions_get_their_own_values_back_and_no_other_port_is_touched(realnic, rdma, daemon):
    realnic("mlx5")
    other = realnic("mlx5", "eno1", "sw1")
    rdma("mlx5")
    sh("""modprobe 8021q; ip link set nic0 mtu 9000; simnic functions nic0 2; ip link set nic0v1 mtu 2000
        ip link add v1 link nic0 up type vlan id 1 egress-qos-map 2:5 1:1
        ip link add v2 link nic0 up mtu 8000 type vlan id 2; ip link add v1.7 link v1 type vlan id 7""")
    rdma("mlx5", "nic0v1", "roce1")
    jobs.set_tos("roce1", 34)

    def state():
        return ([mtu_of(name) for name in ("nic0", "v1", "v2", "v1.7", "nic0v0", "nic0v1")],
                [[pair for pair in egress_map(name) if pair[1]] for name in ("v1", "v2")], tos("roce1"))

    before = state()
    host = daemon('port "nic0" { profile = roce  willing = false  mtu = 1400  functions = true'
                  '  roce { trust = pcp } }  port "eno1" { willing = false }')
    becomes(state, ([1400] * 6, [[(1, 1), (2, 3)], [(2, 3)]], 106))
    sh("ip link set eno1 mtu 4000")
    flaps = other.flaps()
    host.restart(signal.SIGKILL)
    host.ctl("rollback")
    assert state() == before and (mtu_of("eno1"), other.flaps()) == (4000, flaps)


@pytest.mark.slow
def test_a_rollback_waits_for_a_job_through_a_restart(realnic, switch_on, cleanup, daemon, folder):
    rail, = jobs.rails(realnic, switch_on, cleanup, ["mlx5"])
    host = daemon('port "rail0" { profile = roce }')
    jobs.settle(host, [rail], 3)
    context = jobs.Context(cleanup, rail.device).open()
    assert "the rollback is held" in host.ctl("rollback").stdout
    assert_recording_reproduces(host, folder)
    host.restart(signal.SIGUSR2)
    stays(lambda: rail.runs(3), True, 5)
    context.close()
    becomes(lambda: (rail.card.pfc(), jobs.tos(rail.device), host.state()), ([], 0, "paused"), jobs.CATCH_UP)


@pytest.mark.slow
def test_a_fix_by_hand_stands_during_a_pause_and_its_end_waits_for_the_job(realnic, switch_on, cleanup,
                                                                           daemon):
    rail, = jobs.rails(realnic, switch_on, cleanup, ["mlx5"])
    host = daemon('port "rail0" { profile = roce }')
    jobs.settle(host, [rail], 3)
    host.ctl("pause", "rail0")
    jobs.set_tos(rail.device, 104)
    sh("dcb app replace dev rail0 dscp-prio 48:5")
    host.restart(signal.SIGUSR2)
    host.ctl("apply", "rail0")
    stays(lambda: (jobs.tos(rail.device), rail.card.priority_of(48)), (104, 5), 5)
    assert "paused" in brief(host) and all(frame.ttl for frame in rail.switch.heard)
    context = jobs.Context(cleanup, rail.device).open()
    assert "held until the port is idle" in host.ctl("resume").stdout
    stays(lambda: rail.card.priority_of(48), 5, 5)
    context.close()
    becomes(lambda: (jobs.tos(rail.device), rail.card.priority_of(48)), (106, 6), jobs.CATCH_UP)


@pytest.mark.slow
def test_a_rollback_that_cannot_be_whole_is_refused(realnic, daemon):
    cards = [realnic("mlx5", f"nic{n}", f"sw{n}") for n in range(2)]
    sh("modprobe bonding max_bonds=0; ip link add bond0 up type bond mode active-backup miimon 100" + "".join(
        f"; ip link set {card.name} down; ip link set {card.name} master bond0" for card in cards))
    try:
        host = daemon('port "bond0" { profile = roce  willing = false }')
        until(lambda: all(card.pfc() for card in cards))
        assert "name the bond" in host.ctl("rollback", "nic0", status=1).stderr
        host.reload('port "bond0" { observe = true }')
        assert "no longer lets dcbxd write" in host.ctl("rollback", status=1).stderr
        host.reload('port "nic9" {}')
        assert "nic1 keeps what dcbxd wrote" in host.ctl("rollback", status=1).stderr
    finally:
        sh("ip link del bond0")


def test_the_firmware_gets_dcbx_back(realnic, daemon):
    card = realnic("mlx5 fw")
    host = daemon('port "nic0" { profile = roce  willing = false  take-over = true }')
    becomes(card.pfc, [3])
    host.ctl("rollback")
    assert "host" not in sh("dcb dcbx show dev nic0") and not card.pfc()
