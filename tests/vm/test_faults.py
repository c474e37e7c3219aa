"""Green means lossless: each fault turns check red with its cause first, and each printed fix works."""
import os
import signal
import socket
import time
from typing import Callable, NamedTuple

import pytest

import frames as f
from gpu_host import GpuHost
from harness import becomes, sh, until
from host import brief

RAILS = ("rail0", "rail1", "rail2")
PFC, ETS_CONFIG, ETS_RECO, APP = f.roce_offer()
STARVING = ([0, 0, 0, 1, 0, 0, 0, 0], [100, 0], [f.ETS, f.ETS])


class Change(NamedTuple):
    do: Callable
    undo: Callable


def both(*changes):
    return Change(lambda h: [c.do(h) for c in changes], lambda h: [c.undo(h) for c in reversed(changes)])


def shell(do, undo):
    return Change(lambda h: sh(do), lambda h: sh(undo))


def policy(text):
    return Change(lambda h: h.add_policy(text), GpuHost.reset_policy)


def offer(port, *tlvs, **options):
    return Change(lambda h: h.offer(port, *tlvs, **options), lambda h: h.offer(port))


def knob(port, name, bad, good):
    return Change(lambda h: h.nic[port].set(**{name: bad}), lambda h: h.nic[port].set(**{name: good}))


def pcie(port, name, bad):
    folder = f"/sys/class/net/{port}/device"
    return shell(f"echo '{bad}' >{folder}/current_link_{name}",
                 f"cat {folder}/max_link_{name} >{folder}/current_link_{name}")


def past(event):
    """What has happened is remembered for a minute."""
    return Change(event, lambda h: time.sleep(60))


def broken(port, event):
    """Hardware that has failed stays so until the operator says otherwise."""
    return Change(event, lambda h: h.daemon.ctl("clear", port, status=None))


def burst(port, raise_counter):
    def event(h):
        def counted():
            return h.daemon.ask(command="counters", ports=[port])["ports"][0]["counters"]
        until(counted)
        h.bursts = getattr(h, "bursts", 0) + 1000
        raise_counter(h, h.bursts)
    return event


def nic_burst(port, name):
    """simnic shows the total on whichever priority is lossless, so it must not outlast the fault."""
    return both(broken(port, burst(port, lambda h, total: h.nic[port].set(**{name: total}))),
                Change(lambda h: None, lambda h: h.nic[port].set(**{name: 0})))


def rdma_burst(port, name):
    return past(burst(port, lambda h, total: h.rdma[port].set("sim/count", f"{name} {total}")))


def vlan(port, state, mtu):
    """The port's address moves to a VLAN."""
    address = f"10.0.{port[-1]}.2/24"
    return shell(f"ip address del {address} dev {port}; ip link add link {port} name v100 {state} mtu {mtu}"
                 f" type vlan id 100; ip address add {address} dev v100",
                 f"ip link del v100; ip address add {address} dev {port}")


def silence(port, *tlvs):
    def fall_silent(h):
        h.offer(port, *tlvs, ttl=2)
        h.switch[port].say(None)
    return Change(fall_silent, lambda h: h.offer(port))


def send_from_this_host(ttl):
    with socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as sender:
        sender.bind(("rail0", 0))
        sender.send(f.lldp(source=f.OTHER, ttl=ttl))


def second_neighbor(h, ttl):
    h.switch["rail1"].send(f.lldp(f.pfc(5), source=f.OTHER, ttl=ttl))


def signal_nic_process(number):
    return lambda h: os.kill(h.daemon.nic_process, number)


def refuse_a_new_table(h):
    h.nic["stor0"].set(fail_count=1000)
    h.offer("stor0", *f.roce_offer(3, f.TABLE_40_60))


def take_writes_again(h):
    h.nic["stor0"].set(fail_count=0)
    h.offer("stor0")


def force_a_lossy_class(h):
    h.rdma["rail0"].set("tc/1/traffic_class", 32)
    # The file is otherwise read once a minute.
    h.daemon.ctl("reload")


OBSERVE_RAIL0 = policy('port "rail0" { observe = true }')
UNWILLING = policy('port "rail1" { willing = false }')

# The fault, the finding that must come first, and how the fault is made and undone.
FAULTS = [
    ("a pulled cable", "rail0:link-down", knob("rail0", "cable", 0, 1)),
    ("a pulled storage cable", "stor1:link-down", knob("stor1", "cable", 0, 1)),
    ("a rail set down", "rail1:link-down", shell("ip link set rail1 down", "ip link set rail1 up")),
    ("a flapping link", "rail2:link-flapping",
     broken("rail2", lambda h: [h.nic["rail2"].replug() for _ in range(4)])),
    ("a vanished NIC", "rail2:port-missing", Change(lambda h: h.unplug("rail2"), lambda h: h.plug("rail2"))),
    ("a renamed rail", "rail2:port-missing", shell("ip link set rail2 down; ip link set rail2 name eth9",
                                                   "ip link set eth9 name rail2; ip link set rail2 up")),
    ("a member that left its bond", "stor1:port-missing",
     shell("ip link set stor1 nomaster", "ip link set stor1 down; ip link set stor1 master bond0")),
    ("a misspelt port", "rial3:port-missing", policy('port "rial3" { mtu = 9000 }')),
    ("two swapped rails", "rail0:wrong-peer",
     both(offer("rail0", switch="leaf-r1-a"), offer("rail1", switch="leaf-r0-a"))),
    ("a rail on the management switch", "rail1:wrong-peer",
     offer("rail1", f.frame_size(1518), switch="management")),
    ("the wrong switch port", "rail0:wrong-peer",
     Change(lambda h: (h.offer("rail0", ttl=0), h.offer("rail0", port="swp9")),
            lambda h: (h.offer("rail0", port="swp9", ttl=0), h.offer("rail0")))),
    ("a rail at 25 Gb/s", "rail1:link-slow", knob("rail1", "speed", 25000, 100000)),
    ("half the PCIe lanes", "rail0:pcie-degraded", pcie("rail0", "width", 8)),
    ("a slow PCIe link", "rail2:pcie-degraded", pcie("rail2", "speed", "2.5 GT/s PCIe")),
    ("no RDMA device", "rail1:rdma-missing",
     Change(lambda h: h.rdma["rail1"].remove(), lambda h: h.give_rdma("rail1"))),
    ("an inactive RDMA port", "rail1:rdma-inactive",
     Change(lambda h: h.rdma["rail1"].set("sim/down", 1), lambda h: h.rdma["rail1"].set("sim/down", 0))),
    ("an iWARP device", "rail2:iwarp-device",
     Change(lambda h: h.give_rdma("rail2", "iwarp"), lambda h: h.give_rdma("rail2"))),
    ("a rail without an address", "rail0:no-address",
     shell("ip address del 10.0.0.2/24 dev rail0", "ip address add 10.0.0.2/24 dev rail0")),
    ("a bond without an address", "stor0:no-address",
     shell("ip address del 10.1.0.2/24 dev bond0", "ip address add 10.1.0.2/24 dev bond0")),
    ("an address on a VLAN that is down", "rail1:no-address", vlan("rail1", "down", 9000)),
    ("a VLAN at MTU 1500", "rail2:mtu-small", vlan("rail2", "up", 1500)),
    ("an MTU just too small for 4096", "rail1:mtu-small", policy('port "rail1" { mtu = 4096 }')),
    ("two rails in one subnet", "rail0:arp-flux",
     shell("ip -4 address flush rail1; ip address add 10.0.0.3/24 dev rail1",
           "ip -4 address flush rail1; ip address add 10.0.1.2/24 dev rail1;"
           " sysctl -w net.ipv4.conf.all.arp_ignore=0 net.ipv4.conf.all.arp_announce=0;"
           " ip rule del from 10.0.0.2 || true; ip rule del from 10.0.0.3 || true")),
    ("a rail without its siblings' route", "rail2:no-route",
     shell("for n in 0 1; do ip neighbour replace 10.0.$n.1 lladdr 02:00:00:00:00:09 dev rail$n;"
           " ip route append 10.0.0.0/16 via 10.0.$n.1; done",
           "ip route flush 10.0.0.0/16; ip neighbour flush to 10.0.0.0/16 nud permanent")),
    ("a pause storm", "rail0:pause-storm", knob("rail0", "pause_us_rate", 700000, 0)),
    ("a rail paused 30 % of the time", "rail1:back-pressure", knob("rail1", "pause_us_rate", 300000, 0)),
    ("discards on the lossless priority", "rail2:lossless-discards", nic_burst("rail2", "discards")),
    ("CRC errors", "rail0:link-errors", nic_burst("rail0", "crc_errors_phy")),
    ("uncorrectable FEC blocks", "rail1:link-errors", nic_burst("rail1", "fec_uncorrectable")),
    ("discards for want of the host's buffer", "rail0:lossless-discards", nic_burst("rail0", "buf_discards")),
    ("discards for congestion in the host", "rail1:lossless-discards", nic_burst("rail1", "cong_discards")),
    ("RDMA sequence errors", "rail2:retransmissions", rdma_burst("rail2", "packet_seq_err")),
    ("RDMA timeouts", "rail0:retransmissions", rdma_burst("rail0", "local_ack_timeout_err")),
    ("a switch with PFC off", "rail0:offer-refused", offer("rail0", f.pfc(), ETS_CONFIG, ETS_RECO, APP)),
    ("shares that total 90", "rail1:offer-refused", offer("rail1", *f.roce_offer(3, f.TABLE_TOTAL_90))),
    ("no bandwidth for RoCE", "rail2:offer-refused", offer("rail2", *f.roce_offer(3, STARVING))),
    ("DSCP 0 on the lossless priority", "stor0:offer-refused",
     offer("stor0", PFC, ETS_CONFIG, ETS_RECO, f.app((f.UDP, 4791, 3), (f.DSCP, 26, 3), (f.DSCP, 0, 3)))),
    ("a switch at MTU 1500", "rail0:mtu-mismatch", offer("rail0", f.frame_size(1518), *f.roce_offer())),
    ("another priority at the switch", "rail1:pfc-mismatch",
     both(UNWILLING, offer("rail1", *f.roce_offer(4)))),
    ("a mismatch, and then no LLDP", "rail1:pfc-mismatch",
     both(UNWILLING, silence("rail1", *f.roce_offer(4)))),
    ("another DSCP map at the switch", "rail1:dscp-mismatch",
     both(UNWILLING, offer("rail1", PFC, ETS_CONFIG, ETS_RECO, f.app((f.DSCP, 26, 5))))),
    ("a switch whose LLDP died", "rail2:peer-silent", silence("rail2")),
    ("a switch that stopped offering ETS", "rail0:offer-withdrawn", offer("rail0", PFC, APP)),
    ("one rail on another priority", "rail2:ports-disagree", offer("rail2", *f.roce_offer(4))),
    ("a bond whose members differ", "stor0:ports-disagree", offer("stor1", *f.roce_offer(4))),
    ("needless lossless priorities", "stor0:extra-lossless",
     both(*(offer(port, f.pfc(3, 4, 5), ETS_CONFIG, ETS_RECO, APP) for port in ("stor0", "stor1")))),
    ("a willing switch", "rail0:both-willing",
     offer("rail0", f.pfc(3, willing=True), ETS_CONFIG, ETS_RECO, APP)),
    ("two DCBX neighbours", "rail1:several-peers",
     Change(lambda h: second_neighbor(h, 120), lambda h: second_neighbor(h, 0))),
    ("another LLDP agent here", "rail0:second-agent",
     Change(lambda h: send_from_this_host(120), lambda h: send_from_this_host(1))),
    ("the wrong dialect", "rail2:dialect-mismatch", policy('port "rail2" { dialect = cee }')),
    ("the firmware's agent", "rail1:firmware-agent",
     Change(lambda h: h.replace("rail1", "mlx5 fw"), lambda h: h.replace("rail1"))),
    ("a NIC that refuses writes", "stor0:write-failed", Change(refuse_a_new_table, take_writes_again)),
    ("a boot script that writes PFC", "stor1:nic-drift",
     past(lambda h: sh("dcb pfc set dev stor1 prio-pfc 5:on"))),
    ("a fight over the MTU", "rail0:nic-drift", past(lambda h: sh("ip link set rail0 mtu 4200"))),
    ("a held change", "rail2:change-pending",
     both(policy('port "rail2" { disruptive = hold }'), policy('port "rail2" { mtu = 4200 }'))),
    ("a forced lossy traffic class", "rail0:tos-overridden",
     both(OBSERVE_RAIL0, Change(force_a_lossy_class, lambda h: None))),
    ("ECN off", "rail1:ecn-off", policy('port "rail1" { roce { ecn = false } }')),
    ("link-wide pause beside PFC", "stor0:global-pause",
     policy('port "stor0" { pfc { global-pause = on } }')),
    ("a buffer without headroom", "rail2:headroom-short",
     Change(lambda h: h.add_policy('port "rail2" { buffer 0 { size = 128K }'
                                   ' buffer 1 { priorities = 3 size = 4K } }'),
            lambda h: (h.add_policy('port "rail2" { buffers = auto }'), h.await_green(), h.reset_policy()))),
    ("a stuck NIC process", "dcbxd:agent-stalled",
     Change(signal_nic_process(signal.SIGSTOP), signal_nic_process(signal.SIGCONT))),
]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One host serves every fault, as long as each leaves it healthy."""
    hosts = []
    yield hosts, tmp_path_factory
    for made in hosts:
        made.close()


@pytest.fixture
def host(shared):
    hosts, folders = shared
    if hosts and not hosts[0].healthy:
        hosts.pop().close()
    if not hosts:
        hosts.append(GpuHost(folders.mktemp("host")))
    hosts[0].healthy = False
    return hosts[0]


def inject(host, cause, change):
    change.do(host)
    key = tuple(cause.split(":"))
    becomes(lambda: key in host.findings() or list(host.findings()), True, 60)
    becomes(lambda: brief(host.daemon).split()[0].split(",")[0], cause)
    return host.findings()[key]


def forget_what_happened(host):
    if any(port["nic"]["writes"] or port["path"]["flaps"] for port in host.daemon.ports().values()):
        host.daemon.stop(signal.SIGUSR2)
        host.start()


@pytest.mark.parametrize("cause, change", [row[1:] for row in FAULTS], ids=[row[0] for row in FAULTS])
def test_a_fault_is_named_first_and_both_undoing_it_and_its_fix_clear_it(host, cause, change):
    finding = inject(host, cause, change)
    change.undo(host)
    host.await_green()
    forget_what_happened(host)

    if finding.get("policy") or finding.get("command"):
        finding = inject(host, cause, change)
        line = finding.get("policy") or finding["command"]
        assert line in [printed.strip() for printed in host.daemon.ctl("check", status=1).stdout.splitlines()]
        (host.add_policy if finding.get("policy") else host.type)(line)
        until(lambda: tuple(cause.split(":")) not in host.findings())
        change.undo(host)
        host.reset_policy()
        host.await_green()
        forget_what_happened(host)
    host.healthy = True
