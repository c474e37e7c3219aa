"""Builds a planned host in the VM, with the switches and the router in front of it.

    rails == leaves (bridges) -- router -- far0

The leaves and the router share a namespace. Soft RoCE works only in the first one, so the far end
stays there, in a VRF that hides its addresses from the host.
"""
import contextlib
import ctypes
import os
import pathlib
import time

import frames as f
from harness import Switch, run, sh, until
from host_plan import FAR, LENGTH, address
from jobs import RDMA_CM
from nics import RealNic

CLONE_NEWNET = 0x40000000
LIBC = ctypes.CDLL(None, use_errno=True)
FAR_MAC, ROUTER_MAC = "02:00:00:00:99:01", "02:00:00:00:99:fe"
# Deleting this group of links takes a host's bonds, VLANs, VRFs and bridges away in one step.
GROUP = "group 7"
MII = "miimon 500"


def enter(path):
    with open(path) as namespace:
        assert LIBC.setns(namespace.fileno(), CLONE_NEWNET) == 0, os.strerror(ctypes.get_errno())


@contextlib.contextmanager
def in_router():
    """Programs and sockets that are made meanwhile belong to the router."""
    enter("/run/netns/router")
    try:
        yield
    finally:
        enter("/proc/1/ns/net")


def batch(program, lines):
    """One process for many commands, since starting one is the dearest thing in the VM."""
    if lines:
        done = run(*program.split(), "-b", "-", input="".join(f"{line}\n" for line in lines), status=None)
        assert done.returncode == 0, "\n".join([done.stderr, *lines])


def write(path, value):
    pathlib.Path(path).write_text(str(value))


def build_core(cleanup):
    """The router and the far end, which all hosts share."""
    sh(f"""modprobe -a crc32_generic rdma_rxe rdma_ucm 8021q vrf bridge sch_netem veth
        modprobe bonding max_bonds=0; modprobe dummy numdummies=0
        [ -e {RDMA_CM} ] || mount -t configfs none /sys/kernel/config
        insmod /lib/modules/rxenic.ko; ip netns add router""")
    cleanup.callback(sh, "ip netns del router; rmmod rxenic")
    batch("ip", ["link add far up type vrf table 99",
                 f"link add far0 address {FAR_MAC} master far up type veth"
                 f" peer name core address {ROUTER_MAC} netns router"])
    cleanup.callback(sh, "rdma link del rxe_far; ip link del far0; ip link del far")
    run("rdma", "link", "add", "rxe_far", "type", "rxe", "netdev", "far0")
    for family, ends in FAR.items():
        gateway, options = address(family, 99, 254), f"/{LENGTH[family]}" + " nodad" * (family == 6)
        # The host's ARP settings must not matter here, nor may its addresses count as local.
        batch(f"ip -{family}", [*(f"address add {end}{options} dev far0" for end in ends),
                                f"neigh add {gateway} lladdr {ROUTER_MAC} dev far0",
                                f"route add default via {gateway} table 99",
                                "rule add pref 0 oif far0 lookup 99", "rule del pref 0 lookup local",
                                "rule add pref 0 lookup local"])
        cleanup.callback(sh, f"ip -{family} rule del pref 0 oif far0")
        with in_router():
            batch("ip", ["link set core up", f"address add {gateway}{options} dev core",
                         *(f"neigh add {end} lladdr {FAR_MAC} dev core" for end in ends)])
    with in_router():
        for name, value in {"ipv4/ip_forward": 1, "ipv6/conf/all/forwarding": 1,
                            "ipv6/conf/default/accept_dad": 0}.items():
            write(f"/proc/sys/net/{name}", value)


def router_commands(plan):
    for segment in sorted({rail.segment for rail in plan.rails}):
        rails = [rail for rail in plan.rails if rail.segment == segment]
        gateway = bridge = f"leaf{segment}"
        yield f"link add {bridge} address 02:00:00:00:0{segment}:fe {GROUP} up type bridge mcast_snooping 0"
        if rails[0].vlan:
            gateway = f"{bridge}.{rails[0].vlan}"
            yield f"link add {gateway} link {bridge} up type vlan id {rails[0].vlan}"
        for path in rails[0].paths:
            yield f"address add {path.gateway}/{LENGTH[path.family]} dev {gateway}"
        for rail in rails:
            yield from (f"address add {path.address}/128 dev {gateway}"
                        for path in rail.paths if path.duplicate)
            yield from leaf_commands(rail, bridge)


def leaf_commands(rail, bridge):
    for channel in sorted({port.leaf.channel for port in rail.ports} - {None}):
        yield f"link add po{rail.number}{channel} {GROUP} master {bridge} up type bond mode 802.3ad {MII}"
    for port in rail.ports:
        master = bridge if port.leaf.channel is None else f"po{rail.number}{port.leaf.channel}"
        yield f"link set {port.far} master {master}"
        yield f"link set {port.far} up"


def pairs(table):
    return " ".join(f"{key}:{value}" for key, value in table.items())


def link_commands(plan):
    if plan.management:
        yield f"link add eno1 {GROUP} up type dummy"
    for rail in plan.rails:
        if rail.bond:
            yield f"link add {rail.base} {GROUP} type bond mode {rail.bond} {MII} xmit_hash_policy layer2+3"
            yield from (f"link set {port.name} master {rail.base}" for port in rail.ports)
        yield f"link set {rail.base} up"
        if rail.vlan:
            yield (f"link add {rail.interface} link {rail.base} up type vlan id {rail.vlan}" +
                   f" egress-qos-map {pairs(rail.egress)}" * bool(rail.egress))
        if rail.vrf:
            yield f"link add vrf{rail.number} {GROUP} up type vrf table {rail.paths[0].table}"
            yield f"link set {rail.interface} master vrf{rail.number}"


def dcb_commands(plan):
    for port in plan.ports:
        if port.dscps:
            yield f"app add dev {port.name} dscp-prio {pairs(port.dscps)}"
        if port.driver != "mlx5":
            # These have no lossless queue until a class is made for it.
            classes = range(8) if port.driver == "ice" else [int(p in port.pfc) for p in range(8)]
            shares = {tc: 100 // len(set(classes)) for tc in set(classes)}
            shares[0] += 100 - sum(shares.values())
            yield (f"ets set dev {port.name} prio-tc {pairs(dict(enumerate(classes)))}"
                   f" tc-tsa {pairs(dict.fromkeys(shares, 'ets'))} tc-bw all:0 {pairs(shares)}")
        if port.pfc:
            yield f"pfc set dev {port.name} prio-pfc {pairs(dict.fromkeys(port.pfc, 'on'))}"


def path_commands(plan, rail, path):
    length, table = LENGTH[path.family], f"table {path.table or 'main'}"
    place = f"{table} metric {200 + rail.number}"
    if path.selector:
        yield f"route add {address(path.family, path.subnet, 0)}/{length} dev {rail.interface} {table}"
    if path.prefix and plan.routing != "multipath":
        yield f"route add {path.prefix} via {path.gateway} dev {rail.interface} {place}"
    if path.selector and path.rule_table:
        chosen = path.address if path.selector == "from" else rail.interface
        yield f"rule add pref {path.preference} {path.selector} {chosen} lookup {path.rule_table}"
    if path.obstacle == "prohibit":
        yield f"rule add pref 50 from {path.address} to {FAR[path.family][0]} prohibit"
    elif path.obstacle:
        yield f"route add {path.obstacle} {FAR[path.family][0]} {place}"


def network_commands(plan, family):
    paths = [(rail, path) for rail in plan.rails for path in rail.paths if path.family == family]
    if plan.management:
        yield f"address add {address(family, 50, 1)}/{LENGTH[family]} dev eno1"
        yield f"route add default via {address(family, 50, 254)} dev eno1 metric 100"
    for rail, path in paths:
        yield f"address add {path.address}/{LENGTH[family]} dev {rail.interface}"
        yield from path_commands(plan, rail, path)
    if plan.routing == "multipath":
        for prefix in sorted({path.prefix for _, path in paths} - {None}):
            yield f"route add {prefix} metric 200" + "".join(
                f" nexthop via {path.gateway} dev {rail.interface}" for rail, path in paths
                if path.prefix == prefix)
    for rail, path in paths:
        if not path.addressed:
            yield f"address del {path.address}/{LENGTH[family]} dev {rail.interface}"
        if rail.vlan and not rail.vlan_up and family == plan.families[-1]:
            yield f"link set {rail.interface} down"


def outlives_links(command):
    return command.startswith(("rule add", "route add blackhole", "route add unreachable"))


def advertise(switch, leaf):
    pfc, udp = f.pfc(*leaf.pfc), (f.UDP, 4791, leaf.roce_priority)
    dscps = [(f.DSCP, *entry) for entry in leaf.dscps.items()]
    if leaf.speaks == "cee":
        switch.offer_cee(f.cee_pfc(*leaf.pfc), f.cee_app((1, *udp[1:])))
    elif leaf.speaks != "nothing":
        switch.offer(*{"dscp": [pfc, f.app(*dscps)], "udp": [pfc, f.app(udp)], "pfc": [pfc],
                       "lldp": []}[leaf.speaks])


def describe(plan):
    """All that makes the host, as commands."""
    lines = [*(f"# {port.name}: {port.driver}, {'un' * (not port.cabled)}cabled to {port.leaf}"
               for port in plan.ports),
             *(f"ip -n router {line}" for line in router_commands(plan)),
             *(f"dcb {line}" for line in dcb_commands(plan)), *(f"ip {line}" for line in link_commands(plan)),
             *(f"# {rail.device} on {rail.base}: ToS {rail.tos}, {rail.mode or 'RoCE v2'}"
               for rail in plan.rails if rail.has_rdma),
             *["# dcbxd starts here"] * plan.daemon_first,
             *(f"ip -{family} {line}" for family in plan.families for line in network_commands(plan, family)),
             *(f"sysctl net/ipv4/conf/{'/'.join(key)}={value}" for key, value in plan.sysctls.items())]
    return "\n".join([*lines, plan.policy()])


class Site:
    """The planned host without its addresses, until add_network()."""

    def __init__(self, plan, cleanup):
        self.plan, self.cleanup = plan, cleanup
        self.cards = {port.name: self._card(port) for port in plan.ports}
        # An empty group cannot be deleted, so it has a spare member.
        batch("ip", [*(f"link set {port.far} netns router" for port in plan.ports), *link_commands(plan),
                     f"link add spare {GROUP} type dummy"])
        cleanup.callback(batch, "ip", [f"link del {GROUP}"])
        with in_router():
            batch("ip", [*router_commands(plan)])
            cleanup.callback(batch, "ip -n router", [f"link del {GROUP}"])
            for port in plan.ports:
                switch = Switch(port.far, interval=10)
                cleanup.callback(switch.close)
                advertise(switch, port.leaf)
        # dcb's batch mode mistakes one command's acknowledgement for the next one's answer.
        for command in dcb_commands(plan):
            run("dcb", *command.split())
        self._add_rdma([rail for rail in plan.rails if rail.has_rdma])
        until(lambda: all(self.cards[port.name].carrier() == port.cabled for port in plan.ports))

    def _card(self, port):
        card = RealNic(port.name, port.far, port.driver)
        write("/sys/module/realnic/parameters/add", f"{port.name} {port.far} {port.driver}")
        self.cleanup.callback(write, "/sys/module/realnic/parameters/del", port.name)
        card.set(flap_ms=100, cable=int(port.cabled))
        return card

    def _add_rdma(self, rails):
        batch("rdma", [f"link add {rail.device} type rxe netdev {rail.base}" for rail in rails])
        self.cleanup.callback(batch, "rdma", [f"link del {rail.device}" for rail in rails])
        for rail in rails:
            folder = RDMA_CM / rail.device
            folder.mkdir()
            write(folder / "ports/1/default_roce_tos", rail.tos)
            if rail.mode:
                write(folder / "ports/1/default_roce_mode", rail.mode)
            folder.rmdir()

    def add_network(self):
        """IPv6 sends one probe for a duplicate address. No link may be coming up or bouncing meanwhile."""
        probe_seconds = 5 * any(path.duplicate for rail in self.plan.rails for path in rail.paths)
        time.sleep(probe_seconds)
        for family in self.plan.families:
            commands = [*network_commands(self.plan, family)]
            batch(f"ip -{family}", commands)
            undo = [line.replace(" add ", " del ") for line in commands if outlives_links(line)]
            self.cleanup.callback(batch, f"ip -{family}", undo)
        for (place, name), value in self.plan.sysctls.items():
            path = pathlib.Path("/proc/sys/net/ipv4/conf", place, name)
            self.cleanup.callback(write, path, path.read_text())
            write(path, value)
        time.sleep(probe_seconds)

    def firmware_commands(self):
        return [card.number("sim/commands") for card in self.cards.values()]
