"""Routes, ARP and bonds. The verdict is held against the frames on the cables, and each fix is run."""
import contextlib
import itertools
import pathlib
import re
import socket
import time

import pytest

import frames as f
import manual
from harness import ETH_P_ALL, ROOT, assert_recording_reproduces, becomes, run, sh, stays, until
from host import brief, labels

RAILS = 'port "nic*" { profile = roce  role = compute  %s }'
IDS = ("no-route", "arp-flux", "bond-inactive", "no-address", "no-gid", "gateway-silent")
ARP, NEIGHBOR_MAC = b"\x08\x06", b"\x02\0\0\0\0\x09"
ARP_HEAD = ARP + b"\0\1\x08\0\6\4\0"
IP_UNICAST_IF, IPV6_UNICAST_IF = (socket.IPPROTO_IP, 50), (socket.IPPROTO_IPV6, 76)
SETTINGS = ("arp_ignore", "arp_announce", "arp_filter", "rp_filter")
# Past one poll, which is what finds a changed ARP setting.
POLL = 7


def ip(commands, family=4):
    run("ip", f"-{family}", "-batch", "-", input=commands.replace("; ", "\n") + "\n")


def set_arp(*values, where="all"):
    for name, value in zip(SETTINGS, values):
        pathlib.Path("/proc/sys/net/ipv4/conf", where, name).write_text(str(value))


def forget_rules():
    for family in (4, 6):
        for preference in re.findall(r"^(\d+):(?!.*(?:local|main|default|l3mdev))", sh(f"ip -{family} rule"),
                                     re.M):
            ip(f"rule del pref {preference}", family)


class Rails:
    """Two rails, with a tap at the far end of each cable."""

    def __init__(self, nic, rdma, switch_on, daemon, cleanup):
        self.cards = [nic("plain", f"nic{n}", f"sw{n}") for n in range(2)]
        self.taps = [cleanup.enter_context(socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0))
                     for _ in self.cards]
        for n, tap in enumerate(self.taps):
            rdma("plain", f"nic{n}", f"roce{n}")
            tap.bind((f"sw{n}", ETH_P_ALL))
        cleanup.callback(set_arp, 0, 0, 0, 0)
        cleanup.callback(forget_rules)
        self.host = daemon(RAILS % "")
        for card in self.cards:
            switch_on(card.far, interval=5).offer(f.pfc(3))
        until(lambda: all(port["state"] == "agreed" for port in self.host.ports().values()))

    def findings(self):
        return {(name, x["id"]): x for name, port in self.host.ports().items() for x in port["findings"]
                if x["id"] in IDS and not x["accepted"]}

    def errors(self):
        return sorted(":".join(key) for key, x in self.findings().items() if x["severity"] == "error")

    def become(self, *errors):
        becomes(self.errors, list(errors))
        becomes(lambda: sum(port["ready"] for port in self.host.ports().values()),
                2 - len({error.split(":")[0] for error in errors}))
        assert (brief(self.host, "--fail-on", "error") == "ok") == (not errors)

    def run_fixes(self):
        for finding in self.findings().values():
            sh(finding["command"])

    def frames(self, action):
        """Each frame that the host sends because of `action`, with the number of its rail."""
        def drain():
            for n, tap in enumerate(self.taps):
                with contextlib.suppress(BlockingIOError):
                    while True:
                        frame, (_, _, direction, *_) = tap.recvfrom(128, socket.MSG_DONTWAIT)
                        if direction != socket.PACKET_OUTGOING:
                            yield n, frame
        with self.host.hushed():
            ip("neigh flush all; neigh flush all nud incomplete")
            list(drain())
            action()
            time.sleep(0.05)
            return list(drain())

    def claimants(self, address, vrf=""):
        """The rails from which a neighbour learns the address: by asking, or when the host sends to it."""
        def ask_and_send():
            for tap in self.taps:
                tap.send(b"\xff" * 6 + NEIGHBOR_MAC + ARP_HEAD + b"\1" + NEIGHBOR_MAC +
                         socket.inet_aton("192.0.2.9") + bytes(6) + socket.inet_aton(address))
            send(address, "192.0.2.10", vrf=vrf)
        said = {(n, frame[21]) for n, frame in self.frames(ask_and_send)
                if frame[12:14] == ARP and frame[28:32] == socket.inet_aton(address)}
        return {n for n, operation in said if operation == 2}, {n for n, _ in said}

    def next_hop(self, source, far, interface=None, vrf=""):
        """The rail by which a packet leaves that is bound as RDMA's are, and whom it looks for there."""
        return [(n, socket.inet_ntoa(frame[38:42])) for n, frame in
                self.frames(lambda: send(source, far, interface, vrf)) if frame[12:14] == ARP][0]

    def carriers(self, source, fars, interface):
        """The rails that carry such packets over IPv6, whose gateways must be known already."""
        return {n for n, frame in self.frames(lambda: [send(source, far, interface) for far in fars])
                if frame[:6] == NEIGHBOR_MAC}


def send(source, far, interface=None, vrf=""):
    """Like RDMA, it names the interface to the routing table and does not bind the socket to it."""
    with socket.socket(socket.AF_INET6 if ":" in far else socket.AF_INET, socket.SOCK_DGRAM) as sender:
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, vrf.encode())
        if interface:
            sender.setsockopt(*(IPV6_UNICAST_IF if ":" in far else IP_UNICAST_IF),
                              socket.if_nametoindex(interface).to_bytes(4, "big"))
        sender.bind((source, 0))
        with contextlib.suppress(OSError):
            sender.sendto(b"", (far, 9))


@pytest.fixture
def rails(nic, rdma, switch_on, daemon, cleanup):
    return Rails(nic, rdma, switch_on, daemon, cleanup)


def misheard(rails):
    return [f"nic{n}:arp-flux" for n in range(2) if rails.claimants(f"192.0.2.{n + 1}") != ({n}, {n})]


FEW = [(0, 0, 0, 0, False), (1, 2, 0, 1, False), (0, 0, 1, 0, False), (1, 0, 0, 0, False),
       (0, 0, 0, 1, True)]
ALL = [*itertools.product((0, 1, 3, 8), (0, 2), (0, 1), (0, 1, 2), (False, True))]


@pytest.mark.parametrize("hosts", [FEW, pytest.param(ALL, marks=pytest.mark.slow)], ids=["few", "all"])
def test_arp_flux_stays_until_each_address_is_answered_by_its_own_port(rails, hosts):
    ip("address add 192.0.2.1/24 dev nic0; address add 192.0.2.2/24 dev nic1")
    verdicts = set()
    for *settings, ruled in hosts:
        print(dict(zip(SETTINGS, settings)), "with rules" * ruled)
        forget_rules()
        for card in rails.cards:
            set_arp(0, 0, 0, 0, where=card.name)
        set_arp(*settings)
        for n in range(2 * ruled):
            ip(f"route replace 192.0.2.0/24 dev nic{n} table 10{n}"
               f"; rule add from 192.0.2.{n + 1} table 10{n}")
        time.sleep(POLL)
        wrong = misheard(rails)
        assert rails.errors() == wrong
        verdicts.add(len(wrong))
        rails.run_fixes()
        assert misheard(rails) == []
        rails.become()
    assert verdicts == {0, 1, 2}


def test_a_multipath_route_lets_each_rail_announce_the_others_address(rails, router):
    def announcers(address):
        sent = rails.frames(lambda: [send(address, f"10.0.0.{host}") for host in range(1, 33)])
        return {n for n, frame in sent if frame[12:14] == ARP and frame[28:32] == socket.inet_aton(address)}

    router.join("sw0", "192.0.2.9")
    router.join("sw1")
    set_arp(1, 0)
    ip("address add 192.0.2.1/24 dev nic0; address add 192.0.2.2/24 dev nic1"
       "; route add 10.0.0.0/8 nexthop via 192.0.2.9 dev nic0 nexthop via 192.0.2.9 dev nic1")
    assert announcers("192.0.2.1") == {0, 1}
    rails.become("nic0:arp-flux", "nic1:arp-flux")
    rails.run_fixes()
    assert announcers("192.0.2.1") == {0}
    rails.become()


@pytest.mark.slow
def test_the_manual_shows_the_fix_that_is_printed(rails):
    line = manual.command("docs/verdict.md", "sysctl")
    line = line.replace("rail1", "nic1").replace("10005", str(10000 + socket.if_nametoindex("nic1")))
    ip("address add 192.0.2.1/24 dev nic0; address add 192.0.2.2/24 dev nic1")
    rails.become("nic0:arp-flux", "nic1:arp-flux")
    assert rails.findings()["nic1", "arp-flux"]["command"] == line
    sh(line)
    assert "nic1:arp-flux" not in misheard(rails)


def test_the_fix_overrules_an_interface_that_ignores_nothing_and_a_twin_gets_advice(rails):
    ip("address add 192.0.2.1/24 dev nic0; address add 192.0.2.2/24 dev nic1")
    set_arp(1, 2)
    set_arp(5, where="nic1")
    time.sleep(POLL)
    assert "nic0:arp-flux" in misheard(rails) and rails.errors() == misheard(rails)
    rails.run_fixes()
    assert misheard(rails) == []
    rails.become()
    ip("address del 192.0.2.2/24 dev nic1; address add 192.0.2.1/24 dev nic1")
    until(lambda: "Both have that address" in rails.host.ctl("check", status=None).stdout)


def test_an_arp_setting_of_one_interface_counts_and_a_vrf_keeps_rails_apart(rails, router, cleanup):
    ip("address add 192.0.2.1/24 dev nic0; address add 198.51.100.2/24 dev nic1")
    rails.become()
    set_arp(8, where="nic0")
    rails.become("nic0:arp-flux")
    assert rails.claimants("192.0.2.1")[0] == {1}
    rails.run_fixes()
    assert rails.claimants("192.0.2.1")[0] == {0}
    rails.become()

    set_arp(0, 0)
    set_arp(0, where="nic0")
    sh("modprobe vrf; ip address flush dev nic0; ip address flush dev nic1")
    for n in range(2):
        ip(f"link add vrf{n} up type vrf table 10{n}; link set nic{n} master vrf{n}"
           f"; address add 192.0.2.{n + 1}/24 dev nic{n}")
        cleanup.callback(ip, f"link del vrf{n}")
    router.join("sw0", "192.0.2.254")
    router.join("sw1")
    ip("route add default via 192.0.2.254 vrf vrf0")
    rails.become("nic1:no-route")
    rails.run_fixes()
    assert rails.next_hop("192.0.2.2", "198.51.100.7", vrf="nic1") == (1, "192.0.2.254")
    assert [rails.claimants(f"192.0.2.{n + 1}", f"vrf{n}") for n in range(2)] == [({0}, {0}), ({1}, {1})]
    rails.become()


def test_a_rail_needs_the_route_that_its_sibling_has(rails, router, folder, cleanup):
    router.join("sw0", "10.9.0.1")
    router.join("sw1", "10.9.1.1")
    ip("address add 10.9.0.2/28 dev nic0; address add 10.9.1.2/28 dev nic1; link add eno1 up type veth"
       "; address add 192.0.2.2/24 dev eno1; route add default via 192.0.2.1")
    cleanup.callback(ip, "link del eno1")
    rails.become()
    ip("route add 10.9.0.0/16 via 10.9.0.1")
    rails.become("nic1:no-route")
    assert rails.next_hop("10.9.1.2", "10.9.5.2", "nic1") == (1, "10.9.5.2")
    assert labels(rails.host)["lossless-ports"] == "1"
    assert_recording_reproduces(rails.host, folder, "nic1")

    ip("route add 172.16.0.0/16 via 10.9.1.1; route add 10.9.0.0/16 via 10.9.1.1 table 101")
    stays(rails.errors, ["nic1:no-route"], 2)
    ip("rule add from 10.9.1.2 table 101")
    assert rails.next_hop("10.9.1.2", "10.9.5.2", "nic1") == (1, "10.9.1.1")
    rails.become()
    assert rails.host.ports()["nic1"]["path"]["addresses"] == [
        {"address": "10.9.1.2/28", "interface": "nic1", "route": "10.9.0.0/16", "gateway": "10.9.1.1"}]
    index = rails.host.ports()["nic1"]["path"]["gid_index"]
    assert "0a09:0102" in pathlib.Path(f"/sys/class/infiniband/roce1/ports/1/gids/{index}").read_text()
    assert f"10.9.1.2/28 on nic1, GID {index}; route to 10.9.0.0/16" in rails.host.ctl("show", "nic1").stdout


def test_routes_of_a_routing_daemon_count_however_many_come_and_go(rails, router):
    def each(verb, numbers):
        ip("; ".join(f"route {verb} 10.{n}.0.0/16 nhid 2 proto bgp" for n in numbers))

    router.join("sw0", "10.0.0.3")
    router.join("sw1", "10.1.0.3")
    ip("address add 10.0.0.2/31 dev nic0; address add 10.1.0.2/31 dev nic1; nexthop add id 1 via 10.0.0.3"
       " dev nic0; nexthop add id 2 via 10.1.0.3 dev nic1; route add 10.0.0.0/16 nhid 1 proto bgp")
    rails.become("nic1:no-route")
    each("add", range(1, 31))
    rails.become()
    each("del", range(1, 30))
    stays(rails.errors, [], 2)
    each("del", [30])
    rails.become("nic1:no-route")


def test_the_far_addresses_of_the_policy_need_a_route_out_of_each_rail(rails, router):
    router.join("sw0", "10.0.0.1")
    router.join("sw1", "10.1.0.1")
    ip("address add 10.0.0.2/24 dev nic0; address add 10.1.0.2/24 dev nic1")
    rails.become()
    rails.host.reload(RAILS % "expect { reach = {10.9.0.1, 10.0.0.2} }")
    rails.become("nic0:no-route", "nic1:no-route")
    ip("route add 10.0.0.0/8 nexthop via 10.0.0.1 nexthop via 10.1.0.1")
    assert rails.next_hop("10.1.0.2", "10.9.0.1", "nic1") == (1, "10.1.0.1")
    rails.become()
    ip("rule add from 10.1.0.2 to 10.9.0.0/24 prohibit")
    rails.become("nic1:no-route")
    rails.run_fixes()
    assert rails.next_hop("10.1.0.2", "10.9.0.1", "nic1") == (1, "10.1.0.1")
    rails.become()
    rails.host.reload(RAILS % "expect { reach = {2001:db8::1} }")
    rails.become("nic0:no-route", "nic1:no-route")


def test_a_rail_needs_a_route_to_its_own_subnet(rails):
    ip("address add 10.0.0.2/24 dev nic0; address add 10.1.0.2/24 dev nic1 noprefixroute")
    rails.become("nic1:no-route")
    rails.run_fixes()
    rails.become()
    ip("address flush dev nic0; address add 10.0.0.2/32 dev nic0")
    rails.become("nic0:no-route")


def test_ipv6_is_not_held_to_the_bound_interface_so_it_takes_a_rule(rails):
    def carriers(n):
        return rails.carriers(f"2001:db8:{n}::2", [f"2001:db8:9::{far}" for far in range(1, 17)], f"nic{n}")

    for n in range(2):
        ip(f"address add 2001:db8:{n}::2/64 dev nic{n} nodad"
           f"; neigh add 2001:db8:{n}::1 lladdr {NEIGHBOR_MAC.hex(':')} dev nic{n}"
           f"; route add 2001:db8::/32 via 2001:db8:{n}::1 metric 10{n}", 6)
    rails.become("nic1:no-route")
    assert carriers(1) == {0}
    rails.run_fixes()
    assert carriers(1) == {1}
    rails.become()

    forget_rules()
    ip("route del 2001:db8::/32; route del 2001:db8::/32"
       "; route add 2001:db8::/32 nexthop via 2001:db8::1 nexthop via 2001:db8:1::1", 6)
    rails.become(*(f"nic{n}:no-route" for n in range(2) if carriers(n) != {n}))
    rails.run_fixes()
    assert [carriers(0), carriers(1)] == [{0}, {1}]
    rails.become()


def test_an_ipv6_address_that_another_host_has_is_none_in_spite_of_its_gid(rails):
    ip("address add 2001:db8:1::2/64 dev sw1 nodad; address add 2001:db8::2/64 dev nic0"
       "; address add 2001:db8:1::2/64 dev nic1", 6)
    until(lambda: "dadfailed" in sh("ip address show dev nic1"))
    becomes(lambda: [x["evidence"][:16] for x in rails.findings().values()], ["Another host has"])
    rails.become("nic1:no-address")


def test_a_self_assigned_address_is_none_and_rails_need_an_ip_version_in_common(rails):
    ip("address add 10.0.0.2/24 dev nic0; address add 10.1.0.2/24 dev nic1")
    for scope in ("link", "global"):
        rails.become()
        ip(f"address add 169.254.7.7/16 dev nic1 scope {scope}; address del 10.1.0.2/24 dev nic1")
        until(lambda: "a9fe:0707" in sh("cat /sys/class/infiniband/roce1/ports/1/gids/?"))
        rails.become("nic1:no-address")
        stays(rails.errors, ["nic1:no-address"], 1)
        ip("address add 10.1.0.2/24 dev nic1; address del 169.254.7.7/16 dev nic1")
    ip("address add 2001:db8:1::2/64 dev nic1 nodad", 6)
    ip("address del 10.1.0.2/24 dev nic1")
    rails.become("nic0:no-route", "nic1:no-route")
    ip("address add 2001:db8::2/64 dev nic0 nodad", 6)
    rails.become("nic1:no-route")
    ip("address del 10.0.0.2/24 dev nic0")
    rails.become()


def test_an_address_in_a_pod_is_enough_and_an_idle_node_passes_with_the_pools_line(rails, cleanup):
    rails.become("nic0:no-address", "nic1:no-address")
    sh("modprobe macvlan; ip netns add pod")
    cleanup.callback(sh, "ip netns del pod")
    sh("ip link add link nic0 name net1 netns pod type macvlan; ip -n pod link set net1 up"
       "; ip -n pod address add 192.0.2.1/24 dev net1")
    rails.become("nic1:no-address")
    pool = (ROOT / "conf/kubernetes/pools/gpu/policy.conf").read_text()
    rails.host.reload(RAILS % re.search(r"ignore = {.*}", pool)[0])
    rails.become()
    assert labels(rails.host)["lossless-ports"] == "2"


def test_a_member_counts_only_in_the_active_aggregator(rails, cleanup):
    def channel(name, *members):
        ip(f"link add {name} type bond mode 802.3ad miimon 100 lacp_rate fast; " + "".join(
            f"link set {member} down; link set {member} master {name}; " for member in members) +
           f"link set {name} up")
        cleanup.callback(ip, f"link del {name}")

    def states():
        return [port["path"]["bond_state"] for port in rails.host.ports().values()]

    sh("modprobe bonding max_bonds=0")
    channel("bond0", "nic0", "nic1")
    ip("address add 192.0.2.1/24 dev bond0")
    until(lambda: {"nic0:bond-inactive", "nic1:bond-inactive"} <= {*rails.errors()}, 30)
    assert labels(rails.host)["lossless-ports"] == "0"
    channel("po0", "sw0")
    becomes(states, ["aggregated", "no-partner"], 30)
    rails.become("nic1:bond-inactive")
    assert labels(rails.host)["lossless-ports"] == "1"
    channel("po1", "sw1")
    becomes(lambda: sorted(states()), ["aggregated", "outside"], 30)
    becomes(lambda: labels(rails.host)["lossless-ports"], "1")
    ip("link set sw1 down; link set sw1 master po0")
    becomes(states, ["aggregated"] * 2, 30)
    rails.become()
    assert labels(rails.host)["lossless-ports"] == "2"
