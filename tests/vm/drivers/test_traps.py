"""Each way in which a driver reports success while its hardware does something else."""
import json

import pytest

from harness import becomes, entries, stays, until

PFC_3 = "pfc { priorities = {3} } "


def dscps(on_3, more=""):
    return PFC_3 + "app { priority 3 { dscp = {%s} } %s }" % (on_3, more)


def class_for_3(number, share):
    return "ets { class 0 { bandwidth = %d } class %d { priorities = {3} bandwidth = %d } }" % (
        100 - share, number, share)


def setting(host, name):
    return next(row for row in host.port()["settings"] if row["name"] == name)


def headroom(card, priority=3):
    hw = card.hw()
    return hw["headroom"][hw["prio_buffer"][priority]]


def headroom_rule(metres, mtu, gigabits=100):
    """calculate_xoff in mlx5's port_buffer.c. The register rounds the result up to a cell."""
    octets = (301 + 216 * metres // 100) * gigabits + 272 * mtu // 100
    return -(-octets // 128) * 128


def test_ice_keeps_pfc_through_a_link_up(static):
    port = static("ice", PFC_3)
    writes = port.card.writes()
    port.card.replug()
    stays(lambda: (port.card.pfc(), port.card.writes()), ([3], writes), 1.5)
    assert len(set(port.card.classes())) == 2


def test_ice_puts_a_removed_dscp_back_on_its_default(static):
    port = static("ice", dscps("26", "priority 2 { dscp = {11} } priority 4 { dscp = {46} }"))
    port.change(dscps("26"))
    becomes(lambda: [port.card.priority_of(dscp) for dscp in (11, 26, 46)], [1, 3, 5])
    port.settle()


def test_ice_with_four_classes_takes_the_training_profile(nic, daemon):
    card = nic("ice small")
    host = daemon('port "nic0" { willing = false  profile = roce-training  mtu = 9000 }')
    becomes(lambda: (host.state(), card.pfc(), card.number("mtu")), ("local", [3], 9000))
    assert (card.priority_of(26), card.shares()[card.classes()[3]]) == (3, 80)
    assert ("dscp", 48, 6) in entries(host.port()["app"]["unsupported"])
    stays(lambda: (card.writes(), host.port()["nic"]["failures"]), (card.writes(), 0), 2.5)


@pytest.mark.parametrize("model", ["ice", "bnxt"])
def test_an_add_that_the_firmware_failed_is_made_again(static, model):
    port = static(model, dscps("26"))
    port.card.set(fail_count=1)
    port.change(dscps("26, 10"))
    becomes(lambda: (port.card.number("sim/fail_count"), port.card.priority_of(10)), (0, 3))
    port.settle()


@pytest.mark.parametrize("model, default", [("ice", 1), ("bnxt", 0)])
def test_a_removal_that_the_firmware_failed_is_made_again(static, model, default):
    port = static(model, dscps("26, 10"))
    port.card.set(fail_count=1)
    port.change(dscps("26"))
    becomes(lambda: (port.card.number("sim/fail_count"), port.card.priority_of(10)), (0, default))
    port.settle()


def test_mlx5_fills_a_buffer_before_a_priority_moves_into_it(static):
    hw = static("mlx5", "pfc { priorities = {3,4} } buffers = auto  mtu = 9000").card.hw()
    assert hw["prio_buffer"] == [0, 0, 0, 1, 2, 0, 0, 0]
    assert hw["lossless"][:3] == [0, 1, 1]


def test_mlx5_has_the_headroom_for_the_speed_of_its_link(static):
    port = static("mlx5", PFC_3 + "buffers = auto  mtu = 9000")
    becomes(lambda: headroom(port.card), headroom_rule(7, 9000))
    assert port.card.number("sim/drops") == 1


def test_mlx5_cable_length_reaches_the_headroom(static):
    port = static("mlx5", PFC_3)
    port.change("pfc { priorities = {3}  cable-length = 200 }")
    becomes(lambda: headroom(port.card), headroom_rule(200, 1500))
    port.settle()
    assert setting(port.host, "cable-length")["state"] == "applied"


def test_mlx5_cable_length_is_unavailable_while_the_buffers_are_kept(static):
    port = static("mlx5", "buffers = keep  pfc { priorities = {3}  cable-length = 200 }")
    assert setting(port.host, "cable-length")["state"] == "unavailable"


def test_mlx5_has_no_dscp_left_on_priority_0_after_pcp_trust_and_back(static):
    port = static("mlx5", "profile = roce")
    port.change("profile = roce  roce { trust = pcp }")
    becomes(lambda: port.card.priority_of(26), None)
    port.settle()
    port.change("profile = roce  roce { dscp = 24 }")
    becomes(lambda: port.card.priority_of(24), 3)
    becomes(lambda: port.card.hw()["dscp"], [dscp // 8 for dscp in range(64)])
    port.settle()


def test_mlx5_trusts_dscp_again_after_a_firmware_error(static):
    port = static("mlx5", "profile = roce")
    port.card.set(fail_count=1)
    port.change("profile = roce  app { priority 3 { dscp = {10} } }")
    becomes(lambda: (port.card.number("sim/fail_count"), port.card.priority_of(10)), (0, 3))
    port.settle()


def test_bnxt_keeps_the_pfc_priority_on_a_lossless_queue_when_its_class_changes(static):
    port = static("bnxt", PFC_3 + class_for_3(1, 80))
    port.change(PFC_3 + class_for_3(3, 70))
    becomes(lambda: (port.card.classes(), port.card.shares()[:2]), ([0, 0, 0, 1, 0, 0, 0, 0], [30, 70]))
    port.settle()


def test_bnxt_gives_classes_0_3_6_their_shares(static):
    card = static("bnxt", PFC_3 + """ets { class 0 { bandwidth = 10 }
        class 3 { priorities = {3} bandwidth = 70 } class 6 { priorities = {6} bandwidth = 20 } }""").card
    assert (card.classes(), card.shares()[:3]) == ([0, 0, 0, 1, 0, 0, 2, 0], [10, 70, 20])


@pytest.mark.parametrize("model", ["mlx5", "ice", "bnxt"])
def test_a_new_mtu_is_foretold_as_an_interruption_and_held(static, model):
    port = static(model, PFC_3 + class_for_3(1, 80))
    card, host = port.card, port.host
    card.set(flaps=0)
    host.config.write_text(port.section(PFC_3 + class_for_3(1, 80) + " disruptive = hold  mtu = 9000"))
    plan, = json.loads(host.ctl("reload", "--dry-run", "-j").stdout)["ports"]
    assert [(w["bounces"], w["held"]) for w in plan["writes"] if w["item"] == "mtu"] == [(True, True)]
    host.ctl("reload")
    until(lambda: "change-pending" in host.findings())
    stays(lambda: (card.number("mtu"), card.flaps()), (1500, 0), 1)
    host.ctl("apply", "nic0")
    becomes(lambda: (card.number("mtu"), card.flaps()), (9000, 1))
