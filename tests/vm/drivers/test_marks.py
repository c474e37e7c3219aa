"""The marks and the receive buffers, judged by the kernel's rdma_cm and by what the firmware was told."""
import ctypes
import multiprocessing
import socket
import struct

import pytest

import frames as f
import jobs
from harness import DCBCTL, becomes, run, sh, until
from host import brief, job_variables, labels, rdma_cm

OBSERVE = 'port "nic0" { observe = true }'
# Of path_rec in librdmacm's struct rdma_cm_id, and of traffic_class and sl in what that points to.
PATH_RECORD, TRAFFIC_CLASS, SERVICE_LEVEL = 328, 45, 56


def resolved_marks(subnet):
    """The ToS and the service level that the kernel gives a new connection from that subnet's address."""
    library, connection = ctypes.CDLL("librdmacm.so.1"), ctypes.c_void_p()
    near, far = (struct.pack("=HH4s8x", socket.AF_INET, 0, bytes([10, 0, subnet, n])) for n in (1, 2))
    assert library.rdma_create_id(None, ctypes.byref(connection), None, 0x106) == 0
    try:
        assert library.rdma_resolve_addr(connection, near, far, 5000) == 0
        assert library.rdma_resolve_route(connection, 5000) == 0
        record = ctypes.string_at(ctypes.c_void_p.from_address(connection.value + PATH_RECORD).value, 64)
        return record[TRAFFIC_CLASS], record[SERVICE_LEVEL]
    finally:
        library.rdma_destroy_id(connection)


def is_lossless(card, subnet):
    """Subnet 0 is untagged. mlx5 sends the service level as the tag's priority."""
    # librdmacm keeps the device open for as long as its process lives, which blocks the device's removal.
    with multiprocessing.get_context("fork").Pool(1) as child:
        tos, level = child.apply(resolved_marks, [subnet])
    priority = card.priority_of(tos >> 2)
    return (priority if priority is not None else level if subnet else 0) in card.pfc()


def set_up(card, cleanup, priority, tos, maps, lower="nic0"):
    """`maps` has the egress map of each VLAN, or None for an untagged address."""
    sh(f"modprobe 8021q; ethtool -A nic0 rx off tx off; dcb pfc set dev nic0 prio-pfc {priority}:on")
    jobs.set_tos(jobs.add_device(cleanup, "rxe0", lower), tos)
    subnets = [0 if egress is None else n for n, egress in enumerate(maps, 1)]
    for n, egress in zip(subnets, maps):
        name = f"v{n}" if n else lower
        if n:
            jobs.batch(f"link add {name} link {lower} up type vlan id {n} egress-qos-map 7:7 {egress}")
        jobs.batch(f"address add 10.0.{n}.1/24 dev {name}",
                   f"neigh add 10.0.{n}.2 lladdr 02:00:00:00:00:02 dev {name}")
    until(card.carrier)
    return subnets


def errors(host):
    return {found["id"]: found for found in host.port()["findings"] if found["severity"] == "error"}


def type_command(host, line):
    run("sh", "-c", f'dcbctl() {{ {DCBCTL} -S {host.socket} "$@"; }}; {line}')


def assert_red_until_its_fix(host, card, subnets, error):
    becomes(lambda: list(errors(host))[:1], [error])
    assert not all(is_lossless(card, n) for n in subnets) and labels(host)["lossless"] == "false"
    type_command(host, errors(host)[error]["command"])
    becomes(lambda: brief(host, "--fail-on", "error"), "ok")
    assert all(is_lossless(card, n) for n in subnets) and labels(host)["lossless"] == "true"


@pytest.mark.parametrize("priority, tos, maps, error", [
    pytest.param(4, 0, [""], "vlan-map-lossy", id="no map"),
    pytest.param(3, 106, ["0:3"], "vlan-map-lossy", id="no entry for the ToS"),
    pytest.param(3, 0, ["0:3", "2:3"], "tos-lossy", id="two VLANs that need different ToS")])
def test_pcp_trust_is_red_until_the_printed_fix(nic, switch_on, daemon, cleanup, priority, tos, maps, error):
    card = nic("mlx5")
    subnets = set_up(card, cleanup, priority, tos, maps)
    switch_on("sw0", interval=1).offer(f.pfc(priority))
    assert_red_until_its_fix(daemon(OBSERVE), card, subnets, error)


def test_a_vlan_over_a_bond_is_followed_and_one_without_an_address_is_not(nic, switch_on, daemon, cleanup):
    card = nic("mlx5")
    sh("modprobe bonding max_bonds=0; ip link add b0 up type bond mode active-backup miimon 100"
       "; ip link set nic0 down; ip link set nic0 master b0")
    cleanup.callback(sh, "ip link del b0")
    subnets = set_up(card, cleanup, 3, 106, ["2:3"], "b0")
    sh("ip link add spare link b0 up type vlan id 9")
    switch_on("sw0", interval=1).offer(f.pfc(3))
    host = daemon(OBSERVE)
    becomes(lambda: brief(host, "--fail-on", "error"), "ok")
    assert is_lossless(card, 1)
    sh("ip link set v1 type vlan egress-qos-map 2:1")
    assert_red_until_its_fix(host, card, subnets, "vlan-map-lossy")


def test_dscp_trust_is_red_with_tos_0_and_in_roce_v1_mode(nic, rdma, switch_on, daemon, cleanup):
    card = nic("mlx5")
    sh("dcb app add dev nic0 dscp-prio 26:3")
    subnets = set_up(card, cleanup, 3, 0, [None])
    switch_on("sw0", interval=1).offer(f.pfc(3))
    host = daemon(OBSERVE)
    assert_red_until_its_fix(host, card, subnets, "tos-lossy")
    host.stop()
    run("rdma", "link", "del", "rxe0")
    jobs.set_tos(rdma("mlx5").name, 106)
    sh("cd /sys/kernel/config/rdma_cm; mkdir roce0; echo 'IB/RoCE v1' >roce0/ports/1/default_roce_mode"
       "; rmdir roce0")
    host.start()
    becomes(lambda: list(errors(host)), ["roce-v1"])
    type_command(host, errors(host)["roce-v1"]["command"])
    becomes(lambda: (errors(host), rdma_cm("roce0", "mode")), ({}, "RoCE v2"))


def test_untagged_roce_on_a_lossless_priority_0_is_healthy(nic, switch_on, daemon, cleanup):
    card = nic("mlx5")
    set_up(card, cleanup, 0, 0, [None])
    switch_on("sw0", interval=1).offer(f.pfc(0))
    host = daemon(OBSERVE)
    becomes(lambda: (host.findings(), labels(host)["lossless"]), (["ecn-unverified"], "true"))
    assert is_lossless(card, 0)


def test_the_gate_fails_exactly_when_no_one_mark_serves_all_rails(nic, rdma, switch_on, daemon):
    """The storage port has RoCE elsewhere on purpose, and the management port has no PFC."""
    def verdicts():
        gate = brief(host, "--fail-on", "error")
        return "ports-disagree" in gate, gate == "ok", host.ctl("export", "nccl", status=None).returncode

    switches = {}
    for n, name in enumerate(["rail0", "rail1", "stor0", "eno1"]):
        nic("mlx5", name, f"sw{n}")
        rdma("mlx5", name, f"roce{n}")
        sh(f"ip address add 10.0.{n}.1/24 dev {name}")
        switches[name] = switch_on(f"sw{n}", interval=1)
        switches[name].offer(*{"stor0": f.roce_offer(5), "eno1": []}.get(name, f.roce_offer(3)))
    host = daemon('port "rail*" { profile = roce  role = compute }  port "eno1" { dcbx = false }'
                  'port "stor0" { profile = roce  role = storage }')
    becomes(verdicts, (False, True, 0), timeout=60)
    switches["rail1"].offer(*f.roce_offer(4))
    becomes(verdicts, (True, False, 1), timeout=60)
    switches["rail1"].offer(f.pfc(3), f.app((f.DSCP, 28, 3)))
    until(lambda: host.ports()["rail1"]["roce"]["dscp"] == 28, timeout=60)
    becomes(verdicts, (True, False, 1))
    switches["rail0"].offer(f.pfc(3), f.app((f.DSCP, 26, 3), (f.DSCP, 28, 3)))
    becomes(verdicts, (False, True, 0), timeout=60)
    assert job_variables(host)["NCCL_IB_TC"] == "114"
    switches["rail1"].offer(f.pfc(3, 4), f.app((f.DSCP, 26, 4)))
    until(lambda: host.ports()["rail1"]["roce"]["priority"] == 4, timeout=60)
    becomes(verdicts, (False, True, 0), timeout=60)
    assert [job_variables(host)[name] for name in ("NCCL_IB_TC", "NCCL_IB_SL")] == ["106", "3"]


def test_the_kernels_mlx5_says_that_nobody_knows_whether_dcqcn_runs(bench, rdma):
    _, _, host = bench("mlx5", "profile = roce", f.roce_offer())
    sh("ip address add 10.0.0.1/24 dev nic0")
    device = rdma("mlx5")
    becomes(host.findings, ["ecn-unverified"])
    assert brief(host, "--fail-on", "error") == "ok"
    assert "ROCE_CC_PRIO_MASK_P2" in host.port()["findings"][0]["fix"]
    device.set("sim/count", "rp_cnp_handled 3")
    becomes(host.findings, [])


@pytest.mark.parametrize("emptied", [False, True], ids=["shared", "empty"])
def test_buffers_that_the_host_laid_out_badly_are_found_and_mended(nic, switch_on, daemon, emptied):
    def found():
        return {row["id"]: row for row in host.port()["findings"] if row["id"].startswith("buffer")}

    card = nic("mlx5")
    sh("dcb buffer set dev nic0 buffer-size 1:459392; dcb buffer set dev nic0 prio-buffer all:1"
       "; dcb buffer set dev nic0 buffer-size 0:0")
    switch_on("sw0", interval=1).offer(*f.roce_offer())
    policy = 'port "nic0" { profile = roce }\n'
    host = daemon(policy)
    becomes(lambda: (card.pfc(), [row["severity"] for row in found().values()]), ([3], ["warning"]))
    assert list(found()) == ["buffer-shared"] and card.hw()["prio_buffer"] == [1] * 8
    if emptied:
        sh("dcb buffer set dev nic0 prio-buffer all:0 3:1")
        becomes(lambda: list(found()), ["buffer-empty"])
        assert "buffer-empty" in errors(host) and card.hw()["buffer"][card.hw()["prio_buffer"][0]] == 0
    finding, = found().values()
    host.reload(policy + finding["policy"])
    becomes(lambda: (found(), host.port()["settled"], card.hw()["prio_buffer"]),
            ({}, True, [0, 0, 0, 1, 0, 0, 0, 0]))
    assert all(card.hw()["buffer"][:2]) and card.hw()["lossless"][:2] == [0, 1]
