"""Counters, dry runs and adopting a host that was set by hand."""
import glob
import json
import signal
import subprocess
import time

import pytest

import frames as f
import jobs
from harness import DCBCTL, becomes, run, sh, stays, until
from host import mtu_of, tos


def counters(host):
    port, = host.ask(command="counters")["ports"]
    return {(row["name"], row["priority"]): row for row in port["counters"]}


@pytest.mark.parametrize("model, knob, value, has_discards", [
    ("i40e", "pause_rx_rate", 30000, False), ("mlx5", "pause_us_rate", 600000, True)])
def test_counters_have_one_name_on_every_driver_and_show_a_storm(bench, model, knob, value, has_discards):
    """As reported in:
    https://github.com/openucx/ucx/issues/10325
    https://github.com/prometheus/node_exporter/issues/3137
    """
    card, _, host = bench(model, offer=[f.pfc(3)])
    until(lambda: counters(host))
    card.set(**{knob: value}, pause_tx_rate=1000, discards=7)
    until(lambda: "pause-storm" in host.findings())
    rows = counters(host)
    assert rows["pauses_sent", 3]["total"] > 0 and 500 < rows["pauses_sent", 3]["rate"] < 1500
    assert rows["pauses_sent", 0]["total"] == 0
    becomes(lambda: (("discards", 3) in rows, "lossless-discards" in host.findings()), (has_discards,) * 2)
    assert ("cnp_sent", None) not in rows and "pauses_sent" in host.ctl("counters").stdout
    metrics = host.ctl("metrics").stdout
    assert 'dcbxd_pauses_sent_total{port="nic0",priority="3"}' in metrics
    assert sum(not line.startswith("#") for line in metrics.splitlines()) < 100
    card.set(**{knob: 0})
    until(lambda: "pause-storm" not in host.findings())


def headroom_last(writes):
    """That write is made whenever the link is back, so it has no fixed place among the others."""
    return sorted(writes, key=lambda write: "headroom" in write)


def test_a_dry_run_lists_the_writes_that_the_reload_then_makes(bench, nic):
    def written(name):
        return [e["to"] for e in host.ask(command="history", ports=[name])["events"] if e["kind"] == "write"]

    card, _, host = bench("mlx5", offer=[f.pfc(3)])
    other = nic("i40e", "nic1", "sw1")
    earlier = {"nic0": len(written("nic0")), "nic1": 0}
    host.config.write_text('port "nic*" { willing = false profile = roce roce { priority = 4 } }')
    writes = card.writes()
    plan = {p["name"]: p["writes"] for p in json.loads(host.ctl("reload", "--dry-run", "-j").stdout)["ports"]}
    assert [w["write"] for w in plan["nic0"] if w["certain"]] == ["PFC on priority 4"]
    assert "nic1: newly managed" in host.ctl("reload", "--dry-run").stdout
    stays(lambda: (card.writes(), other.writes(), host.names()), (writes, 0, ["nic0"]), 0.5)
    host.ctl("reload")
    becomes(lambda: (card.pfc(), other.pfc()), ([4], [4]))
    for name, planned in plan.items():
        becomes(lambda: headroom_last(written(name)[earlier[name]:]),
                headroom_last(w["write"] for w in planned))


def planned(host, policy):
    host.config.write_text(policy)
    plan = json.loads(host.ctl("reload", "--dry-run", "-j").stdout)["ports"]
    return {port["name"]: [write["write"] for write in port["writes"]] for port in plan}


def test_a_dry_run_sees_past_taking_over_from_firmware(nic, daemon):
    card = nic("mlx5 fw")
    host = daemon('port "nic0" { profile = roce }')
    plan = planned(host, 'port "nic0" { profile = roce  take-over = true }')["nic0"]
    host.ctl("reload")
    becomes(lambda: sorted(e["to"] for e in host.ask(command="history")["events"] if e["kind"] == "write"),
            sorted(plan))
    assert "PFC on priority 3" in plan and card.pfc() == [3]


def test_a_dry_run_knows_what_a_port_remembers(bench):
    card, switch, host = bench("mlx5", offer=[f.pfc(4)])
    switch.say(None)
    host.reload('port "nic0" { enabled = false }')
    sh("dcb pfc set dev nic0 prio-pfc all:off 3:on")
    until(card.carrier)
    assert planned(host, 'port "nic0" { pfc { priorities = {3} } }') == {
        "nic0": ["PFC on priority 4",
                 "the same PFC (on priority 4), so that the driver recomputes its headroom"]}
    host.ctl("reload")
    becomes(card.pfc, [4])


def test_a_bonds_members_do_not_fight_over_its_mtu(nic, daemon, cleanup):
    cards = [nic("mlx5", f"nic{i}", f"sw{i}") for i in range(2)]
    enslave = "ip link set {0} down; ip link set {0} master b0".format
    sh("modprobe bonding max_bonds=0; ip link add b0 up type bond; " + enslave("nic1"))
    cleanup.callback(sh, "ip link del b0")
    host = daemon('port "b0" { willing = false  mtu = 4200 } port "nic0" { mtu = 9000 }')
    until(lambda: "last working member" in host.ctl("show", "nic1").stdout)
    host.ctl("apply", "nic1")
    becomes(lambda: (cards[1].number("mtu"), mtu_of("b0")), (4200, 4200))
    sh(enslave("nic0"))
    becomes(lambda: [mtu_of(name) for name in ("nic0", "nic1", "b0")], [9000] * 3)
    stays(lambda: [card.number("mtu") for card in cards], [9000, 9000], 2)
    # 1500, 4200, 9000.
    assert cards[1].flaps() == 2


@pytest.mark.parametrize("model, more", [
    ("mlx5", "dcb maxrate set dev nic0 tc-maxrate 3:40Gbit; dcb pfc set dev nic0 delay 20"), ("ice", "true")])
def test_export_conf_adopts_a_hand_set_host_with_no_write_and_rolls_back(nic, switch_on, daemon, model, more):
    card = nic(model)
    # A larger MTU waits for the neighbour's first frame.
    switch_on("sw0").offer()
    sh("dcb app add dev nic0 dscp-prio 26:3 48:6; dcb pfc set dev nic0 prio-pfc 3:on"
       "; ip link set nic0 mtu 4200; dcb ets set dev nic0 prio-tc all:0 3:3"
       " tc-tsa all:strict 0:ets 3:ets tc-bw all:0 0:70 3:30; " + more)
    before = (card.pfc(), card.classes(), card.shares(), card.apps(), card.number("mtu"))
    writes = card.writes()
    host = daemon('port "nic0" { observe = true }')
    record = host.ctl("export", "conf").stdout
    host.reload(record)
    stays(lambda: (card.writes(), host.port()["nic"]["writes"]), (writes, 0), 1.2)
    host.reload('port "nic0" { willing = false mtu = 9000 pfc { priorities = 5 }'
                ' app { priority 5 { dscp = 26 } } }')
    becomes(card.pfc, [5])
    host.reload(record)
    becomes(lambda: (card.pfc(), card.classes(), card.shares(), card.apps(), card.number("mtu")), before)


def test_rolling_back_lifts_a_rate_limit(bench):
    table = "willing = false  ets { class 0 { bandwidth = 100  %s } }"
    card, _, host = bench("mlx5", table % "")
    becomes(lambda: (host.state(), card.shares()[0]), ("local", 100))
    record = host.ctl("export", "conf").stdout
    host.reload('port "nic0" { %s }' % (table % "max-rate = 10G"))
    until(lambda: card.dcb("maxrate")["tc_maxrate"][0])
    host.reload(record)
    becomes(lambda: card.dcb("maxrate")["tc_maxrate"], [0] * 8)


def test_a_fix_names_the_flag_that_forces_observing(nic, switch_on, daemon):
    nic("mlx5")
    switch = switch_on("sw0")
    host = daemon('port "nic0" { profile = roce }', "--observe")
    switch.offer(*f.roce_offer())
    until(lambda: "without --observe" in " ".join(host.ctl("check", status=None).stdout.split()))


def test_a_link_down_is_explained_after_a_restart_and_a_report_has_the_raw_readings(bench, cleanup, folder):
    card, _, host = bench("mlx5", "profile = roce", f.roce_offer(), interval=5)
    jobs.Context(cleanup, jobs.add_device(cleanup, "rxe0", "nic0")).open()
    time.sleep(11)
    card.set(crc_errors=40, cable=0)
    until(lambda: "around that" in host.log)
    host.restart(signal.SIGKILL)
    said = " ".join(host.ctl("history", "--since", "1m").stdout.split())
    assert "in use by python3" in said and "crc_errors +40" in said and host.port()["path"]["flaps"] == 1
    raw = json.loads(host.ctl("report").stdout)["raw"]["nic0"]
    assert b"nic0\0" in bytes.fromhex(raw["dcbnl"]) and "rx_prio3_pause" in raw["statistics"]
    assert raw["files"]["/sys/class/net/nic0/ecn/roce_rp/enable/3"] == "1"
    assert raw["files"]["/sys/kernel/config/rdma_cm/rxe0/ports/1/default_roce_tos"] == str(tos("rxe0"))


def test_a_scan_that_is_killed_leaves_nothing_behind(nic, cleanup):
    card = nic("mlx5")
    scan = jobs.spawn(cleanup, DCBCTL, "scan", stderr=subprocess.PIPE, text=True)
    assert "listening" in scan.stderr.readline() and glob.glob("/tmp/dcbctl-scan.*")
    scan.kill()
    becomes(lambda: (glob.glob("/tmp/dcbctl-scan.*"), run("pidof", "dcbxd", status=None).stdout), ([], ""))
    assert run(DCBCTL, "scan", "--timeout", "1", "--format", "brief",
               status=1).stdout.startswith("nic0:not-heard")
    assert card.writes() == 0
