"""Whether a write may go: refused offers, held changes, whole moves, limits and bonds."""
import json
import re
import shutil
import signal
import subprocess
import time

import pytest

import frames as f
from harness import becomes, finding_ids, sh, stays, until
from host import ecn, mtu_of, tos

HOLD = "disruptive = hold "
# How long a port's first offers go freely, and a margin.
WINDOW = 35 + 2


def roce_on(priority):
    return [f.pfc(priority), f.app((f.UDP, 4791, priority), (f.DSCP, 26, priority))]


def roce_of(card):
    return card.pfc(), [priority for *entry, priority in card.apps() if entry == ["dscp", 26]]


def evidence(port, finding):
    return " ".join(found["evidence"] for found in port["findings"] if found["id"] == finding)


def dry_run(host, policy):
    host.config.write_text(policy)
    plan = json.loads(host.ctl("reload", "--dry-run", "-j").stdout)["ports"]
    return {port["name"]: port["writes"] for port in plan}


def assert_untouched(card, host, writes, state, finding, seconds=1.5):
    def judged():
        assert card.writes() == writes
        port = host.ports()[card.name]
        return port["state"], finding in finding_ids(port)
    becomes(judged, (state, True))
    stays(card.writes, writes, seconds)


def assert_held(card, host, writes, seconds=1.5):
    assert_untouched(card, host, writes, "pending", "change-pending", seconds)


@pytest.fixture
def holding(bench):
    """A port at rest with RoCE on 3, past the time in which offers go freely."""
    def make(model, policy=""):
        card, switch, host = bench(model, policy, roce_on(3))
        host.reload('port "nic0" { %s }' % (HOLD + policy))
        becomes(lambda: (host.state(), card.carrier()), ("agreed", 1))
        return card, switch, host
    return make


@pytest.mark.parametrize("device", ["eno1", "vlan7"])
def test_a_management_port_keeps_its_default_route_until_apply(nic, switch_on, daemon, device):
    management, rail = nic("ice", "eno1", "sw0"), nic("mlx5", "nic1", "sw1")
    sh(f"""modprobe 8021q; ip link add vlan7 up link eno1 type vlan id 7
        ip addr add 192.0.2.1/24 dev {device}; ip route add default via 192.0.2.2""")
    switch_on("sw0").offer(*f.roce_offer(), f.frame_size(1518))
    switch_on("sw1").offer(*f.roce_offer())
    host = daemon('port "eno* nic*" { observe = true }')
    until(lambda: all(port["neighbors"] for port in host.ports().values()))
    plan = dry_run(host, 'port "eno* nic*" { profile = roce-training  mtu = 9000 }')
    host.ctl("reload")
    becomes(lambda: (rail.pfc(), rail.number("mtu")), ([3], 9000))
    assert "via 192.0.2.2" in sh("ip route show default")
    assert_held(management, host, 0)
    assert "default" in evidence(host.ports()["eno1"], "change-pending")
    assert all(write["held"] for write in plan["eno1"])
    assert any("default" in (write.get("loses") or "") for write in plan["eno1"])
    assert not any(write["held"] or write.get("loses") for write in plan["nic1"])
    host.ctl("apply", "eno1")
    becomes(management.pfc, [3])


def test_an_mtu_above_the_peers_frame_size_is_held_unless_the_policy_ignores_that(bench):
    card, _, host = bench("mlx5", offer=[f.pfc(3), f.frame_size(1518)])
    writes = card.writes()
    host.reload('port "nic0" { mtu = 9000 }')
    stays(lambda: card.number("mtu"), 1500, 1.5)
    assert_held(card, host, writes, 0)
    host.reload('port "nic0" { mtu = 9000  ignore = {mtu-mismatch} }')
    becomes(lambda: card.number("mtu"), 9000)


NO_BANDWIDTH = ([0, 0, 0, 1, 0, 0, 0, 0], [100, 0], [f.ETS, f.ETS])


@pytest.mark.parametrize("policy, offer", [
    ("profile = roce", [f.pfc(), roce_on(3)[1]]),
    ("profile = roce", [f.pfc(3), f.app((f.UDP, 4791, 3), *((f.DSCP, dscp, 3) for dscp in range(64)))]),
    ("profile = roce", [*roce_on(3), f.ets_reco(NO_BANDWIDTH)]),
    ("profile = roce  pfc { require = {3} }", roce_on(4)),
], ids=["no-pfc", "every-dscp", "no-bandwidth", "against-require"])
def test_an_offer_that_would_break_roce_is_refused_as_a_whole(bench, policy, offer):
    card, switch, host = bench("mlx5", policy, roce_on(3))
    writes = card.writes()
    switch.offer(*offer)
    assert_untouched(card, host, writes, "refused", "offer-refused")
    assert (roce_of(card), host.port()["roce"]["priority"]) == (([3], [3]), 3)


def test_a_profile_refuses_roce_on_a_priority_that_four_classes_lack(bench):
    card, switch, host = bench("ice small", "profile = roce")
    switch.offer(*roce_on(3))
    becomes(lambda: (card.pfc(), card.priority_of(26), host.state()), ([3], 3, "agreed"))
    writes = card.writes()
    switch.offer(*roce_on(5))
    assert_untouched(card, host, writes, "refused", "offer-refused")


def test_hold_needs_no_dcbx_peer(bench):
    card, switch, host = bench("mlx5", HOLD + "pfc { priorities = {3} }")
    switch.offer()
    becomes(lambda: (card.pfc(), card.carrier()), ([3], 1))
    writes = card.writes()
    host.reload('port "nic0" { %s pfc { priorities = {4} } }' % HOLD)
    assert_held(card, host, writes)


def test_hold_does_not_wait_for_every_item_to_succeed(bench):
    card, switch, host = bench("mlx5", HOLD + "mtu = 10000")
    switch.offer(*roce_on(3))
    becomes(lambda: (roce_of(card), card.carrier()), (([3], [3]), 1))
    host.reload('port "nic0" { %s mtu = 10000  tx-interval = 20 }' % HOLD)
    switch.offer(*roce_on(4))
    until(lambda: host.port()["pfc"]["peer"]["priorities"] == [4])
    stays(lambda: (roce_of(card), card.flaps()), (([3], [3]), 1), 2)
    assert "change-pending" in host.findings()


def test_hold_needs_no_state_file(holding):
    card, switch, host = holding("mlx5")
    writes = card.writes()
    host.stop(signal.SIGUSR2)
    shutil.rmtree(host.state_dir)
    switch.offer(*roce_on(4))
    host.start()
    assert_held(card, host, writes)


def test_hold_lets_offers_through_for_35_s_after_a_link_up_and_none_later(nic, switch_on, daemon):
    """One switch boots with defaults and loads its settings 20 s later; another starts DCBX late."""
    rebooted, late = nic("mlx5", "nic0", "sw0"), nic("mlx5", "nic1", "sw1")
    booting, silent = switch_on("sw0"), switch_on("sw1")
    booting.offer(f.pfc(3))
    silent.offer()
    host = daemon('port "nic*" { %s pfc { priorities = {3} } }' % HOLD)
    becomes(lambda: [(card.pfc(), card.carrier()) for card in (rebooted, late)], [([3], 1)] * 2)
    host.reload('port "nic*" { %s pfc { priorities = {3} } tx-interval = 20 }' % HOLD)
    booting.say(None)
    rebooted.replug()
    late.replug()
    link_up = time.monotonic()
    booting.offer(f.pfc(0))
    stays(late.flaps, 1, 20)
    booting.offer(f.pfc(4))
    stays(late.flaps, 1, link_up + WINDOW - time.monotonic())
    in_time = rebooted.pfc()
    writes = [rebooted.writes(), late.writes()]
    booting.offer(f.pfc(5))
    silent.offer(f.pfc(5))
    until(lambda: all((port["pfc"]["peer"] or {}).get("priorities") == [5] for port in host.ports().values()))
    time.sleep(1.5)
    assert (in_time, rebooted.pfc(), late.pfc()) == ([4], [4], [3])
    assert_held(rebooted, host, writes[0], 0)
    assert_held(late, host, writes[1], 0)


def test_an_apply_that_failed_does_not_let_a_later_offer_through(holding):
    card, switch, host = holding("mlx5")
    switch.offer(*roce_on(4))
    becomes(host.state, "pending")
    card.set(fail_count=1000)
    host.ctl("apply", "nic0", status=None)
    until(lambda: card.number("sim/fail_count") < 1000)
    switch.offer(*roce_on(5))
    until(lambda: host.port()["pfc"]["peer"]["priorities"] == [5])
    card.set(fail_count=0)
    # A failed DSCP entry costs mlx5 its trust, so the listed move has begun, and is finished.
    becomes(lambda: (roce_of(card), card.flaps()), (([4], [4]), 2))
    stays(lambda: (roce_of(card), card.flaps()), (([4], [4]), 2), 7)
    assert host.state() == "pending"


def test_every_write_to_an_unknown_driver_is_foretold_as_a_bounce_and_held(holding):
    card, switch, host = holding("unknown")
    writes = card.writes()
    plan = dry_run(host, 'port "nic0" { %s app { priority 1 { tcp = {22} } } }' % HOLD)
    switch.offer(*roce_on(3), f.ets_reco(f.TABLE_40_60))
    assert_held(card, host, writes)
    assert [(write["bounces"], write["held"]) for write in plan["nic0"]] == [(True, True)]


def test_an_unknown_driver_that_closes_the_port_costs_no_route_until_apply(bench, rdma):
    card, switch, host = bench("plain", "profile = roce  disruptive = allow", roce_on(3))
    card.set(ets_closes=1)
    sh("ip address add 192.0.2.1/24 dev nic0; ip route add default via 192.0.2.2")
    # rdma_cm's values do not reach the driver, so they need not wait.
    rdma("plain")
    becomes(lambda: tos("roce0"), 106)
    writes = card.writes()
    switch.offer(*roce_on(3), f.ets_reco(([0, 0, 0, 1, 0, 0, 0, 0], [35, 65], [2, 2])))
    assert_held(card, host, writes)
    assert re.search("does not know driver .* the default route via 192.0.2.2",
                     evidence(host.port(), "change-pending")) and sh("ip route show default")
    assert "may delete the default route" in " ".join(host.ctl("apply", "nic0").stdout.split())
    lost, = until(lambda: [found for found in host.port()["findings"] if found["id"] == "routes-lost"])
    assert card.shares()[:2] == [35, 65] and not sh("ip route show default")
    sh(lost["command"])
    assert "via 192.0.2.2" in sh("ip route show default")


def test_an_error_that_passes_does_not_leave_half_a_move(bench):
    card, switch, host = bench("mlx5", "profile = roce", roce_on(3))
    card.set(fail_errno=22, fail_count=1000)
    switch.offer(*roce_on(4))
    until(lambda: card.number("sim/fail_count") < 1000)
    stays(lambda: roce_of(card), ([3], [3]), 6)
    card.set(fail_count=0)
    becomes(lambda: (roce_of(card), ecn(card), host.state()), (([4], [4]), [[4], [4]], "agreed"))


def test_a_restart_finishes_what_apply_began_and_holds_the_next_offer(holding):
    card, switch, host = holding("mlx5", "profile = roce")
    switch.offer(*roce_on(4))
    becomes(host.state, "pending")
    writes = card.writes()
    card.set(delay_ms=1000)
    host.ask(command="apply", ports=["nic0"])
    until(lambda: card.writes() >= writes + 2)
    host.stop(signal.SIGKILL)
    card.set(delay_ms=0)
    assert roce_of(card) == ([3], [4])
    switch.offer(*roce_on(5))
    host.start()
    becomes(lambda: (roce_of(card), card.classes()[4], ecn(card)), (([4], [4]), 1, [[4], [4]]))
    becomes(host.state, "pending")
    stays(lambda: roce_of(card), ([4], [4]), 2)


def test_a_setting_that_is_missing_from_the_readback_does_not_count_as_written(bench):
    card, _, host = bench("mlx5", offer=[f.pfc(3)])
    card.set(lose_tunable=1)
    writes = host.port()["nic"]["writes"]
    host.reload('port "nic0" { pfc { storm-guard = 200 } }')
    until(lambda: host.port()["nic"]["writes"] > writes)
    assert host.port()["nic"]["failures"] > 0
    card.set(lose_tunable=0)
    host.ctl("reload")
    becomes(lambda: sh("ethtool --get-tunable nic0 pfc-prevention-tout").split()[-1], "200")


@pytest.fixture
def two_ports(nic, switch_on, daemon):
    def make(model, priorities=(3, 3)):
        cards = [nic(model, f"nic{i}", f"sw{i}") for i in range(2)]
        switches = [switch_on(card.far) for card in cards]
        for switch, priority in zip(switches, priorities):
            switch.offer(f.pfc(priority))
        host = daemon('port "nic*" {}')
        return cards, switches, host
    return make


def agree(host, cards):
    becomes(lambda: [(port["state"], card.carrier()) for port, card in zip(host.ports().values(), cards)],
            [("agreed", 1)] * 2)


def test_a_round_that_waited_behind_a_slow_nic_is_dropped_once_overtaken(two_ports):
    (slow, waiting), switches, host = two_ports("mlx5")
    agree(host, (slow, waiting))
    slow_writes, writes = slow.writes(), waiting.writes()
    slow.set(delay_ms=6000)
    switches[0].offer(f.pfc(4))
    becomes(slow.writes, slow_writes + 1)
    switches[1].offer(f.pfc(4))
    # Long enough for the offer to count as settled.
    stays(waiting.writes, writes, 1.5)
    switches[1].offer(f.pfc(3))
    host.reload('port "nic*" {} port "nic1" { observe = true }')
    assert slow.flaps() == 1, "the slow write ended too early for this test"
    becomes(slow.flaps, 2)
    stays(waiting.writes, writes, 2)


def test_slow_nics_take_turns_write_by_write(two_ports):
    (slow, other), switches, host = two_ports("plain")
    agree(host, (slow, other))
    slow_writes, writes = slow.writes(), other.writes()
    slow.set(delay_ms=1000)
    switches[0].offer(f.pfc(3), f.app(*((f.DSCP, dscp, 3) for dscp in range(10, 18))))
    until(lambda: slow.writes() > slow_writes)
    switches[1].offer(f.pfc(4))
    until(lambda: other.writes() > writes)
    assert slow.writes() < slow_writes + 8
    slow.set(delay_ms=0)


def test_five_bounces_stop_the_next_however_often_the_daemon_restarts(bench):
    card, switch, host = bench("mlx5", offer=[f.pfc(3)])
    for priority in (4, 5, 4, 5, 4):
        switch.offer(f.pfc(priority))
        becomes(lambda: (card.pfc(), card.carrier(), host.state()), ([priority], 1, "agreed"), timeout=60)
        host.restart(signal.SIGUSR2)
    switch.offer(f.pfc(2))
    until(lambda: "bounces-stopped" in host.findings() or card.flaps() > 1 + 5)
    stays(lambda: (card.pfc(), card.flaps()), ([4], 1 + 5), 1.5)
    host.ctl("apply", "nic0")
    becomes(card.pfc, [2])


@pytest.mark.parametrize("model", ["ice", "unknown"])
def test_the_limit_counts_each_write_that_interrupts_and_not_each_round(bench, model):
    def offer(count):
        return f.pfc(3), f.app(*((f.DSCP, 10 + n, 3) for n in range(count)))

    card, switch, host = bench(model, offer=offer(1))
    # The link is back before the next write, so each is an interruption of its own.
    card.set(flap_ms=0, delay_ms=50, flaps=0)
    for count in (4, 7):
        switch.offer(*offer(count))
        becomes(lambda: (len(card.apps()), card.carrier()), (count, 1))
    switch.offer(*offer(10))
    until(lambda: "bounces-stopped" in host.findings() or card.flaps() > 6)
    stays(card.flaps, 6, 1.5)
    host.ctl("reload")
    stays(card.flaps, 6, 1.5)
    host.ctl("apply", "nic0")
    becomes(lambda: len(card.apps()), 10)


def test_a_link_event_that_a_reading_has_overtaken_is_no_second_loss(bench, cleanup):
    card, switch, host = bench("plain", offer=[f.pfc(3)])
    writes, downs = card.writes(), card.number("carrier_down_count")
    # The readback after the next write takes so long that the link goes and returns during it.
    tracer = cleanup.enter_context(subprocess.Popen(
        ["strace", "-o", "/dev/null", "-e", "inject=sendmsg:delay_enter=500ms", "-p", str(host.nic_process)],
        stderr=subprocess.PIPE))
    cleanup.callback(tracer.terminate)
    assert b"attached" in tracer.stderr.readline()
    switch.offer(f.pfc(4))
    until(lambda: card.writes() > writes)
    time.sleep(0.6)
    card.replug()
    tracer.terminate()
    becomes(lambda: host.port()["pfc"]["operational"]["priorities"], [4])
    until(lambda: "link up" in host.log)
    assert card.number("carrier_down_count") == downs + 1
    stays(lambda: host.log.count("link down"), 1, 2)


def test_a_fight_over_an_mtu_that_drops_the_link_is_given_up(bench):
    card, _, host = bench("ixgbe", "mtu = 9000", [f.pfc(3)])
    becomes(lambda: card.number("mtu"), 9000)
    undone, end = 0, time.monotonic() + 20
    while time.monotonic() < end:
        if card.number("mtu") == 9000 and card.carrier():
            sh("ip link set nic0 mtu 1500")
            undone += 1
        time.sleep(0.1)
    assert 2 <= undone <= 1 + 5
    assert {"bounces-stopped", "writes-limited"} & set(host.findings())


@pytest.mark.parametrize("model, priority, mtu", [("mlx5", 4, 1500), ("ixgbe", 3, 9000)], ids=["pfc", "mtu"])
def test_a_bonds_members_are_interrupted_one_at_a_time(two_ports, cleanup, model, priority, mtu):
    cards, switches, host = two_ports(model)
    sh("modprobe bonding max_bonds=0; ip link add bond0 up type bond mode active-backup miimon 100"
       "; for i in 0 1; do ip link set nic$i down; ip link set nic$i master bond0; done")
    cleanup.callback(sh, "ip link del bond0")
    agree(host, cards)
    for card in cards:
        card.set(flap_ms=2000, flaps=0)
    for switch in switches:
        switch.offer(f.pfc(priority))
    host.reload('port "nic*" { mtu = %d }' % mtu)

    def progress():
        # The first is read twice, since it may come back while the second is being read.
        assert cards[0].carrier() or cards[1].carrier() or cards[0].carrier(), "both members are down"
        return [(card.flaps(), card.carrier(), mtu_of("bond0")) for card in cards]
    becomes(progress, [(1, 1, mtu)] * 2)
    assert [(card.pfc(), card.number("mtu")) for card in cards] == [([priority], mtu)] * 2


def test_two_ports_with_one_permanent_address_each_remember_their_own(two_ports):
    cards, switches, host = two_ports("mlx5 twin", priorities=(3, 4))
    agree(host, cards)
    for switch in switches:
        switch.say(None)
    writes = [card.writes() for card in cards]
    host.restart(signal.SIGUSR2)
    stays(lambda: [card.writes() for card in cards], writes, 6.5)
    assert [port["pfc"]["operational"]["priorities"] for port in host.ports().values()] == [[3], [4]]
