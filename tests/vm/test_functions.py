"""SR-IOV functions, and what a job in a pod is told."""
import pathlib
import signal

import pytest

import frames as f
from harness import assert_recording_reproduces, becomes, sanitized, sh, status_of, stays, until
from host import give_address, job_variables, mtu_of, tos

STATIC = "profile = roce  willing = false"
IN_POD = ("ip", "netns", "exec", "pod")


def offer(priority):
    return [f.pfc(priority), f.app((f.UDP, 4791, priority))]


def gid(device, variables, folder="gids"):
    return pathlib.Path("/sys/class/infiniband", device, "ports/1", folder,
                        variables["NCCL_IB_GID_INDEX"]).read_text().strip()


@pytest.fixture
def pod(cleanup):
    sh("ip netns add pod")
    cleanup.callback(sh, "ip netns del pod")


def test_a_nic_without_dcb_that_is_named_gets_its_mtu_and_marks(bench, rxe):
    card, _, host = bench("nodcb", "willing = false  mtu = 4200  roce {}")
    rxe("rxe0", "nic0")
    becomes(lambda: (tos("rxe0"), card.number("mtu")), (106, 4200))
    give_address()
    host.ctl("wait")
    assert job_variables(host)["NCCL_IB_HCA"] == "=rxe0:1"


def test_a_named_function_follows_its_port_and_is_no_loss_in_a_pod(nic, rdma, switch_on, daemon, pod, folder):
    nic("mlx5")
    switch = switch_on("sw0")
    sh("simnic functions nic0 2; ip link set nic0v0 up")
    rdma("plain")
    rdma("plain", "nic0v0", "vf0")
    switch.offer(*offer(4))
    host = daemon("""port "nic*" { profile = roce  mtu = 9000  functions = true }
                     port "nic0v0" { mtu = 4200  roce {} }""")
    becomes(lambda: (tos("vf0"), mtu_of("nic0v0"), mtu_of("nic0v1")), (138, 4200, 9000))
    host.ctl("wait")
    assert host.names() == ["nic0", "nic0v0"] and host.ports()["nic0v0"]["function_of"] == "nic0"
    host.restart(signal.SIGUSR2)
    stays(lambda: [port["nic"]["writes"] for port in host.ports().values()], [0, 0], 2)
    switch.offer(*offer(3))
    becomes(lambda: tos("vf0"), 106)
    # The function's link follows its port's bounce up to a second later.
    stays(lambda: tos("vf0"), 106, 2)
    host.ctl("wait")
    # Not before the restart. While its port is first set up, a function may be told of the default
    # priority. A replay then writes that ToS at once, and the daemon only if the write's turn comes.
    assert_recording_reproduces(host, folder, "nic0v0")
    sh("ip link set nic0v0 netns pod")
    becomes(host.names, ["nic0"])
    host.ctl("wait")
    assert host.ask(command="check")["findings"] == [] and host.findings() == []


def test_the_first_set_up_of_a_function_on_a_port_at_rest_is_reproduced(bench, rdma, folder):
    _, _, host = bench("mlx5", "profile = roce  mtu = 9000", offer(4))
    host.reload('port "nic0" { profile = roce  mtu = 9000 }  port "nic0v0" { mtu = 4200  roce {} }')
    rdma("plain")
    sh("simnic functions nic0 1; ip link set nic0v0 up")
    rdma("plain", "nic0v0", "vf0")
    becomes(lambda: (tos("vf0"), mtu_of("nic0v0")), (138, 4200))
    host.ctl("wait")
    assert_recording_reproduces(host, folder, "nic0v0")


def test_all_functions_get_the_ports_mtu_and_marks_later_ones_too(bench, rdma, pod):
    _, switch, host = bench("mlx5", "profile = roce  mtu = 4200  functions = true", offer(3))
    rdma("plain")
    for count in (1, 3):
        sh(f"simnic functions nic0 {count}")
        becomes(lambda: [mtu_of(f"nic0v{n}") for n in range(count)], [4200] * count)
    devices = [rdma("ofed", f"nic0v{n}", f"vf{n}") for n in range(3)]
    becomes(lambda: [tos(device.name) for device in devices], [106] * 3)
    assert [device.hw()["traffic_class"] for device in devices] == [-1] * 3 and host.findings() == []
    sh("ip link set nic0v2 netns pod; ip -n pod link set nic0v2 up"
       "; ip -n pod addr add 192.0.2.9/24 dev nic0v2")
    becomes(lambda: host.ctl("show").stdout.splitlines()[2],
            "  functions: nic0v0, nic0v1; 1 in pods or guests")
    assert "nic0v1 " in host.ctl("show", "nic0").stdout
    becomes(lambda: job_variables(host, prefix=IN_POD)["NCCL_IB_HCA"], "=vf2:1")
    devices[0].set("tc/1/traffic_class", 106)
    switch.offer(*offer(4))
    becomes(lambda: [tos(device.name) for device in devices], [138] * 3)
    becomes(lambda: [device.hw()["traffic_class"] for device in devices], [138, -1, -1])
    host.reload('port "nic0" { profile = roce  functions = true  roce { force-tos = true } }')
    becomes(lambda: [device.hw()["traffic_class"] for device in devices], [138] * 3)
    assert host.port()["nic"]["failures"] == 0


def test_under_hold_a_new_mtu_of_the_functions_waits_for_apply(bench):
    _, _, host = bench("mlx5", "profile = roce  mtu = 4200", offer(3))
    sh("simnic functions nic0 2; ip link set nic0v0 up")
    until(lambda: len(host.port().get("functions", {}).get("here", ())) == 2 and mtu_of("nic0") == 4200)
    host.config.write_text('port "nic0" { profile = roce  mtu = 4200  functions = true  disruptive = hold }')
    assert "MTU 4200 for the running SR-IOV functions" in host.ctl("reload", "--dry-run").stdout
    host.ctl("reload")
    becomes(lambda: (mtu_of("nic0v0"), mtu_of("nic0v1"), host.findings()), (1500, 1500, ["change-pending"]))
    host.ctl("apply", "nic0")
    becomes(lambda: (mtu_of("nic0v0"), mtu_of("nic0v1")), (4200, 4200))


@pytest.mark.slow
def test_a_thousand_functions_cost_less_than_a_mebibyte_and_are_no_ports(bench):
    def resident():
        return sum(int(status_of(pid)["RssAnon"][0]) for pid in (host.process.pid, host.nic_process))

    _, _, host = bench("mlx5", "profile = roce  mtu = 4200  functions = true", offer(3))
    before = resident()
    sh("simnic functions nic0 1000")
    becomes(lambda: sh("cat /sys/class/net/nic0v*/mtu | sort -u"), "4200\n", timeout=120)
    becomes(lambda: host.ask(command="check")["ports"][0]["settled"], True, timeout=60)
    assert sanitized() or resident() - before < 1024
    assert host.names() == ["nic0"] and len(host.port()["functions"]["here"]) == 1000


def test_a_pod_gets_its_own_gid(bench, rxe, pod):
    _, _, host = bench("mlx5", STATIC)
    rxe("rxe0", "nic0")
    sh("modprobe macvlan; ip addr add 192.0.2.1/24 dev nic0"
       "; ip link add link nic0 name net1 netns pod type macvlan mode bridge; ip -n pod link set net1 up")
    host.ctl("wait")
    assert "NCCL_IB_GID_INDEX" in job_variables(host)
    assert "NCCL_IB_GID_INDEX" not in job_variables(host, prefix=IN_POD)
    sh("ip -n pod addr add 203.0.113.5/24 dev net1")
    until(lambda: "NCCL_IB_GID_INDEX" in job_variables(host, prefix=IN_POD))
    assert gid("rxe0", job_variables(host, prefix=IN_POD), "gid_attrs/ndevs") == "net1"
    assert gid("rxe0", job_variables(host), "gid_attrs/ndevs") == "nic0"
    assert not [name for name in job_variables(host, "--no-gid-index") if "GID" in name]


def test_a_link_local_gid_is_the_last_choice(bench, rxe):
    _, _, host = bench("mlx5", STATIC + "  ignore = {no-address}")
    rxe("rxe0", "nic0")
    sh("ip addr add 169.254.7.7/16 dev nic0 scope link")
    host.ctl("wait")
    assert gid("rxe0", job_variables(host)).endswith("a9fe:0707")
    sh("ip addr add 2001:db8::1/64 dev nic0 nodad")
    becomes(lambda: gid("rxe0", job_variables(host))[:9], "2001:0db8")


@pytest.mark.slow
def test_whatever_the_jobs_are_not_given_is_named(nic, rdma, daemon):
    for i in range(4):
        nic("mlx5", f"nic{i}", f"sw{i}")
    for i in (0, 2, 3):
        rdma("plain", f"nic{i}", f"roce{i}")
    give_address()
    policy = 'port "nic0 nic1" { %s }  port "nic2" { observe = true }' % STATIC
    host = daemon(policy)
    assert "nic1:rdma-missing" in host.ctl("export", "nccl", status=1).stderr
    host.reload(policy + 'port "nic1 nic2" { ignore = {rdma-missing, roce-lossy, tos-lossy, no-address} }')
    host.ctl("wait")
    exported = host.ctl("export", "nccl")
    assert "NCCL_IB_HCA==roce0:1\n" in exported.stdout
    assert all(f"{name} is left out" in exported.stderr for name in ("nic1", "nic2", "roce3"))
    assert "left out" not in host.ctl("export", "nccl", "nic0").stderr
