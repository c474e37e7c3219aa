"""The verdict proves only what was read, and fails only a port that is meant for RoCE."""
import json

import frames as f
from harness import becomes, sh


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
