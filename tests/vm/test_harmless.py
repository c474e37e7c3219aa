"""Nothing that happens around a running job may cost it a write, and nothing may stay undone."""
import json
import signal

import pytest

import frames as f
from harness import becomes, sh, status_of, stays, until

LOCAL = "pfc { priorities = {4} } ets { class 0 { bandwidth = 100 } }"


@pytest.mark.parametrize("how", [signal.SIGUSR2, signal.SIGKILL])
def test_a_restart_costs_no_write_and_no_frame_without_pfc(bench, how):
    card, switch, host = bench("mlx5", LOCAL, f.roce_offer())
    switch.interval = 30
    switch.say(switch.current)
    becomes(lambda: switch.last().pfc, [3])
    writes, frames_before = card.writes(), len(switch.heard)
    host.restart(how)
    # Past the short wait for an offer; the unit tests go on past the long one.
    stays(card.writes, writes, 6.5)
    assert {(tuple(frame.pfc), frame.ttl) for frame in switch.heard[frames_before:]} == {((3,), 121)}


def test_a_pulled_cable_a_reload_and_a_stop_cost_no_write(bench):
    card, _, host = bench("mlx5", LOCAL, f.roce_offer())
    writes = card.writes()
    card.set(cable=0)
    stays(card.writes, writes, 2)
    assert host.state() == "down"
    card.set(cable=1)
    becomes(host.state, "agreed")
    host.ctl("reload")
    stays(card.writes, writes, 1.2)
    host.stop()
    assert (card.writes(), card.pfc(), card.apps()) == (writes, [3], [("dscp", 26, 3)])


def test_tlvs_withdrawn_and_added_one_per_frame_cost_no_write(bench):
    offer = f.roce_offer()
    card, switch, host = bench("mlx5", LOCAL, offer)
    writes = card.writes()
    for kept in (3, 2, 1, 0, 1, 2, 3, 4):
        switch.offer(*offer[:kept])
        stays(card.writes, writes, 0.3)
    becomes(host.state, "agreed")


def test_with_no_grace_our_own_bounce_does_not_loop(bench):
    card, switch, host = bench("mlx5", "peer-grace = 0 " + LOCAL, f.roce_offer(), interval=2)
    stays(card.flaps, 1, 3)
    switch.say(f.lldp(ttl=0))
    becomes(card.pfc, [4])


def test_another_tools_write_is_repaired_and_unmanaged_features_are_left(bench):
    """As reported in:
    https://github.com/intel/openlldp/pull/41
    """
    card, _, host = bench("plain", offer=[f.pfc(3), f.app((f.DSCP, 26, 3))])
    sh("dcb ets set dev nic0 tc-tsa 0:ets 1:ets tc-bw 0:30 1:70 prio-tc 5:1"
       "; dcb app replace dev nic0 dscp-prio 26:5 10:1; dcb pfc set dev nic0 prio-pfc all:off")
    becomes(card.pfc, [3])
    becomes(card.apps, [("dscp", 10, 1), ("dscp", 26, 3)])
    assert card.shares()[:2] == [30, 70]
    assert "nic-drift" in host.findings()


@pytest.mark.slow
def test_silent_resets_are_repaired_however_often(bench):
    card, _, host = bench("mlx5", offer=f.roce_offer())
    for _ in range(7):
        card.set(reset=1)
        becomes(card.pfc, [3])
        becomes(host.state, "agreed")
    assert (card.shares()[:3], card.apps()) == ([10, 80, 10], [("dscp", 26, 3)])


def test_a_driver_reload_brings_back_what_was_in_force(bench):
    """As reported in:
    https://github.com/lykeioner/driver/blob/bcef51d69610dff96717235767d3bd075a1e2cdf/bnxt_re/README.TXT
    https://github.com/intel/openlldp/commit/2c7dd5e4a0db201a850f8037b957acbd14950297
    """
    card, _, host = bench("mlx5", LOCAL, f.roce_offer())
    card.unload()
    becomes(host.names, [])
    card.load()
    becomes(card.pfc, [3])
    assert (card.shares()[:3], card.apps(), card.flaps()) == ([10, 80, 10], [("dscp", 26, 3)], 1)


@pytest.mark.slow
def test_a_changing_peer_gets_five_rounds(bench):
    card, switch, host = bench("plain")
    for priority in range(5):
        switch.offer(f.pfc(priority))
        becomes(card.pfc, [priority])
    switch.offer(f.pfc(5))
    until(lambda: "writes-limited" in host.findings())
    stays(card.pfc, [4], 1.2)
    host.ctl("reload")
    becomes(card.pfc, [5])


def test_a_disruptive_change_waits_for_apply_or_a_link_down(bench):
    classes, _, algorithms = f.TABLE_40_60
    card, switch, host = bench("mlx5", "", [f.pfc(3), f.ets_reco((classes, [50, 50], algorithms))])
    # A new policy ends the time in which a port's first offers go freely.
    host.reload('port "nic0" { disruptive = hold }')
    switch.offer(f.pfc(4), f.ets_reco(f.TABLE_40_60))
    becomes(lambda: card.shares()[:2], [40, 60])
    host.restart(signal.SIGUSR2)
    until(lambda: "change-pending" in host.findings())
    stays(lambda: (card.pfc(), switch.last().pfc, card.flaps()), ([3], [3], 1), 1.2)
    assert "PFC on priority 4 (bounces)" in host.ctl("apply", "nic0").stdout
    becomes(card.pfc, [4])
    becomes(host.state, "agreed")
    switch.offer(f.pfc(5))
    becomes(host.state, "pending")
    card.set(cable=0)
    becomes(card.pfc, [5])


def test_a_slow_driver_holds_up_neither_clients_nor_frames(bench):
    card, switch, host = bench("plain", "tx-interval = 1", [f.pfc(3)])
    card.set(delay_ms=5000)
    switch.offer(f.pfc(4))
    becomes(card.writes, 3)
    frames_before = len(switch.heard)
    assert host.ask(command="reload")["reloaded"]
    until(lambda: len(switch.heard) >= frames_before + 3)
    # All of that happened while the one call was still under way.
    assert (host.state(), switch.last().pfc) == ("applying", [3])
    becomes(lambda: switch.last().pfc, [4])


@pytest.mark.parametrize("mode", ["802.3ad", "active-backup"])
def test_a_bonds_name_stands_for_its_members(nic, switch_on, daemon, cleanup, lacp_partner, mode):
    """As reported in:
    https://github.com/lldpd/lldpd/issues/421
    https://github.com/nmstate/nmstate/issues/2388
    https://github.com/lldpd/lldpd/issues/295
    """
    cards = [nic("mlx5", f"nic{i}", f"sw{i}") for i in range(2)]
    addresses = [card.path("address").read_text().strip() for card in cards]
    switches = [switch_on(card.far) for card in cards]
    host = daemon('port "bond7" {}')
    sh(f"modprobe bonding max_bonds=0; ip link add bond7 type bond mode {mode} miimon 100"
       "; for i in 0 1; do ip link set nic$i down; ip link set nic$i master bond7; done"
       "; ip link set bond7 up")
    cleanup.callback(sh, "ip link del bond7")
    if mode == "802.3ad":
        lacp_partner(cards)
    for i, switch in enumerate(switches):
        switch.offer(f.pfc(3 + i), port=f"swp{i}")
    becomes(lambda: [card.pfc() for card in cards], [[3], [4]])
    becomes(lambda: [[n["port_id"] for n in port["neighbors"]] for port in host.ports().values()],
            [["swp0"], ["swp1"]])
    assert [switch.last().source for switch in switches] == addresses
    assert switches[1].last().tlvs[f.DOT1 + b"\7"][0] == 0x07
    assert len(host.ask(command="show", ports=["bond7"])["ports"]) == 2


def test_a_member_of_open_vswitch_hears_its_switch(bench, cleanup):
    """As reported in:
    https://github.com/nmstate/nmstate/issues/2388
    """
    card, switch, _ = bench("plain")
    dpctl = "$(find $PEERS -name ovs-dpctl -type f | head -1)"
    sh(f"modprobe openvswitch; {dpctl} add-dp dp0; {dpctl} add-if dp0 nic0")
    cleanup.callback(sh, f"{dpctl} del-dp dp0")
    switch.offer(f.pfc(3))
    becomes(card.pfc, [3])


def test_frames_leave_at_control_priority(bench):
    """Of three bands, only priorities 6 and 7 map to the first.

    As reported in:
    https://github.com/lldpd/lldpd/issues/444
    """
    _, switch, _ = bench("plain", "tx-interval = 1")
    sh("tc qdisc add dev nic0 root handle 1: prio; tc qdisc add dev nic0 parent 1:1 handle 10: pfifo")
    until(lambda: json.loads(sh("tc -s -j qdisc show dev nic0 handle 10:"))[0]["bytes"] >=
          2 * len(switch.last().data))


def test_a_detached_nic_causes_no_endless_dumps_and_is_taken_once_it_is_back(nic, daemon):
    def wake_ups():
        return int(status_of(host.nic_process)["voluntary_ctxt_switches"][0])

    card, _ = nic("plain"), nic("plain", "nic1", "sw1")
    card.set(detached=1)
    host = daemon('port "nic*" {}')
    assert host.names() == ["nic1"]
    before = wake_ups()
    stays(lambda: wake_ups() - before < 15, True, 4)
    card.set(detached=0)
    sh("ip link set nic0 down; ip link set nic0 up")
    becomes(host.names, ["nic0", "nic1"])
