"""Real RDMA jobs across the VM's cables, on soft RoCE, judged from outside the product."""
import contextlib
import ctypes
import os
import pathlib
import re
import socket
import struct
import subprocess
import tempfile
import time

import frames as f
import host as roce_host
from harness import ETH_P_ALL, POLL_SECONDS, ROOT, becomes, run, sh, until

README_POLICY = re.search(r'^port "rail\*".*', (ROOT / "README.md").read_text(), re.M)[0]
# 0.1.0 had no roles.
OLDER_POLICY = README_POLICY.replace("role = compute", "")
DRIVERS = ("mlx5", "ice", "bnxt")
RDMA_CM = pathlib.Path("/sys/kernel/config/rdma_cm")
ROCE_PORT = struct.pack("!H", 4791)
# A job that waits this long for each answer leaves the emulated processor to the daemon.
DELAY_MS = 100
# A port is idle after 30 s without a sign. The rest is for noticing that, and for the writes.
IDLE, CATCH_UP = 30, 45


def add_device(cleanup, name, netdev):
    sh(f"""[ -e /sys/module/rdma_rxe -a -e /sys/module/rdma_ucm ] ||
            modprobe -a crc32_generic rdma_rxe rdma_ucm
        [ -e {RDMA_CM} ] || mount -t configfs none /sys/kernel/config
        rdma link add {name} type rxe netdev {netdev}""")
    cleanup.callback(run, "rdma", "link", "del", name, status=None)
    return name


def tos(device):
    """0.1.0 keeps the device's folder open."""
    with contextlib.suppress(OSError):
        return int((RDMA_CM / device / "ports/1/default_roce_tos").read_text())
    return roce_host.tos(device)


def set_tos(device, value):
    folder = RDMA_CM / device
    folder.mkdir()
    (folder / "ports/1/default_roce_tos").write_text(str(value))
    folder.rmdir()


def batch(*lines):
    run("ip", "-batch", "-", input="\n".join(lines) + "\n")


class Cable:
    """Soft RoCE at both ends of a card's cable.

    It works only in the first network namespace, so a rule keeps the kernel from delivering the
    packets locally. They need no static route, which would hold every write on ice.
    """

    def __init__(self, cleanup, card, number=0):
        self.cleanup, self.card = cleanup, card
        self.near, self.far = f"10.0.{number}.1", f"10.0.{number}.2"
        rule = f"pref 0 to 10.0.{number}.0/24 iif lo lookup main"
        for name in (card.name, card.far):
            pathlib.Path(f"/proc/sys/net/ipv4/conf/{name}/accept_local").write_text("1")
        # Of two rules with one preference the older comes first, so the usual one is made anew.
        batch(f"address add {self.near}/24 dev {card.name}",
              f"address add {self.far}/24 dev {card.far}",
              f"rule add {rule}", "rule del pref 0 lookup local", "rule add pref 0 lookup local")
        cleanup.callback(batch, f"rule del {rule}")
        self.device = add_device(cleanup, f"rxe_{card.name}", card.name)
        self.far_device = add_device(cleanup, f"rxe_{card.far}", card.far)


def spawn(cleanup, *command, **options):
    process = cleanup.enter_context(subprocess.Popen(command, **options))
    cleanup.callback(process.kill)
    return process


class Job:
    """rping, which takes its mark from rdma_cm when it connects and keeps it, as real jobs do."""

    def __init__(self, cable):
        self.cable, self.card, cleanup = cable, cable.card, cable.cleanup
        self.flaps, self.dscps = self.card.flaps(), set()
        run("tc", "qdisc", "replace", "dev", self.card.far, "root", "netem", "delay", f"{DELAY_MS}ms")
        self.tap = cleanup.enter_context(socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, 0))
        self.tap.bind((self.card.far, ETH_P_ALL))
        self.output = cleanup.enter_context(tempfile.NamedTemporaryFile())
        self.server = spawn(cleanup, "rping", "-s", "-a", cable.far, stderr=subprocess.DEVNULL)
        until(lambda: "LISTEN" in run("rdma", "resource", "show", "cm_id", "link", cable.far_device).stdout)
        self.start("stdbuf", "-oL", "rping", "-c", "-v", "-I", cable.near, "-a", cable.far)
        until(self.progress)

    def start(self, *command):
        self.client = spawn(self.cable.cleanup, *command, stdout=self.output, stderr=subprocess.DEVNULL)
        self.user = {"kind": "process", "name": "rping", "pid": self.client.pid}

    def progress(self):
        """It prints a line for each round trip whose data has come back."""
        assert self.client.poll() is None, f"the job on {self.card.name} has died"
        return os.fstat(self.output.fileno()).st_size

    def marks(self):
        """The DSCP of every RoCE packet that has reached the switch so far."""
        with contextlib.suppress(BlockingIOError):
            while True:
                packet, (_, protocol, direction, *_) = self.tap.recvfrom(24, socket.MSG_DONTWAIT)
                if protocol == 0x800 and direction == socket.PACKET_HOST and packet[22:] == ROCE_PORT:
                    self.dscps.add(packet[1] >> 2)
        return self.dscps

    def harm(self):
        """Each way in which the job is hurt now, by what the firmware was told."""
        hw = self.card.hw()
        if self.card.flaps() != self.flaps:
            yield "the link was interrupted"
        for dscp in self.marks():
            priority = hw["dscp"][dscp] if hw["trust_dscp"] or self.card.driver == "bnxt" else 0
            if not is_lossless(self.card, hw, priority):
                yield f"its DSCP {dscp} is on the lossy priority {priority}"

    def end(self):
        for process in (self.client, self.server):
            process.kill()
            process.wait()


def is_lossless(card, hw, priority):
    place = {"mlx5": hw["prio_buffer"], "bnxt": hw["prio_tc"]}.get(card.driver)
    return hw["pfc"] >> priority & 1 and (not place or hw["lossless"][place[priority]])


def assert_unhurt(running, seconds):
    """Watches the jobs for that long, and until each has made progress."""
    def look():
        harm = {job.card.name: found for job in running if (found := [*job.harm()])}
        assert not harm, harm
        return all(job.progress() > then and job.marks() for job, then in zip(running, before))

    before, deadline = [job.progress() for job in running], time.monotonic() + seconds
    while time.monotonic() < deadline:
        look()
        time.sleep(3 * POLL_SECONDS)
    until(look)


class Rail(Cable):
    def __init__(self, cleanup, card, switch, number=0):
        super().__init__(cleanup, card, number)
        self.switch = switch
        self.offer(3)

    def offer(self, priority):
        self.switch.offer(*f.roce_offer(priority), f.frame_size(9216))

    def runs(self, priority):
        """Whether the hardware has RoCE on that priority, and a new job would be marked for it."""
        dscp = priority * 8 + 2
        return (self.card.pfc() == [priority] and self.card.hw()["dscp"][dscp] == priority and
                self.card.carrier() and tos(self.device) == dscp * 4 + 2)


def rails(realnic, switch_on, cleanup, drivers=DRIVERS):
    """A rail for each driver, whose switch offers RoCE on priority 3."""
    cards = [realnic(driver, f"rail{n}", f"sw{n}") for n, driver in enumerate(drivers)]
    return [Rail(cleanup, card, switch_on(card.far, interval=1), n) for n, card in enumerate(cards)]


def settle(host, cabled, priority):
    until(lambda: all(rail.runs(priority) for rail in cabled), timeout=60)
    until(lambda: all(port["state"] == "agreed" and port["settled"] for port in host.ports().values()))


def start_on_each(host, cabled):
    """On Linux 6.12, soft RoCE connects no more once ice has closed its port, so it is made anew there."""
    settle(host, cabled, 3)
    for rail in cabled:
        if rail.card.driver == "ice":
            run("rdma", "link", "del", rail.device)
            add_device(rail.cleanup, rail.device, rail.card.name)
    settle(host, cabled, 3)
    return [Job(rail) for rail in cabled]


def users_of(port):
    use = port["use"]
    assert use["user_count"] == len(use["users"])
    return [{key: user[key] for key in ("kind", "name", "pid")} for user in use["users"]]


def assert_waits_for(host, card, words):
    """The port holds a change, and says for whom."""
    def look():
        port = host.ports()[card.name]
        return port["state"], [words in found["evidence"] for found in port["findings"]
                               if found["id"] == "change-pending"]
    becomes(look, ("pending", [True]))


class Context:
    """Opens an RDMA device in the test's own process, as a job does that is still computing."""

    def __init__(self, cleanup, name):
        self.verbs = ctypes.CDLL("libibverbs.so.1")
        self.verbs.ibv_get_device_list.restype = ctypes.POINTER(ctypes.c_void_p)
        self.verbs.ibv_get_device_name.restype = ctypes.c_char_p
        self.verbs.ibv_open_device.restype = ctypes.c_void_p
        count = ctypes.c_int()
        listed = self.verbs.ibv_get_device_list(ctypes.byref(count))
        cleanup.callback(self.verbs.ibv_free_device_list, listed)
        self.device, = (device for device in map(ctypes.c_void_p, listed[:count.value])
                        if self.verbs.ibv_get_device_name(device) == name.encode())
        self.handles = []
        cleanup.callback(self.close)

    def open(self):
        self.handles.append(ctypes.c_void_p(self.verbs.ibv_open_device(self.device)))
        assert self.handles[-1]
        return self

    def close(self):
        while self.handles:
            self.verbs.ibv_close_device(self.handles.pop())


class Storage:
    """An NVMe-oF target that listens at one address, and a host that can connect to it."""
    ROOT = pathlib.Path("/sys/kernel/config/nvmet")

    def __init__(self, cleanup, address):
        run("modprobe", "-a", "nvmet-rdma", "nvme-rdma")
        self.address, subsystem, port = address, self.ROOT / "subsystems/disk", self.ROOT / "ports/1"
        for folder in (subsystem, port):
            folder.mkdir()
            cleanup.callback(folder.rmdir)
        (subsystem / "attr_allow_any_host").write_text("1")
        for key, value in {"adrfam": "ipv4", "trtype": "rdma", "traddr": address, "trsvcid": "4420"}.items():
            (port / f"addr_{key}").write_text(value)
        (port / "subsystems/disk").symlink_to(subsystem)
        cleanup.callback((port / "subsystems/disk").unlink)
        cleanup.callback(self.disconnect)

    def connect(self, source):
        with open("/dev/nvme-fabrics", "wb", buffering=0) as fabrics:
            fabrics.write(f"transport=rdma,traddr={self.address},host_traddr={source},nqn=disk".encode())

    def disconnect(self):
        for controller in pathlib.Path("/sys/class/nvme").iterdir():
            (controller / "delete_controller").write_text("1")
