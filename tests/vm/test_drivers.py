"""What reaches each of simnic's models, and at what cost. The numbers are the field reports'."""
import signal

import pytest

import frames as f
from harness import becomes, finding_ids, sh, stays, until

NVIDIA = [f.pfc(3), f.ets_config(f.TABLE_NVIDIA), f.ets_reco(f.TABLE_NVIDIA)]


def test_100_repeats_cause_no_write(bench):
    """As reported in:
    https://github.com/intel/openlldp/issues/125
    """
    card, switch, host = bench("plain", offer=f.roce_offer())
    # Global pause, two entries, ETS and PFC.
    assert card.writes() == 5
    before = host.port()["lldp"]["frames_in"]
    for _ in range(100):
        switch.send(switch.current)
    until(lambda: host.port()["lldp"]["frames_in"] >= before + 100)
    stays(card.writes, 5, 1.2)


def test_a_bad_ets_offer_is_refused_and_its_pfc_taken(bench):
    card, switch, host = bench("plain")
    switch.offer(f.pfc(3), f.ets_reco(f.TABLE_TOTAL_90))
    becomes(card.pfc, [3])
    assert (card.shares(), card.writes()) == ([0] * 8, 2)
    assert "its shares total 90, not 100" in host.port()["ets"]["reason"]


def test_i40e_is_restored_after_every_link_loss(bench):
    card, _, host = bench("i40e", offer=[*NVIDIA, f.app((f.UDP, 4791, 3))])
    for resets in range(1, 8):
        card.set(cable=0)
        becomes(lambda: (host.port()["nic"]["resets"], card.pfc(), card.carrier()), (resets, [3], 0))
        card.set(cable=1)
        becomes(host.state, "agreed")
        assert (card.shares()[:2], card.number("sim/hw_apps")) == ([50, 50], 1)


def test_ixgbe_is_put_in_ieee_mode_before_anything_else(bench):
    """As reported in:
    https://github.com/intel/openlldp/issues/42
    """
    card, _, _ = bench("ixgbe", offer=f.roce_offer())
    assert sh("dcb dcbx show dev nic0").split() == ["host", "ieee"]
    assert (card.pfc(), card.shares()[:3], card.writes()) == ([3], [10, 80, 10], 5)


def test_a_nic_without_dcb_shows_the_offer_and_never_claims_pfc(bench, daemon):
    _, switch, host = bench("nodcb")
    switch.offer(f.pfc(3))
    becomes(lambda: host.port()["pfc"]["peer"], {"priorities": [3], "willing": False})
    assert (host.state(), host.pfc(), switch.last().pfc) == ("no-dcb", None, None)
    host.reload('port "*" {}')
    becomes(host.names, ["sw0"])


@pytest.mark.slow
def test_the_largest_table_reaches_the_nic_and_leaves_it(bench):
    """As reported in:
    https://github.com/intel/openlldp/pull/9
    """
    table = [(f.DSCP, d, d % 8) for d in range(64)] + [(f.TCP, 1000 + n, 2) for n in range(104)]
    card, switch, host = bench("plain")
    switch.offer(f.app(*table))
    # Each entry is a write of its own, and slow on an emulated processor under the sanitizers.
    becomes(host.state, "agreed", 180)
    assert len(card.apps()) == 168
    sh("dcb app add dev nic0 stream-port-prio 22:1")
    switch.offer(f.app((f.DSCP, 3, 3)))
    becomes(card.apps, [("dscp", 3, 3), ("tcp", 22, 1)], 180)


def test_a_failed_write_is_shown_never_advertised_and_retried(bench):
    """As reported in:
    https://github.com/intel/openlldp/issues/34
    """
    card, switch, host = bench("plain")
    card.set(fail_count=1000)
    switch.offer(f.pfc(3))
    becomes(host.state, "failed")
    port = host.port()
    assert (port["pfc"]["nic"]["priorities"], port["pfc"]["error"]) == ([], "Input/output error")
    assert "write-failed" in finding_ids(port)
    until(lambda: card.writes() >= 3)
    assert all(frame.pfc == [] for frame in switch.heard)
    card.set(fail_count=0)
    becomes(lambda: switch.last().pfc, [3])


def test_one_failing_feature_does_not_stop_the_others(bench):
    card, switch, host = bench("plain")
    card.set(fail_count=1)
    switch.offer(f.pfc(3), f.ets_reco(f.TABLE_40_60))
    becomes(host.state, "agreed")
    log = host.log
    assert log.index("could not write ETS") < log.index("wrote PFC") < log.index("wrote ETS")


def test_an_observer_writes_nothing(bench):
    """As reported in:
    https://github.com/intel/openlldp/commit/11f6320f30a2218217f452900931ce469bbcc244
    """
    card, switch, host = bench("mlx5", "observe = true pfc { priorities = {4} }")
    switch.offer(*f.roce_offer())
    becomes(host.findings, ["ecn-off", "nic-drift", "pfc-mismatch", "roce-lossy"])
    host.ctl("apply", "nic0")
    stays(lambda: (card.writes(), switch.heard), (0, []), 1.2)


def test_a_bonds_member_speaks_under_its_own_address_and_says_that_it_is_aggregated(nic, switch_on, daemon,
                                                                                    cleanup):
    cards = [nic("plain", f"nic{n}", f"sw{n}") for n in range(2)]
    addresses = [card.path("address").read_text().strip() for card in cards]
    sh("modprobe bonding max_bonds=0; ip link add bond0 up type bond mode balance-xor"
       "; for n in 0 1; do ip link set nic$n down; ip link set nic$n master bond0; done")
    cleanup.callback(sh, "ip link del bond0")
    switches = [switch_on(card.far) for card in cards]
    daemon('port "bond0" {}')
    for switch, address in zip(switches, addresses):
        frame = switch.last()
        assert (frame.source, frame.tlvs[2][1:]) == (address, f.octets(address))
        # Capable, enabled, and a member of the aggregator whose number follows.
        assert frame.tlvs[f.DOT1 + b"\x07"] == b"\x07" + cards[0].number("master/ifindex").to_bytes(4, "big")


def test_classes_without_a_share_that_read_back_as_100_percent_cause_no_write(nic, switch_on, daemon):
    card = nic("mlx5")
    card.set(full_shares=1)
    sh("dcb ets set dev nic0 prio-tc all:0 3:1 6:2 7:3"
       " tc-tsa all:vendor 0:ets 1:ets 2:strict tc-bw all:0 0:50 1:50")
    assert card.dcb("ets")["tc_bw"][2:4] == [100, 100]
    switch_on("sw0").offer(f.ets_reco(([0, 0, 0, 1, 0, 0, 2, 3], [50, 50], [f.ETS, f.ETS, f.STRICT, 255])))
    writes, host = card.writes(), daemon('port "nic0" {}')
    becomes(lambda: (host.state(), host.port()["ets"]["source"]), ("agreed", "peer"))
    host.restart(signal.SIGUSR2)
    stays(card.writes, writes, 3)
