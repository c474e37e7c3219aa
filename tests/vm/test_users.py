"""Who counts as a user of a port, and how dcbxd tells of them."""
import json
import os
import pathlib
import re
import shutil
import socket
import threading
import time

import pytest

import frames as f
import jobs
import systemd
from harness import BUILD, DCBCTL, DCBXD, becomes, run, sh, stays, until
from jobs import Context, add_device, assert_waits_for, users_of
from pod import Pod

POLICY = 'port "nic0" {}'
HIDDEN = {"kind": "process", "name": None, "pid": None}


def myself():
    return {"kind": "process", "name": pathlib.Path("/proc/self/comm").read_text()[:-1], "pid": os.getpid()}


def users(host, port="nic0"):
    return users_of(host.ports()[port])


def unknown(name):
    return {"kind": "unknown", "name": name, "pid": None}


def assert_holds_a_change(card, switch, host, words):
    flaps = card.flaps()
    switch.offer(f.pfc(4))
    until(lambda: host.ports()[card.name]["pfc"]["peer"]["priorities"] == [4])
    stays(lambda: (card.pfc(), card.flaps()), ([3], flaps), 1)
    assert_waits_for(host, card, words)


@pytest.fixture
def port(bench):
    return bench("mlx5", offer=[f.pfc(3)])


def test_each_process_counts_once_whichever_of_its_threads_opens_which_device(port, cleanup):
    card, switch, host = port
    sh("ip link add above up link nic0 type macvlan")
    contexts = [Context(cleanup, add_device(cleanup, f"rxe{n}", name))
                for n, name in enumerate(("nic0", "above"))]
    Context(cleanup, add_device(cleanup, "other", "sw0")).open()
    assert (users(host), host.port()["use"]["in_use"]) == ([], False)
    done = threading.Event()
    thread = threading.Thread(target=lambda: (contexts[1].open(), done.wait()))
    thread.start()
    cleanup.callback(done.set)
    becomes(lambda: users(host), [myself()])
    contexts[0].open().open()
    assert_holds_a_change(card, switch, host, f"(pid {os.getpid()})")
    assert users(host) == [myself()]


def test_a_kernel_connection_counts_and_a_listener_or_an_idle_module_does_not(port, cleanup):
    card, switch, host = port
    cable = jobs.Cable(cleanup, card)
    storage = jobs.Storage(cleanup, cable.near)
    # It keeps a protection domain on every device.
    run("modprobe", "ib_srp")
    cleanup.callback(run, "rmmod", "ib_srp")
    assert "nvmet_rdma" in sh(f"rdma resource show cm_id link {cable.device}")
    switch.offer(f.pfc(5))
    becomes(card.pfc, [5], 10)
    switch.offer(f.pfc(3))
    becomes(lambda: (card.pfc(), card.carrier(), host.state()), ([3], 1, "agreed"))
    storage.connect(cable.far)
    assert_holds_a_change(card, switch, host, "module nvmet_rdma")
    assert users(host) == [{"kind": "kernel", "name": "nvmet_rdma", "pid": None}]
    storage.disconnect()
    becomes(lambda: users(host), [])


@pytest.fixture
def calls(cleanup):
    """How often the kernel has run each of some functions, by its own tracer."""
    def watch(*functions):
        sh(f"mount -t tracefs none {tracing}")
        cleanup.callback(run, "umount", tracing)
        cleanup.callback(sh, f"cd {tracing}; echo 0 >events/enable; echo >kprobe_events")
        (tracing / "kprobe_events").write_text("".join(f"p:{name} {name}\n" for name in functions))
        (tracing / "events/kprobes/enable").write_text("1")
        return lambda: [*map(int, (tracing / "kprobe_profile").read_text().split()[1::3])]
    tracing = pathlib.Path("/sys/kernel/tracing")
    return watch


def test_no_queue_pair_is_ever_listed(port, cleanup, calls):
    card, switch, host = port
    cable = jobs.Cable(cleanup, card)
    jobs.Storage(cleanup, cable.far).connect(cable.near)
    job = jobs.Job(cable)
    counts = calls("nldev_res_get_qp_dumpit", "nldev_res_get_qp_doit", "nldev_res_get_ctx_dumpit")
    assert_holds_a_change(card, switch, host, "module nvme_rdma")
    assert job.user in users(host)
    host.ctl("apply", "nic0")
    becomes(card.pfc, [4])
    assert [count > 0 for count in counts()] == [False, False, True]
    sh("rdma resource show qp")
    assert counts()[0] > 0


@pytest.mark.slow
def test_a_module_is_named_among_more_cm_ids_than_are_ever_listed(port, cleanup, calls):
    card, switch, host = port
    cable = jobs.Cable(cleanup, card)
    jobs.Storage(cleanup, cable.far).connect(cable.near)
    # librdmacm keeps the device open for good, so a child makes them.
    jobs.spawn(cleanup, "python3", "-c", f"""if True:
        import ctypes, signal, socket, struct
        cm = ctypes.CDLL("librdmacm.so.1")
        cm.rdma_create_event_channel.restype = ctypes.c_void_p
        channel, made = ctypes.c_void_p(cm.rdma_create_event_channel()), ctypes.c_void_p()
        address = struct.pack("=HH4s8x", socket.AF_INET, 0, socket.inet_aton("{cable.near}"))
        for _ in range(5000):
            cm.rdma_create_id(channel, ctypes.byref(made), None, 0x106)
            cm.rdma_bind_addr(made, address)
        signal.pause()""")
    until(lambda: json.loads(sh(f"rdma -j resource show {cable.device}"))[0]["cm_id"] > 5000, timeout=90)
    counts = calls("nldev_res_get_cm_id_dumpit")
    assert_holds_a_change(card, switch, host, "module nvme_rdma")
    assert counts() == [0]


def test_a_process_that_names_itself_with_markup_stays_text(port, cleanup):
    card, switch, host = port
    name = pathlib.Path("/proc/self/comm")
    cleanup.callback(name.write_text, myself()["name"])
    name.write_bytes(b'a"\\\n\x1b[2J\xff%n} 1')
    Context(cleanup, add_device(cleanup, "rxe0", "nic0")).open()
    assert_holds_a_change(card, switch, host, f"}} 1 (pid {os.getpid()})")
    until(lambda: "change-pending" in host.log)
    metrics = host.ask(command="metrics")["text"]
    for text in (host.ctl("show", "nic0").stdout, host.ctl("check", status=None).stdout, metrics, host.log,
                 users(host)[0]["name"], host.ctl("history").stdout, host.ctl("apply", "nic0").stdout):
        assert re.fullmatch(r"[ -~\n]*", text), text
        assert re.search(r'a\\?".*\[2J.*%n} 1', text), text
    assert re.search(r'^dcbxd_port_user_info{(\w+="([^"\\\n]|\\["\\n])*",?)+} 1$', metrics, re.M), metrics


def test_a_functions_user_holds_the_port_and_an_unused_function_does_not(port, rdma, cleanup):
    card, switch, host = port
    sh("simnic functions nic0 3")
    rdma("mlx5", "nic0v0")
    context = Context(cleanup, add_device(cleanup, "rxe0", "nic0v1"))
    assert users(host) == []
    context.open()
    assert_holds_a_change(card, switch, host, f"(pid {os.getpid()})")


@pytest.mark.parametrize("driver, expected", [("vfio-pci", [unknown("function 1 in a guest")]), ("iavf", [])])
def test_a_function_in_a_guest_counts_as_a_user(port, cleanup, driver, expected):
    """The VM has no IOMMU, so a folder with the link that binding would make stands in for the function's."""
    card, switch, host = port
    sh("simnic functions nic0 2")
    function = card.path("device/virtfn1").resolve()
    sh(f"mount -t tmpfs none {function}; ln -s ../../../bus/pci/drivers/{driver} {function}/driver")
    cleanup.callback(run, "umount", function)
    becomes(lambda: users(host), expected)
    if expected:
        assert_holds_a_change(card, switch, host, "function 1 in a guest")
    else:
        switch.offer(f.pfc(4))
        becomes(card.pfc, [4], 10)


def test_an_rdma_device_that_another_namespace_owns_counts_as_a_user(nic, rdma, daemon, cleanup):
    """No device of the VM's can be moved, so the port and the daemon move away from them."""
    nic("mlx5")
    sh("simnic functions nic0 2")
    rdma("mlx5", "nic0v1")
    sh("rdma system set netns exclusive; ip netns add away")
    cleanup.callback(until, lambda: run(*"rdma system set netns shared".split(), status=None).returncode == 0)
    cleanup.callback(sh, f"ip -n away link set nic0 netns {os.getpid()}; ip netns del away")
    sh("ip link set nic0 netns away")
    host = daemon(POLICY, prefix=["ip", "netns", "exec", "away"])
    becomes(lambda: users(host), [unknown("function 1 in another namespace")])


@pytest.mark.parametrize("under", ["bond0", "nic0"])
def test_a_user_of_a_bonds_one_device_holds_every_member(nic, switch_on, daemon, cleanup, under):
    cards = [nic("mlx5", f"nic{n}", f"sw{n}") for n in range(2)]
    sh("modprobe bonding max_bonds=0; ip link add bond0 up type bond mode active-backup miimon 100"
       "; for i in 0 1; do ip link set nic$i down; ip link set nic$i master bond0; done")
    cleanup.callback(sh, "ip link del bond0")
    host = daemon('port "bond0" {}')
    Context(cleanup, add_device(cleanup, "rxe0", under)).open()
    becomes(lambda: [users(host, card.name) for card in cards], [[myself()]] * 2)


class Load:
    """Plain frames from the switch's side, at about that many bits a second."""

    def __init__(self, cleanup, card, rate):
        self.frame = f.octets(card.path("address").read_text().strip()) + f.octets(f.SWITCH) + b"\x88\xb5"
        self.socket = cleanup.enter_context(socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0))
        self.socket.bind((card.far, 0))
        self.rate, self.ended = rate, threading.Event()
        self.thread = threading.Thread(target=self.send)
        self.thread.start()
        cleanup.callback(self.end)

    def send(self):
        while not self.ended.wait(0.1):
            for _ in range(self.rate // 10 // 8 // 1250):
                self.socket.send(self.frame.ljust(1250))

    def end(self):
        self.ended.set()
        self.thread.join()


def test_background_traffic_is_no_use_and_heavy_traffic_is(port, cleanup):
    card, switch, host = port
    load = Load(cleanup, card, 400_000)
    time.sleep(3)
    switch.offer(f.pfc(5))
    becomes(card.pfc, [5], 10)
    switch.offer(f.pfc(3))
    becomes(lambda: (card.pfc(), card.carrier(), host.state()), ([3], 1, "agreed"))
    load.rate = 5_000_000
    time.sleep(3)
    assert_holds_a_change(card, switch, host, "traffic")
    assert host.port()["use"].items() >= {"in_use": True, "traffic": True, "users": []}.items()
    load.rate = 400_000
    stays(card.pfc, [3], jobs.IDLE - 5)
    becomes(card.pfc, [4], jobs.CATCH_UP - jobs.IDLE + 5)


def test_traffic_that_only_the_physical_port_counts_is_use(port):
    """A function's traffic never shows in the statistics of the port's own interface."""
    card, switch, host = port
    sh("simnic functions nic0 1")
    assert not host.port()["use"]["in_use"]
    card.set(mac_rate=1_000_000)
    becomes(lambda: host.port()["use"]["traffic"], True)
    assert_holds_a_change(card, switch, host, "traffic")


@pytest.mark.parametrize("model, counter", [("bnxt", "rx_bytes"), ("irdma", "ip4OutOctets")])
def test_traffic_that_only_the_rdma_device_counts_is_use(port, rdma, model, counter):
    card, switch, host = port
    device = rdma(model)
    assert not host.port()["use"]["in_use"]
    device.set("sim/count", f"{counter} {10 ** 9}")
    assert_holds_a_change(card, switch, host, "")
    assert host.port()["use"]["in_use"]


@pytest.mark.slow
def test_the_pod_counts_a_process_that_it_cannot_name(nic, switch_on, folder, cleanup):
    def shown():
        return json.loads(pod.execute("/usr/sbin/dcbctl", "show", "-j", "nic0").stdout)["ports"][0]

    card, switch = nic("mlx5"), switch_on("sw0")
    context = Context(cleanup, add_device(cleanup, "rxe0", "nic0"))
    switch.offer(f.pfc(3))
    pod = Pod(folder)
    pod.set_policy(POLICY)
    cleanup.callback(sh, "rm -rf /run/dcbxd /var/lib/dcbxd")
    cleanup.callback(lambda: print(pod.log))
    cleanup.callback(pod.stop)
    pod.start()
    becomes(lambda: (card.pfc(), card.carrier()), ([3], 1))
    context.open()
    switch.offer(f.pfc(4))
    stays(card.pfc, [3], 2)
    becomes(lambda: (shown()["state"], users_of(shown())), ("pending", [HIDDEN]))


@pytest.mark.slow
def test_the_service_names_a_user_from_inside_its_sandbox(nic, switch_on, cleanup):
    def shown():
        return json.loads(run(DCBCTL, "show", "-j", "nic0").stdout)["ports"][0]

    card, switch = nic("mlx5"), switch_on("sw0")
    cable = jobs.Cable(cleanup, card)
    switch.offer(f.pfc(3))
    beside = systemd.start(cleanup)
    shutil.copy(BUILD / "conf/systemd/dcbxd.service", systemd.UNITS)
    (systemd.UNITS / "dcbxd.service.d/program.conf").write_text(
        f"[Service]\nExecStart=\nExecStart={shutil.copy(DCBXD, '/usr/local/bin')} nic0\n")
    beside("sh", "-c", "systemctl daemon-reload; systemctl start dcbxd")
    becomes(lambda: (card.pfc(), card.carrier()), ([3], 1))
    # The job is in systemd's pid namespace, and is another user's, as it would be on a host.
    sh("chmod a+rw /dev/infiniband/*")
    beside("sh", "-c", f"setpriv --reuid nobody rping -s -a {cable.near} >/dev/null 2>&1 & echo $! >/run/job")
    pid = int(pathlib.Path("/run/job").read_text())
    cleanup.callback(beside, "sh", "-c", f"kill {pid}")
    becomes(lambda: users_of(shown()), [{"kind": "process", "name": "rping", "pid": pid}])
    switch.offer(f.pfc(4))
    stays(card.pfc, [3], 2)
    becomes(lambda: shown()["state"], "pending")
