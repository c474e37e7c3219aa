"""Virtual DCB NICs, and the peers that they talk to."""
import json
import os
import pathlib
import re
import subprocess

import pytest

from harness import becomes, run, sh, until
from host import RdmaDevice, Router
from nics import Nic, RealNic

if not os.path.exists("/sys/module/simnic"):
    pytest.exit("these tests need the VM: run them with tests/run-layer vm")

# Active, aggregated, in step, collecting and distributing.
LACP_CARRYING = f"{0b111101}\n"


@pytest.fixture(autouse=True)
def another_host():
    """A daemon with the usual paths would miss the NICs of the test before."""
    for folder in ("/var/lib/dcbxd", "/usr/local/var/lib/dcbxd"):
        pathlib.Path(folder, "ports.json").unlink(missing_ok=True)


@pytest.fixture
def realnic(cleanup):
    """A real driver's DCB code on fake firmware. The kernel must not warn while the test runs."""
    def make(model, name="nic0", far="sw0"):
        if not os.path.exists("/sys/module/realnic"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("THE DRIVERS' SOURCE IS MISSING")
        if not cards:
            run("dmesg", "--clear")
            cleanup.callback(assert_no_kernel_warning)
        cards.append(RealNic(name, far, model).load())
        cleanup.callback(cards[-1].unload)
        return cards[-1]
    cards = []
    return make


def assert_no_kernel_warning():
    assert not re.findall(".*(?:WARNING|BUG|Oops|UBSAN|not faked).*", run("dmesg").stdout)


@pytest.fixture
def nic(cleanup, realnic):
    """A model of simnic; or the real code, for ice and bnxt unless "model of bnxt" is asked for."""
    def make(model, name="nic0", far="sw0"):
        if model.split()[0] in ("ice", "bnxt"):
            return realnic(model, name, far)
        made = Nic(name, far, model.removeprefix("model of ")).load()
        cleanup.callback(made.unload)
        return made
    return make


@pytest.fixture
def bench(nic, switch_on, daemon):
    """A NIC, a scripted switch at its far end, and a daemon; at rest if there is an offer."""
    def make(model, policy="", offer=(), **options):
        card = nic(model)
        switch = switch_on("sw0", **options)
        host = daemon('port "nic0" { %s }' % policy)
        if offer:
            switch.offer(*offer)
            until(lambda: host.state() == "agreed" and card.carrier())
        return card, switch, host
    return make


@pytest.fixture
def lacp_partner(cleanup):
    """Bonds the far ends. Without a partner only one member works, and it may not be interrupted."""
    def join(cards):
        sh("ip link add partner up type bond mode 802.3ad miimon 100" + "".join(
            f"; ip link set {card.far} down; ip link set {card.far} master partner" for card in cards))
        cleanup.callback(sh, "ip link del partner")
        becomes(lambda: [card.path("bonding_slave/ad_actor_oper_port_state").read_text() for card in cards],
                [LACP_CARRYING] * len(cards))
    return join


@pytest.fixture
def rxe(cleanup):
    def add(device, netdev):
        sh(f"modprobe -a crc32_generic rdma_rxe rdma_ucm; rdma link add {device} type rxe netdev {netdev}"
           "; mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config")
        cleanup.callback(sh, f"rdma link del {device}")
    return add


@pytest.fixture
def rdma(cleanup):
    def add(model, netdev="nic0", name="roce0"):
        made = RdmaDevice(name, netdev, model)
        cleanup.callback(made.remove)
        return made
    return add


@pytest.fixture
def router(cleanup):
    return Router(cleanup)


class Lldpad:
    """Debian's lldpad, with one port in a network namespace of its own."""

    def __init__(self, port, folder):
        peers = os.environ["PEERS"]
        self.port = port
        self.env = {**os.environ, "PATH": f"{peers}/usr/sbin:{os.environ['PATH']}",
                    "LD_LIBRARY_PATH": f"{peers}/usr/lib/x86_64-linux-gnu"}
        self.inside = ["ip", "netns", "exec", "lldpad"]
        sh(f"rm -f /dev/shm/lldpad.state; ip netns add lldpad; ip link set {port} netns lldpad"
           f"; ip -n lldpad link set {port} up")
        self.process = subprocess.Popen([*self.inside, "lldpad", "-f", folder / "lldpad.conf"],
                                        env=self.env)
        until(lambda: "rxtx" in self.run("-L", "adminStatus=rxtx", status=None))

    def run(self, verb, *args, status=0):
        return run(*self.inside, "lldptool", verb, "-i", self.port, *args, env=self.env,
                   status=status).stdout

    def set(self, tlv, settings):
        self.run("-T", "-V", tlv, *settings.split())

    def dcb(self, what):
        return json.loads(run(*self.inside, "dcb", "-j", "-N", what, "show", "dev", self.port).stdout)

    def close(self):
        self.process.kill()
        self.process.wait()
        sh(f"ip -n lldpad link set {self.port} netns {os.getpid()}; ip netns del lldpad")


@pytest.fixture
def lldpad(folder, cleanup):
    def make(port):
        made = Lldpad(port, folder)
        cleanup.callback(made.close)
        return made
    return make
