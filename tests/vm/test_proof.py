"""The verdict proves only what was read, and fails only a port that is meant for RoCE."""
import json
import time

import pytest

import frames as f
from harness import DCBCTL, becomes, run, sh, until
from host import brief, job_variables, tos
from test_readback_cost import reads_for


def link(host, name, port="nic0"):
    found, = json.loads(host.ctl("check", "--explain", "--json", port, status=None).stdout)["ports"]
    return {each["link"]: each["state"] for each in found["chain"]}.get(name)


def test_a_route_is_not_proven_while_an_address_of_the_port_is_left_out(bench, rdma, cleanup):
    _, _, host = bench("plain", "profile = roce", [f.pfc(3)])
    rdma("plain")
    sh("ip link add other up type veth; for n in 1 2 3 4 5; do ip address add 10.8.$n.2/24 dev other; done"
       "; for n in 1 2 3 4; do ip address add 10.0.$n.2/24 dev nic0; done")
    cleanup.callback(sh, "ip link del other")
    becomes(lambda: link(host, "route"), "proven")
    for address, flags in [("10.0.5.2/24", "noprefixroute"), ("10.0.1.3/24", ""),
                           ("2001:db8::2/64", "nodad preferred_lft 0")]:
        sh(f"ip address add {address} dev nic0 {flags}")
        becomes(lambda: link(host, "route"), "unknown")
        sh(f"ip address del {address} dev nic0")
        becomes(lambda: link(host, "route"), "proven")


def test_marks_are_not_proven_from_an_egress_map_that_traffic_classes_overrule(bench, rdma, cleanup):
    """The VLAN is on a bond, as that has the several queues that mqprio needs."""
    _, _, host = bench("plain", "profile = roce  roce { trust = pcp }", [f.pfc(3)])
    rdma("plain")
    becomes(lambda: tos("roce0"), 106)
    sh("""modprobe -a 8021q sch_mqprio; modprobe bonding max_bonds=0
        ip link add b0 up type bond mode active-backup miimon 100
        ip link set nic0 down; ip link set nic0 master b0
        ip link add link b0 name v3 up type vlan id 3 egress-qos-map 2:3
        ip address add 10.0.0.2/24 dev v3""")
    cleanup.callback(sh, "ip link del b0")
    becomes(lambda: link(host, "marks"), "proven")
    for classes in ("2 map 0 0 0 1 queues 8@0 8@8", "1 map 0 queues 16@0"):
        sh(f"tc qdisc add dev b0 root mqprio num_tc {classes} hw 0")
        becomes(lambda: link(host, "marks"), "unknown")
        sh("tc qdisc del dev b0 root")
        becomes(lambda: link(host, "marks"), "proven")


def set_tos(value, device="roce0"):
    """The kernel announces this to nobody."""
    sh(f"d=/sys/kernel/config/rdma_cm/{device}; mkdir -p $d; echo {value} >$d/ports/1/default_roce_tos"
       "; rmdir $d")


@pytest.fixture
def rail_by_hand(nic, rdma, switch_on):
    card = nic("mlx5")
    roce = rdma("ofed")
    sh("ip address add 10.0.0.2/24 dev nic0; ethtool -A nic0 rx off tx off"
       "; dcb app add dev nic0 dscp-prio 26:3; dcb pfc set dev nic0 prio-pfc 3:on")
    set_tos(106)
    until(card.carrier)
    switch_on("sw0", interval=1).offer(f.pfc(3), f.app((f.DSCP, 26, 3)))
    return roce


def test_a_management_port_with_an_rdma_device_does_not_fail_a_host(rail_by_hand, nic, rdma, switch_on,
                                                                    daemon, cleanup):
    def errors():
        return brief(host, "--fail-on", "error")

    nic("plain", "nic1", "sw1")
    rdma("plain", "nic1", "roce1")
    switch = switch_on("sw1", interval=1)
    switch.offer()
    sh("ip address add 192.0.2.2/24 dev nic1; ip route add default via 192.0.2.1")
    host = daemon('port "nic*" { observe = true }')
    becomes(errors, "ok")
    assert brief(host, "nic1") == "ok" and "default route and no PFC" in host.ctl("check", "nic1").stdout
    assert job_variables(host)["NCCL_IB_HCA"] == "=roce0:1" and tos("roce1") == 0
    assert "default route and no PFC" in run(DCBCTL, "scan", "--timeout", "3", status=None).stdout

    # A rail's default route is in a table of its own.
    sh("ip route del default; ip route add default via 192.0.2.1 table 100"
       "; ip rule add from 192.0.2.2 table 100")
    cleanup.callback(sh, "ip rule del table 100")
    until(lambda: "nic1:roce-lossy" in errors())
    sh("ip route add default via 192.0.2.1")
    becomes(errors, "ok")
    host.reload('port "nic*" { observe = true  role = compute }')
    until(lambda: "nic1:roce-lossy" in errors())
    host.reload('port "nic*" { observe = true }')
    becomes(errors, "ok")
    switch.offer(f.pfc(3))
    until(lambda: link(host, "marks", "nic1") == "failed")


def test_the_only_rdma_port_is_checked_although_it_has_the_default_route(bench, rdma):
    _, switch, host = bench("plain", "observe = true")
    rdma("plain")
    switch.offer()
    sh("ip address add 192.0.2.2/24 dev nic0; ip route add default via 192.0.2.1")
    until(lambda: host.port()["own_default_route"])
    until(lambda: "nic0:roce-lossy" in brief(host, "--fail-on", "error"))


@pytest.mark.parametrize("command", ["check --fail-on error", "export nccl", "run --timeout 0.1 -- true"])
def test_a_change_that_the_kernel_does_not_announce_fails_the_next_verdict(rail_by_hand, daemon, command):
    host = daemon('port "nic0" { observe = true }')
    until(lambda: host.ctl(*command.split(), status=None).returncode == 0)
    time.sleep(1.1)
    set_tos(0)
    assert host.ctl(*command.split(), status=None).returncode != 0


def test_asking_for_the_verdict_reads_a_nic_at_most_once_a_second(rail_by_hand, daemon):
    def ask(times):
        for _ in range(times):
            host.ask(command="check")

    host = daemon('port "nic0" { observe = true }')
    host.ctl("wait")
    time.sleep(1.1)
    once = reads_for(host, lambda: ask(1))
    without = reads_for(host, lambda: ask(1))
    began = time.monotonic()
    many = reads_for(host, lambda: ask(200))
    # The regular readings go on meanwhile.
    assert once > 2 * without and many - 200 * without <= 2 * once * (time.monotonic() - began + 1)
