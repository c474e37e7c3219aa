"""Sends RoCE from each rail of a site, and says what harm the packets on the cables came to.

Nothing here asks dcbxd, or looks at a plan's mistakes.
"""
import collections
import contextlib
import socket
import subprocess
import time

from harness import ETH_P_ALL, run, until
from host_plan import FAR
from host_site import batch, in_router
from jobs import ROCE_PORT, is_lossless

# Two tries of rdma_cm's. It must end before the host asks for its gateway again.
PATIENCE = 8
UD_SEND, CM_REQUEST = 0x64, b"\x00\x10"
# From the start of UDP: past its header, the BTH and the DETH, and then within a management datagram.
MAD = 8 + 12 + 8
MAD_ATTRIBUTE, REQUEST_SERVICE_LEVEL = MAD + 16, MAD + 24 + 94

Packet = collections.namedtuple("Packet", "port to_host dscp service_level")


def parse(frame):
    """(DSCP, the service level if it is a request to connect) of a RoCEv2 frame."""
    at = 16 if frame[12:14] == b"\x81\x00" else 12
    kind, ip = frame[at:at + 2], frame[at + 2:]
    if kind == b"\x08\x00":
        tos, protocol, udp = ip[1], ip[9], ip[20:]
    elif kind == b"\x86\xdd":
        tos, protocol, udp = int.from_bytes(ip[:2], "big") >> 4 & 255, ip[6], ip[40:]
    else:
        return None
    if protocol != socket.IPPROTO_UDP or udp[2:4] != ROCE_PORT:
        return None
    request = udp[8] == UD_SEND and udp[MAD_ATTRIBUTE:MAD_ATTRIBUTE + 2] == CM_REQUEST
    return tos >> 2, udp[REQUEST_SERVICE_LEVEL] >> 4 if request else None


class Taps:
    """The RoCE on each cable, as its switch port sees it."""

    def __init__(self, site, cleanup):
        self.site, self.sockets = site, {}
        with in_router():
            for port in site.plan.ports:
                tap = cleanup.enter_context(socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0))
                tap.bind((port.far, ETH_P_ALL))
                self.sockets[port.name] = tap

    def take(self):
        """Without what a bridge floods to a NIC that does not want it."""
        for name, tap in self.sockets.items():
            mac = bytes.fromhex(self.site.cards[name].path("address").read_text().replace(":", ""))
            with contextlib.suppress(BlockingIOError):
                while True:
                    frame, (_, _, direction, *_) = tap.recvfrom(256, socket.MSG_DONTWAIT)
                    to_host = direction == socket.PACKET_OUTGOING
                    if (marks := parse(frame)) and (not to_host or frame[:6] == mac):
                        yield Packet(name, to_host, *marks)


class FarEnd:
    """An rping server for each far address. It is started anew after a connection that failed."""

    def __init__(self):
        self.servers = {}

    def serve(self, far):
        if far not in self.servers or self.servers[far].poll() is not None:
            self.servers[far] = subprocess.Popen(["rping", "-s", "-P", "-a", far], stdout=subprocess.DEVNULL,
                                                 stderr=subprocess.DEVNULL)
            until(lambda: any("LISTEN" in line and f"pid {self.servers[far].pid} " in line for line in
                              run("rdma", "resource", "show", "cm_id", "link", "rxe_far").stdout.split("\n")))

    def stop(self, far):
        server = self.servers.pop(far)
        server.kill()
        server.wait()

    def close(self):
        for far in [*self.servers]:
            self.stop(far)


def rping(source, far):
    """Whether data went there and back, by send, RDMA read and RDMA write."""
    try:
        done = subprocess.run(["rping", "-c", "-v", "-V", "-C", "1", "-I", source, "-a", far],
                              capture_output=True, timeout=PATIENCE)
    except subprocess.TimeoutExpired:
        return False
    return b"ping data" in done.stdout


def datagram(path, far, interface=None):
    with socket.socket(socket.AF_INET if path.family == 4 else socket.AF_INET6, socket.SOCK_DGRAM) as sender:
        with contextlib.suppress(OSError):
            if interface:
                sender.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, interface.encode())
            sender.bind((path.address, 0))
            sender.sendto(b"", (far, 9))
    time.sleep(0.2)


def priority_at_nic(card, hw, dscp, service_level):
    """A NIC puts the service level into the VLAN tag. bnxt always goes by its DSCP table."""
    return hw["dscp"][dscp] if hw["trust_dscp"] or card.driver == "bnxt" else service_level


def losses(card, leaf, dscp, service_level):
    """Why a packet with these marks is not protected on this cable.

    What a switch does not tell, no host can know. There the switch is taken to match the NIC.
    """
    hw = card.hw()
    ours = priority_at_nic(card, hw, dscp, service_level)
    theirs = leaf.dscps.get(dscp, dscp // 8) if leaf.speaks == "dscp" else ours
    marks = f"DSCP {dscp} with service level {service_level}"
    if not is_lossless(card, hw, ours):
        yield f"{marks} is on the lossy priority {ours} of {card.name}"
    elif theirs != ours:
        yield f"{marks} is on priority {ours} of {card.name}, and on {theirs} of its switch"
    elif leaf.speaks not in ("lldp", "nothing") and theirs not in leaf.pfc:
        yield f"{marks} is on the lossy priority {theirs} of the switch of {card.name}"


class Traffic:
    """`harm` lists for each rail's number what went wrong, and under None what is wrong between rails."""

    def __init__(self, site, far_end, cleanup):
        self.site, self.plan, self.far_end = site, site.plan, far_end
        self.taps, self.marks = Taps(site, cleanup), set()
        self.ways = set()
        self.harm = {rail.number: found for rail in self.plan.rails if (found := self._try_rail(rail))}
        if not self.harm and not any(map(self._serves_all, self.marks)):
            self.harm[None] = [f"a job has one mark, and none of {sorted(self.marks)} suits all rails"]

    def _losses(self, port, marks):
        return [] if self.plan.lossy else [*losses(self.site.cards[port.name], port.leaf, *marks)]

    def _serves_all(self, marks):
        dscp, level = marks
        return not any(self._losses(port, (dscp, level if rail.vlan else 0))
                       for rail in self.plan.rails for port in rail.ports)

    def _try_rail(self, rail):
        if self.plan.shared:
            self._slow_down(rail)
        for path in rail.paths:
            carriers = set()
            for turn, port in enumerate(rail.ports):
                if rail.bond == "active-backup":
                    with contextlib.suppress(OSError):
                        self.site.cards[port.name].path("master/bonding/active_slave").write_text(port.name)
                far = FAR[path.family][turn * (rail.bond == "802.3ad")]
                arrived, packets = self._connect(rail, path, far)
                found = self._judge(rail, packets) + [f"{path.address} does not reach {far}"] * (not arrived)
                if found:
                    return found
                carriers |= {packet.port for packet in packets if not packet.to_host}
            if idle := [port.name for port in rail.ports if port.name not in carriers]:
                return [f"{name} carries nothing" for name in idle]
        return []

    def _slow_down(self, rail):
        """If another rail answers ARP for this one too, its answer is to come first."""
        with in_router():
            batch("tc", [f"qdisc replace dev {port.far} root netem delay {10 * (other is rail)}ms"
                         for other in self.plan.rails for port in other.ports])

    def _age_neighbors(self, rail, path, far):
        """The worst state that time can bring: only this rail knows the router, which has forgotten it.

        Then the job sends ordinary packets from the rail's address, as its start-up over TCP does.
        """
        run("ip", "neigh", "flush", "all")
        datagram(path, far, rail.interface)
        with in_router():
            run("ip", "neigh", "flush", "all")
        for destination in (far, path.gateway):
            datagram(path, destination)

    def _connect(self, rail, path, far):
        self.far_end.serve(far)
        self._age_neighbors(rail, path, far)
        arrived = rping(path.address, far)
        if not arrived:
            self.far_end.stop(far)
        time.sleep(0.1)
        return arrived, [*self.taps.take()]

    def _judge(self, rail, packets):
        own = {port.name: port for port in rail.ports}
        found = {f"its packets {'arrive at' if packet.to_host else 'leave by'} {packet.port}"
                 for packet in packets if packet.port not in own}
        for level in {packet.service_level for packet in packets} - {None}:
            for name, dscp in {(packet.port, packet.dscp) for packet in packets if packet.port in own}:
                self.marks.add((dscp, level))
                trusted = self.site.cards[name].priority_of(dscp)
                self.ways.add((name, dscp, level if trusted is None else trusted))
                found.update(self._losses(own[name], (dscp, level)))
        return sorted(found)
