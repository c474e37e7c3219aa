"""The README's path, from a host as installed to a green check, with Debian's lldpd running."""
import contextlib
import ctypes
import itertools
import os
import pathlib
import subprocess

import pytest

import frames as f
import manual
from harness import ROOT, becomes, run, sh, stays, until
from host import brief, mtu_of, pause, tos

RAILS, STORAGE = ["rail0", "rail1"], ["ens1f0", "ens1f1"]
PFC = f.DOT1 + b"\x0b"
CLONE_NEWNET = 0x40000000


@contextlib.contextmanager
def among_the_switches():
    with open("/proc/self/ns/net") as near, open("/run/netns/switches") as far:
        ctypes.CDLL(None).setns(far.fileno(), CLONE_NEWNET)
        yield
        ctypes.CDLL(None).setns(near.fileno(), CLONE_NEWNET)


class Lldpd:
    def __init__(self):
        self.peers = os.environ["PEERS"]
        self.env = {**os.environ, "PATH": f"{self.peers}/usr/sbin:{os.environ['PATH']}",
                    "LD_LIBRARY_PATH": f"{self.peers}/usr/lib/x86_64-linux-gnu"}
        sh("id _lldpd || useradd -r -U _lldpd; mkdir -p /run/lldpd /etc/lldpd.d; rm -f /etc/lldpd.d/*")
        self.start()

    def start(self):
        self.process = subprocess.Popen(["lldpd", "-d", "-L", f"{self.peers}/usr/sbin/lldpcli"],
                                        env=self.env, stderr=subprocess.DEVNULL)

    def stop(self):
        self.process.terminate()
        self.process.wait()
        until(lambda: not os.path.exists("/run/lldpd.socket"))

    def switches(self):
        lines = run("lldpctl", "-f", "keyvalue", env=self.env, status=None).stdout.splitlines()
        return {line.split(".")[1]: line.split("=")[1] for line in lines if ".chassis.name=" in line}


@pytest.fixture
def cabled(nic, rdma, switch_on, cleanup):
    """Gives a port an RDMA device and a switch of its own, which the host's agents cannot see."""
    def make(name, model, device, tlvs, setup):
        card = nic(model, name, f"sw-{name}")
        sh(f"ip link set sw-{name} netns switches; ip -n switches link set sw-{name} up")
        cleanup.callback(sh, f"ip -n switches link set sw-{name} netns {os.getpid()}")
        sh(setup.replace("PORT", name))
        rdma(device, name, f"roce_{name}")
        with among_the_switches():
            card.switch = switch_on(f"sw-{name}", interval=1)
        card.switch.say(f.lldp(f.name(f"leaf-{name}"), f.frame_size(9216), *tlvs,
                               source=f"00:00:5e:00:53:{next(stations):02x}"))
        return card
    stations = itertools.count(0x10)
    sh("modprobe 8021q; modprobe bonding max_bonds=0; ip link add bond0 up type bond mode active-backup"
       " miimon 100; ip address add 10.1.0.2/24 dev bond0; ip netns add switches")
    cleanup.callback(sh, "ip link del bond0; ip netns del switches"
                     "; ip rule flush table 100; ip rule flush table 101")
    return make


def rail(cabled, n):
    """With a routing table of its own, as rails often have."""
    return cabled(f"rail{n}", "mlx5", "mlx5", f.roce_offer(), f"ip address add 10.0.{n + 1}.2/24 dev PORT"
                  f"; ip -n switches address add 10.0.{n + 1}.1/24 dev sw-PORT"
                  f"; ip route add default via 10.0.{n + 1}.1 dev PORT table {100 + n}"
                  f"; ip rule add from 10.0.{n + 1}.2 table {100 + n} priority {100 + n}")


def member(cabled, name):
    return cabled(name, "mlx5", "mlx5", f.roce_offer(),
                  "ip link set PORT down; ip link set PORT master bond0")


def observing(daemon):
    host = daemon((ROOT / "conf/package/dcbxd.conf").read_text())
    until(lambda: all(port["neighbors"] for port in host.ports().values()))
    return host


def test_the_newcomers_path_ends_green_and_harms_neither_management_nor_lldpd(cabled, daemon, cleanup,
                                                                              folder):
    cards = [rail(cabled, 0), rail(cabled, 1), *(member(cabled, name) for name in STORAGE)]
    management = cabled("eno1", "ice", "irdma", [],
                        "ip address add 192.0.2.2/24 dev PORT; ip route add default via 192.0.2.1")
    untouched = management.writes(), management.flaps(), management.hw(), sh("ip route show default")
    lldpd = Lldpd()
    cleanup.callback(lambda: lldpd.stop())
    switches = {card.name: f"leaf-{card.name}" for card in (*cards, management)}
    becomes(lldpd.switches, switches)
    host = observing(daemon)
    assert "roce-lossy" in host.ctl("check", status=1).stdout

    suggested = host.ctl("suggest").stdout
    print(suggested)
    assert "Loading it makes" in suggested
    host.config.write_text(suggested)
    plan = {port["name"]: port["writes"] for port in host.ask(command="reload", dry_run=True)["ports"]}
    assert sorted(name for name in plan if plan[name]) == sorted(RAILS + STORAGE)
    host.ctl("reload")
    shell = manual.Shell(folder, host)
    shell.provide("systemctl", 'echo "$@"')
    assert shell(manual.command("docs/migrating.md", "sudo dcbctl export lldpd")).endswith("restart lldpd")
    lldpd.stop()
    lldpd.start()
    host.ctl("wait", "--timeout", "60")
    becomes(lambda: brief(host), "ok")

    assert {name: port["role"] for name, port in host.ports().items()} == {
        "eno1": "management", **dict.fromkeys(RAILS, "compute"), **dict.fromkeys(STORAGE, "storage")}
    assert [(card.pfc(), card.number("mtu"), tos(f"roce_{card.name}"))
            for card in cards] == [([3], 9000, 106)] * 4
    becomes(lldpd.switches, switches)
    becomes(lambda: [PFC in card.switch.last().tlvs for card in (*cards, management)], [True] * 4 + [False])
    stays(lambda: (brief(host), [card.switch.last().pfc for card in cards]), ("ok", [[3]] * 4), 2)
    assert management.switch.last().ttl > 0 and tos("roce_eno1") == 0
    assert (management.writes(), management.flaps(), management.hw(),
            sh("ip route show default")) == untouched


@pytest.mark.slow
def test_the_readme_as_written_goes_from_scan_to_green_and_back(cabled, daemon, folder):
    cards = [rail(cabled, 0), rail(cabled, 1), *(member(cabled, name) for name in STORAGE)]
    management = cabled("eno1", "ice", "irdma", [],
                        "ip address add 192.0.2.2/24 dev PORT; ip route add default via 192.0.2.1")
    scan = manual.command("README.md", "sudo dcbctl scan")
    load = "\n".join(manual.block("README.md", "sleep 35"))
    rollback = manual.command("README.md", "sudo dcbctl rollback")
    assert load.index("--dry-run") < load.index("/etc/dcbxd.conf")

    def state():
        return [(card.pfc(), card.apps(), card.number("mtu"), pause(card), tos(f"roce_{card.name}"))
                for card in cards] + [mtu_of("bond0")]

    before, untouched = state(), (management.writes(), management.flaps())
    said = manual.Shell(folder)(scan, status=1)
    assert "leaf-rail1 swp1" in said and "roce-lossy" in said
    assert not any(card.switch.heard or card.writes() for card in cards)
    shell = manual.Shell(folder, observing(daemon))
    said = shell(load)
    assert "PFC on priority 3 (bounces)" in said and [card.pfc() for card in cards] == [[3]] * 4
    assert mtu_of("bond0") == 9000
    assert shell(rollback).count("rolled back") == 4
    stays(state, before, 3)
    assert (management.writes(), management.flaps()) == untouched


def test_a_default_route_on_a_bonds_vlan_makes_it_the_management_port(cabled, daemon):
    rail(cabled, 0)
    for name in STORAGE:
        member(cabled, name)
    host = observing(daemon)
    sh("ip link add link bond0 name v9 up type vlan id 9; ip address add 192.0.2.2/24 dev v9"
       "; ip route add default via 192.0.2.1")
    suggested = host.ctl("suggest").stdout
    assert 'port "bond0" {\n    role = management\n    dcbx = false\n}' in suggested
    assert 'port "rail0" {\n    role = compute\n    profile = roce-training\n' in suggested


def test_further_default_routes_protect_their_ports_and_a_hand_set_dscp_is_kept(cabled, daemon):
    cabled("eno1", "plain", "plain", [], "ip address add 192.0.2.2/24 dev PORT")
    cabled("eno2", "plain", "plain", [], "ip address add 2001:db8::2/64 dev PORT nodad")
    cabled("rail0", "mlx5", "ofed", [],
           "dcb pfc set dev PORT prio-pfc 5:on; dcb app add dev PORT dscp-prio 40:5")
    sh("echo 162 >/sys/class/infiniband/roce_rail0/tc/1/traffic_class")
    host = observing(daemon)
    sh("ip route add default via 192.0.2.1; ip route add default via 2001:db8::1")
    suggested = host.ctl("suggest").stdout
    assert suggested.count("role = management") == 2 and "roce { priority = 5  dscp = 40" in suggested


def test_when_lldpd_sends_too_our_frame_comes_last_and_the_printed_fix_ends_it(cabled, daemon, cleanup):
    card = rail(cabled, 0)
    host = daemon('port "rail0" { profile = roce  tx-interval = 3600 }')
    host.ctl("wait")
    lldpd = Lldpd()
    cleanup.callback(lambda: lldpd.stop())
    finding, = until(lambda: [x for x in host.port()["findings"] if x["id"] == "second-agent"])
    until(lambda: any(PFC not in frame.tlvs for frame in card.switch.heard))
    becomes(lambda: card.switch.last().pfc, [3])

    export, restart = finding["command"].split(" && ")
    assert restart == "systemctl restart lldpd"
    host.ctl(*export.split()[1:])
    lldpd.stop()
    becomes(lambda: (card.switch.last().pfc, "second-agent" in host.findings()), ([3], False))
    heard = len(card.switch.heard)
    lldpd.start()
    becomes(lldpd.switches, {"rail0": "leaf-rail0"})
    stays(lambda: [frame for frame in card.switch.heard[heard:] if PFC not in frame.tlvs], [], 3)
    assert "rx-only" in pathlib.Path("/etc/lldpd.d/dcbxd.conf").read_text()
