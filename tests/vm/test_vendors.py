"""One profile on each vendor's RDMA files, as simrdma models them, judged by what its hardware runs."""
import os
import pathlib
import signal

import pytest

import frames as f
from harness import assert_recording_reproduces, becomes, sh, stays, until
from host import ecn, egress_map, give_address, job_variables, labels, rdma_cm, tos

PROFILE = "profile = roce  roce { cnp-dscp = 50  cnp-priority = 5 %s }"


def offer(priority):
    return [f.pfc(priority), f.app((f.UDP, 4791, priority))]


def broadcom(priority, dscp):
    return {"ecn_enable": 1, "ecn_marking": 1, "cc_mode": 1, "disable_prio_vlan_tx": 1,
            "roce_dscp": dscp, "cnp_dscp": 50}


# The NIC, its RDMA device, further keys, and what the hardware must run with RoCE on a priority and DSCP.
VENDORS = {
    "nvidia-kernel": ("mlx5", "mlx5", "", lambda p, d: {"np_cnp_dscp": 50, "np_cnp_prio": 5}),
    "nvidia-ofed": ("mlx5", "ofed", "force-tos = true", lambda p, d: {"traffic_class": d * 4 + 2}),
    "broadcom": ("bnxt", "brcm", "", lambda p, d: {**broadcom(p, d), "roce_prio": p, "cnp_prio": 5}),
    "broadcom-profiles": ("bnxt", "brcm-profile", "", broadcom),
    "broadcom-kernel": ("bnxt", "bnxt", "", lambda p, d: {
        "enable_cc": 1, "tos_ecn": 1, "tos_dscp": d, "alt_vlan_dscp": 50, "alt_vlan_pcp": 5}),
    "intel": ("ice", "intel", "", lambda p, d: {"roce_dcqcn_enable": 1}),
}


def leftovers():
    return [*pathlib.Path("/sys/kernel/config").glob("*/roce*")]


@pytest.mark.parametrize("vendor", VENDORS)
def test_one_profile_sets_everything_and_moves_it_there_and_back(vendor, realnic, rdma, switch_on, daemon):
    model, rdma_model, keys, expected = VENDORS[vendor]
    card, switch, device = realnic(model), switch_on("sw0"), rdma(rdma_model)
    # realnic has no ECN files.
    unknown = {"ecn-unverified"} if model == "mlx5" else set()
    switch.offer(*offer(3))
    host = daemon('port "nic0" { %s }' % (PROFILE % keys))
    for priority, dscp in ((3, 26), (4, 34), (3, 26)):
        switch.offer(*offer(priority))
        wanted = expected(priority, dscp)
        becomes(lambda: ({name: device.hw()[name] for name in wanted}, tos("roce0"), card.pfc(),
                         card.priority_of(dscp), host.state(),
                         {*host.findings()} - {"bounces-stopped"}),
                (wanted, dscp * 4 + 2, [priority], priority, "agreed", unknown), timeout=60)
    writes = device.writes(), card.writes()
    host.restart(signal.SIGUSR2)
    stays(lambda: (device.writes(), card.writes()), writes, 1.5)
    assert until(lambda: rdma_cm("roce0", "mode")) == "RoCE v2"
    host.stop()
    assert leftovers() == []


def test_a_forced_class_that_a_script_left_is_an_error_until_a_roce_section_keeps_it(bench, rdma):
    card, _, host = bench("mlx5", "profile = roce", offer(3))
    device = rdma("ofed")
    give_address()
    becomes(lambda: tos("roce0"), 106)
    assert device.hw()["traffic_class"] == -1
    host.reload('port "nic0" { observe = true }')
    device.set("tc/1/traffic_class", 160)
    host.ctl("reload")
    until(lambda: "tos-overridden" in host.findings())
    assert labels(host)["lossless"] == "false" and leftovers() == []
    host.reload('port "nic0" { profile = roce }')
    becomes(lambda: (device.hw()["traffic_class"], labels(host)["lossless"]), (106, "true"))
    assert ecn(card) == [[3], [3]]


def test_an_observed_hosts_jobs_get_the_dscp_that_the_host_uses(nic, rdma, daemon):
    nic("mlx5")
    rdma("ofed").set("tc/1/traffic_class", 98)
    sh("dcb pfc set dev nic0 prio-pfc 3:on; dcb app add dev nic0 dscp-prio 48:6")
    give_address()
    host = daemon('port "nic0" { observe = true }')
    host.ctl("wait")
    variables = job_variables(host)
    assert (variables["NCCL_IB_TC"], variables["NCCL_IB_SL"]) == ("98", "3")


def test_broadcoms_values_count_only_once_they_are_applied(nic, rdma, daemon):
    nic("model of bnxt")
    device = rdma("brcm")
    sh("cd /sys/kernel/config/bnxt_re; mkdir roce0; echo 1 > roce0/ports/1/cc/ecn_enable; rmdir roce0")
    host = daemon('port "nic0" { willing = false  observe = true }')
    until(lambda: "ecn-off" in host.findings())
    host.reload('port "nic0" { willing = false  profile = roce }')
    becomes(lambda: device.hw()["ecn_enable"], 1)


def test_broadcoms_udev_rule_is_a_second_agent_until_its_printed_fix(bench):
    sh("mkdir -p /usr/lib/udev/rules.d /etc/bnxt_re; echo 'RUN+=x' > /usr/lib/udev/rules.d/90-bnxt_re.rules"
       "; echo ENABLE_FC=1 > /etc/bnxt_re/bnxt_re.conf")
    try:
        _, _, host = bench("model of bnxt", "profile = roce", offer(3))
        assert host.findings() == ["second-agent"]
        finding, = [x for x in host.port()["findings"] if x["id"] == "second-agent"]
        assert finding["command"].endswith(" && dcbctl reload")
        sh(finding["command"].removesuffix(" && dcbctl reload"))
        host.ctl("reload")
        becomes(host.findings, [])
    finally:
        os.remove("/usr/lib/udev/rules.d/90-bnxt_re.rules")


def test_broadcoms_pauses_are_counted_once(bench):
    card, _, host = bench("model of bnxt", "profile = roce", offer(3))
    card.set(pause_rx_rate=30000, pause_us_rate=1000)
    rows = until(lambda: [row for row in host.port()["counters"]
                          if row["name"] == "pauses_received" and row["rate"]])
    assert [row["priority"] for row in rows] == [3] and host.findings() == []


def test_intel_on_a_vlan_is_lossless_only_with_the_egress_map(bench, rdma):
    _, switch, host = bench("ice", "", [f.pfc(3), f.app((f.DSCP, 26, 3))])
    rdma("intel")
    sh("modprobe 8021q; ip link add v100 link nic0 type vlan id 100 egress-qos-map 2:2")
    until(lambda: {"vlan-map-lossy", "ecn-off"} <= set(host.findings()))
    assert not host.port()["roce"]["lossless"]
    host.reload('port "nic0" { profile = roce }')
    becomes(lambda: (sorted(egress_map("v100")), host.findings()), ([(2, 2), (3, 3)], []))
    switch.offer(*offer(4))
    until(lambda: (4, 4) in egress_map("v100"))


@pytest.mark.parametrize("card, model, finding, words", [
    ("ice", "irdma", "ecn-unavailable", "Intel's own irdma"),
    ("bnxt", "bnxt-old", "ecn-unavailable", "Broadcom's own driver"),
    ("ice", "iwarp", "iwarp-device", "name enable_roce value true")])
def test_what_no_write_can_mend_is_one_finding(nic, rdma, switch_on, daemon, card, model, finding, words):
    nic(card)
    rdma(model)
    give_address()
    switch_on("sw0").offer(*offer(3))
    host = daemon('port "nic0" { profile = roce }')
    becomes(lambda: (host.state(), host.findings()), ("agreed", [finding]))
    assert words in host.port()["findings"][0]["fix"] and host.port()["nic"]["failures"] == 0
    assert (host.port()["roce"]["rdma_device"] is None) == (model == "iwarp")


def test_irdmas_counters_are_found_on_the_device(bench, rdma):
    _, _, host = bench("ice", "profile = roce", offer(3))
    rdma("irdma").set("sim/count", "cnpIgnored 7")
    until(lambda: 'dcbxd_cnp_ignored_total{port="nic0",priority="all"} 7' in host.ctl("metrics").stdout)


def test_pollara_gets_its_marks_and_is_never_called_lossless(nic, rdma, switch_on, daemon, folder):
    card, switch = nic("ionic"), switch_on("sw0")
    switch.offer(*offer(3))
    host = daemon('port "nic*" { profile = roce-training  mtu = 4200  pfc { global-pause = off } }')
    assert host.names() == []
    give_address()
    rdma("ionic").set("sim/count", "rx_rdma_cnp_pkts 5")
    for priority, dscp in ((3, 26), (4, 34), (3, 26)):
        switch.offer(*offer(priority))
        becomes(lambda: (tos("roce0"), card.number("mtu")), (dscp * 4 + 2, 4200))
        lines = host.ctl("export", "nicctl").stdout.splitlines()
        assert f"nicctl update qos dscp-to-priority --dscp {dscp} --priority {priority}" in lines
        assert f"nicctl update qos pfc --priority {priority} --no-drop enable" in lines
    becomes(host.findings, ["pfc-unverified"])
    assert card.number("sim/pause_writes") == 0 and switch.last().pfc is None
    assert labels(host) == {"lossless": "false", "lossless-ports": "0", "unverified-ports": "1",
                            "leaf-group": labels(host)["leaf-group"]}
    exported = host.ctl("export", "nccl")
    assert "NCCL_IB_HCA==roce0:1" in exported.stdout and "cannot be verified" in exported.stderr
    assert {"pauses_received", "paused_microseconds", "cnp_received"} <= {
        row["name"] for row in host.port()["counters"]}
    assert_recording_reproduces(host, folder)


def test_each_member_of_a_bond_keeps_its_own_rdma_device(nic, rdma, daemon, cleanup):
    for i in range(2):
        nic("mlx5", f"nic{i}", f"sw{i}")
        rdma("plain", f"nic{i}", f"roce{i}")
    sh("modprobe bonding max_bonds=0; ip link add bond0 up type bond mode balance-xor miimon 100"
       "; for i in 0 1; do ip link set nic$i down; ip link set nic$i master bond0; done")
    cleanup.callback(sh, "ip link del bond0")
    host = daemon('port "bond0" { profile = roce  willing = false }')
    becomes(lambda: (tos("roce0"), tos("roce1")), (106, 106))
    give_address("bond0")
    host.ctl("wait")
    assert job_variables(host)["NCCL_IB_HCA"] == "=roce0:1,roce1:1"
    sh("simrdma del roce1")
    becomes(lambda: host.ports()["nic1"]["roce"]["rdma_device"], "roce0")


def test_lossy_roce_is_ready_counted_and_checked_for_ecn(nic, rdma, switch_on, daemon):
    card = nic("mlx5")
    give_address()
    rdma("mlx5").set("sim/count", "np_cnp_sent 9")
    switch_on("sw0").offer()
    host = daemon('port "nic0" { profile = roce-lossy  pfc { global-pause = rx } }')
    host.ctl("wait", "--timeout", 30)
    assert (card.pfc(), ecn(card), tos("roce0")) == ([], [[3], [3]], 106)
    assert "RX:\t\ton\nTX:\t\toff" in sh("ethtool -a nic0")
    assert {"name": "cnp_sent", "total": 9}.items() <= next(
        row for row in host.port()["counters"] if row["name"] == "cnp_sent").items()
    assert labels(host)["lossy-ports"] == "1" and host.ctl("export", "nccl").stderr.count("warning") == 0
    host.reload('port "nic0" { profile = roce-lossy  roce { ecn = false } }')
    until(lambda: "ecn-off" in host.findings())
