"""Offers and set-ups from the field reports, on the drivers that they were about."""
import pytest

import frames as f
from hardware import disagreements
from harness import assert_recording_reproduces, becomes, entries, sh, stays

NVIDIA = [f.pfc(3), f.ets_config(f.TABLE_NVIDIA), f.ets_reco(f.TABLE_NVIDIA)]


def test_mlx5_bounces_once_at_first_start_and_skips_what_it_cannot_take(bench):
    card, _, host = bench("mlx5", "pfc { priorities = {4} }", f.roce_offer())
    assert (card.pfc(), card.shares()[:3], card.priority_of(26)) == ([3], [10, 80, 10], 3)
    assert entries(host.port()["app"]["unsupported"]) == [("udp", 4791, 3)]
    stays(lambda: (card.flaps(), card.writes(), host.findings()), (1, card.writes(), []), 1.2)


def test_mlx5_keeps_its_cable_length_and_restores_a_dropped_dscp(bench):
    """The length stays in the driver, so only its readback can show it.

    As reported in:
    https://github.com/Mellanox/mlnx-tools/commit/83b87d93c765959510df2af460867383e2fcf698
    """
    card, switch, host = bench("mlx5")
    sh("dcb pfc set dev nic0 delay 33")
    switch.offer(f.pfc(3), f.app((f.DSCP, 26, 3), (f.DSCP, 40, 3)))
    becomes(lambda: (card.pfc(), card.priority_of(40)), ([3], 3))
    assert card.dcb("pfc")["delay"] == 33
    switch.offer(f.pfc(3), f.app((f.DSCP, 26, 3)))
    becomes(lambda: (card.priority_of(26), card.priority_of(40)), (3, 5))


def test_ice_takes_classes_0_3_6_renumbered(bench):
    """As reported in:
    https://github.com/nueda-rh/irdma-1.11.58/blob/43e8ae76c4b37fb078a1761a2164d3ecc761b73b/README_irdma.txt
    """
    card, _, host = bench("ice", offer=NVIDIA)
    assert (card.classes(), card.shares()[:3]) == ([0, 0, 0, 1, 0, 0, 2, 0], [50, 50, 0])
    assert host.port()["ets"]["operational"]["prio_tc"] == [0, 0, 0, 3, 0, 0, 6, 0]
    stays(lambda: (card.flaps(), card.pfc()), (2, [3]), 2)
    assert "deletes its static routes and IPv6 addresses" in host.log


def test_ice_with_dscp_splits_shares_and_remaps_without_losing_pfc(bench):
    """As reported in:
    https://github.com/intel/ethernet-linux-ice/blob/6dcd4c62d519ab0244544f4959ba699e86efe87c/README
    """
    card, switch, host = bench("ice", offer=[*NVIDIA, f.app((f.DSCP, 26, 3), (f.UDP, 4791, 3))])
    split = [9, 9, 8, 50, 8, 8, 0, 8]
    assert (card.classes(), card.shares(), card.pfc()) == (list(range(8)), split, [3])
    stays(card.flaps, 3, 2)
    switch.offer(*NVIDIA, f.app((f.DSCP, 26, 4)))

    def remapped():
        assert (card.shares(), card.pfc()) == (split, [3])
        return card.priority_of(26), host.state()
    becomes(remapped, (4, "agreed"))
    assert disagreements(card, host.port()) == []
    # A placeholder in, the old entry out, the new one in, the placeholder out.
    assert card.flaps() <= 3 + 4


def test_what_ice_lacks_is_not_available_and_no_failure(bench):
    card, _, host = bench("ice", "profile = roce buffers = auto pfc { cable-length = 5 }", f.roce_offer())
    states = {row["name"]: row["state"] for row in host.port()["settings"]}
    assert {states[name] for name in ("ecn-notify", "buffers", "cable-length", "tos")} == {"unavailable"}
    assert (states["global-pause"], host.findings(), card.pfc()) == ("applied", [], [3])


def test_bnxt_gets_ets_before_a_pfc_only_offer_and_refuses_too_much(bench):
    card, switch, host = bench("bnxt", offer=[f.pfc(3)])
    assert (card.pfc(), card.classes(), card.shares()[:2]) == ([3], [0, 0, 0, 1] + [0] * 4, [50, 50])
    writes = card.writes()
    switch.offer(f.pfc(2, 3, 4), f.ets_reco(([0, 0, 1, 2, 3, 0, 0, 0], [25] * 4, [f.ETS] * 4)))
    becomes(host.state, "refused")
    assert "3 lossless classes and the NIC has 2" in host.port()["pfc"]["reason"]
    stays(card.pfc, [3], 0.5)
    becomes(lambda: disagreements(card, host.port()), [])
    assert card.writes() <= writes + 1


@pytest.mark.parametrize("model, command", [
    ("ice", "ethtool --set-priv-flags nic0 fw-lldp-agent off"),
    ("mlx5", "mlxconfig -d 0000:5e:00.1 set LLDP_NB_DCBX_P2=0")], ids=["ice", "mlx5"])
def test_firmware_is_left_alone_and_its_off_switch_named(nic, switch_on, daemon, model, command):
    """As reported in:
    https://www.thomas-krenn.com/en/wiki/Intel_Ethernet_700_Series_LACP_Configuration
    http://scalability.org/2017/01/when-you-eliminate-the-impossible-what-is-left-no-matter-how-improbable-is-likely-the-answer/
    https://github.com/dracutdevs/dracut/pull/287
    """
    card, switch = nic(f"{model} fw"), switch_on("sw0")
    host = daemon('port "nic0" { willing = false pfc { priorities = {3} } }')
    assert (host.state(), host.port()["nic"]["owner"]) == ("firmware", "firmware")
    assert command in " ".join(host.ctl("show", "nic0").stdout.split())
    stays(lambda: (switch.heard, card.writes()), ([], 0), 1)
    if model == "ice":
        sh(command)
    else:
        host.reload('port "nic0" { take-over = true willing = false pfc { priorities = {3} } }')
    becomes(lambda: (card.hw()["agent"], card.pfc()), (0, [3]))
    becomes(lambda: switch.last().pfc, [3])


def test_a_cee_switch_is_acknowledged_and_reaches_the_nic(bench, folder):
    """The recording of it, bounce included, replays to the same end.

    As reported in:
    https://bxin.cisco.com/c/en/us/support/docs/switches/nexus-5000-series-switches/116249-troubleshoot-nexus-00.html
    """
    card, switch, host = bench("mlx5")
    groups = f.cee_groups([0, 0, 0, 4, 0, 0, 15, 0], [30, 0, 0, 0, 70])
    switch.offer_cee(groups, f.cee_pfc(3), seq=41)
    becomes(card.pfc, [3])
    assert (card.classes(), card.shares()[:2]) == ([0, 0, 0, 1, 0, 0, 2, 0], [30, 70])
    assert card.hw()["strict"][:3] == [0, 0, 1]
    becomes(host.state, "agreed")
    switch.offer_cee(groups, f.cee_pfc(4), seq=42)
    becomes(card.pfc, [4])
    becomes(host.state, "agreed")
    assert (switch.last().cee_numbers[1], switch.last().pfc, card.flaps()) == (42, None, 2)
    assert_recording_reproduces(host, folder)
