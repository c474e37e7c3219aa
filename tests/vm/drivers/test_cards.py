"""Cards, drivers and hosts that differ from the usual one, as the drivers' source says that some do."""
import subprocess

import pytest

import frames as f
import jobs
from harness import DCBCTL, assert_recording_reproduces, becomes, run, sh, stays, until
from host import brief, give_address, job_variables, labels, mtu_of, tos


def finding(host, name, port="nic0"):
    return until(lambda: next((x for x in host.ports()[port]["findings"] if x["id"] == name), None))


@pytest.mark.slow
@pytest.mark.parametrize("offer", [(), f.roce_offer()], ids=["the profile", "an offer"])
def test_a_broadcom_card_that_keeps_a_queue_for_cnps_gets_two_classes(realnic, switch_on, daemon, offer):
    card = realnic("bnxt cnp")
    switch_on("sw0").offer(*offer)
    host = daemon('port "nic0" { profile = roce-training }')
    becomes(lambda: (card.pfc(), card.classes(), card.shares()
            [:2]), ([3], [0, 0, 0, 1, 0, 0, 0, 0], [20, 80]))
    becomes(lambda: (host.state(), {*host.findings()} - {"peer-without-dcbx"}),
            ("agreed" if offer else "local", set()))
    stays(card.writes, card.writes(), 3)


@pytest.mark.slow
def test_an_irdma_from_before_dscp_is_lossy_whatever_the_entries_say(realnic, rdma, switch_on, daemon):
    card = realnic("ice")
    card.set(kernel=515)
    rdma("irdma")
    give_address()
    switch_on("sw0").offer(*f.roce_offer())
    host = daemon('port "nic0" { profile = roce }')
    found = finding(host, "dscp-ignored")
    assert found["severity"] == "error" and "lossy priority 2" in found["evidence"]
    assert labels(host)["lossless"] == "false"
    card.set(kernel=518)
    host.ctl("wait")


def test_a_device_for_raw_ethernet_is_no_roce_device(realnic, rdma, switch_on, daemon):
    realnic("mlx5")
    rdma("raw")
    give_address()
    switch_on("sw0").offer(*f.roce_offer())
    host = daemon('port "nic0" { profile = roce }')
    assert "enable_roce" in finding(host, "rdma-missing")["fix"]
    assert host.port()["roce"]["rdma_device"] is None and "no-gid" not in host.findings()


@pytest.mark.slow
def test_firmware_lldp_is_no_fault_of_a_port_without_roce(realnic, daemon):
    realnic("bnxt lldp")
    host = daemon('port "nic0" { observe = true }')
    assert (host.state(), host.findings()) == ("firmware", [])
    host.reload('port "nic0" { profile = roce }')
    assert "runs LLDP" in finding(host, "firmware-agent")["evidence"]


@pytest.mark.slow
def test_a_broadcom_function_in_a_guest_gets_its_mtu_and_tos(realnic, rdma, switch_on, daemon):
    realnic("bnxt vf")
    rdma("bnxt")
    give_address()
    switch_on("sw0").offer(*f.roce_offer())
    host = daemon('port "nic*" { profile = roce  mtu = 4200 }')
    becomes(lambda: (mtu_of("nic0"), tos("roce0"), host.findings()), (4200, 106, ["pfc-unverified"]))


@pytest.mark.slow
def test_the_firmwares_option_is_that_of_the_socket_and_not_of_the_pci_function(realnic, daemon):
    realnic("mlx5 fw").set(port_number=0)
    assert "LLDP_NB_DCBX_P1=0" in finding(daemon('port "nic0" {}'), "firmware-agent")["evidence"]


@pytest.mark.slow
def test_a_rule_for_single_addresses_with_a_lossy_class_is_an_error(realnic, rdma, switch_on, daemon):
    realnic("mlx5")
    device = rdma("ofed")
    give_address()
    switch_on("sw0").offer(*f.roce_offer())
    device.set("tc/1/traffic_class", "dst_ip=10.9.0.7,tclass=104")
    host = daemon('port "nic0" { profile = roce }')
    host.ctl("wait")
    device.set("tc/1/traffic_class", "dst_ip=10.9.0.7,tclass=32")
    host.ctl("reload")
    found = finding(host, "tos-overridden")
    assert found["severity"] == "error" and "tclass=32" in sh(found["look"])


@pytest.mark.slow
def test_intel_in_a_bond_is_told_why_it_has_no_rdma(realnic, daemon, cleanup):
    realnic("ice")
    sh("modprobe bonding max_bonds=0; ip link add bond0 up type bond\n"
       "ip link set nic0 down; ip link set nic0 master bond0")
    cleanup.callback(sh, "ip link del bond0")
    assert "every member of a bond" in finding(
        daemon('port "bond0" { profile = roce }'), "rdma-missing")["fix"]


@pytest.mark.slow
def test_jobs_are_not_moved_off_infiniband_unasked(realnic, rdma, switch_on, daemon):
    realnic("mlx5")
    realnic("mlx5", "ib0", "sw1")
    rdma("mlx5")
    rdma("infiniband", "ib0", "mlx5_ib0")
    give_address()
    switch_on("sw0").offer(*f.roce_offer())
    host = daemon('port "nic0" { profile = roce  role = storage }')
    host.ctl("wait")
    refused = host.ctl("export", "nccl", status=1)
    assert "mlx5_ib0 is an active InfiniBand device" in refused.stderr and not refused.stdout
    assert job_variables(host, "@storage")["NCCL_IB_HCA"] == "=roce0:1"
    host.reload('port "nic0" { profile = roce  role = compute }')
    done = run("env", "NVSHMEM_HCA_PE_MAPPING=roce0:1:8", DCBCTL, "-S", host.socket, "export", "nccl")
    assert "mlx5_ib0 is left out, as it is InfiniBand" in done.stderr and \
        "NVSHMEM_HCA_PE_MAPPING" in done.stderr
    assert "NVSHMEM_HCA_LIST" not in done.stdout and "NVSHMEM_IB_TRAFFIC_CLASS=106" in done.stdout


@pytest.mark.slow
def test_a_tos_that_cannot_be_set_is_a_finding_with_a_fix_that_works(realnic, rdma, switch_on, daemon):
    realnic("mlx5")
    rdma("mlx5")
    give_address()
    switch_on("sw0").offer(*f.roce_offer())
    sh("umount /sys/kernel/config")
    host = daemon('port "nic0" { profile = roce }')
    sh(finding(host, "tos-unknown")["command"].replace("dcbctl", f"{DCBCTL} -S {host.socket}"))
    becomes(lambda: (tos("roce0"), "tos-unknown" in host.findings()), (106, False))


@pytest.fixture
def socket_direct(realnic, switch_on, cleanup):
    first, second = realnic("mlx5"), realnic("mlx5 mate", "nic1")
    switch = switch_on("sw0", interval=1)
    switch.offer(*f.roce_offer(), f.frame_size(9216))
    for rail, card in enumerate((first, second)):
        give_address(card.name, rail)
        jobs.add_device(cleanup, f"rxe{rail}", card.name)
    return first, second, switch


def test_two_functions_on_one_wire_have_one_speaker_and_one_gate(socket_direct, daemon, cleanup, folder):
    first, second, switch = socket_direct
    host = daemon('port "nic*" { profile = roce  mtu = 4200 }')
    becomes(lambda: (tos("rxe0"), tos("rxe1"), mtu_of("nic1"), brief(
        host, "--fail-on", "error")), (106, 106, 4200, "ok"))
    assert {frame.source for frame in switch.heard} == {first.path("address").read_text().strip()}
    assert job_variables(host)["NCCL_IB_HCA"] == "=rxe0:1,rxe1:1"
    assert_recording_reproduces(host, folder, "nic1")
    context = jobs.Context(cleanup, "rxe1").open()
    switch.offer(*f.roce_offer(4), f.frame_size(9216))
    jobs.assert_waits_for(host, first, "python3")
    stays(lambda: (first.pfc(), tos("rxe1")), ([3], 106), 5)
    context.close()
    becomes(lambda: (first.pfc(), tos("rxe0"), tos("rxe1")), ([4], 138, 138), jobs.CATCH_UP)
    host.ctl("wait")


@pytest.mark.slow
def test_a_job_that_claims_the_second_function_holds_the_first(socket_direct, daemon, cleanup):
    first, second, switch = socket_direct
    host = daemon('port "nic*" { profile = roce }')
    job = jobs.spawn(cleanup, DCBCTL, "-S", host.socket, "run", "nic1", "--", "sh", "-c", "echo up; read end",
                     stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    job.stdout.readline()
    switch.offer(*f.roce_offer(4), f.frame_size(9216))
    jobs.assert_waits_for(host, first, f"dcbctl run (pid {job.pid})")
    assert host.ports()["nic1"]["state"] == "shared"


@pytest.mark.slow
def test_a_function_that_is_not_in_the_policy_keeps_its_routes_and_its_mate_speaks(socket_direct, daemon):
    first, second, switch = socket_direct
    sh("ip nexthop add id 1 via 10.9.0.1 dev nic0; ip route add 192.0.2.0/24 nhid 1")
    host = daemon('port "nic1" { profile = roce }')
    jobs.assert_waits_for(host, second, "192.0.2.0/24")
    assert switch.last().source == second.path("address").read_text().strip()


@pytest.mark.slow
def test_a_vlan_or_a_port_channel_that_only_one_end_has_is_a_warning(realnic, rdma, switch_on, daemon):
    realnic("mlx5")
    rdma("mlx5")
    sh("modprobe 8021q; ip link add v100 link nic0 up type vlan id 100")
    give_address("v100")
    switch = switch_on("sw0")
    switch.offer(*f.roce_offer(), f.vlan_name(100, "roce"),
                 f.vlan_name(7, "other"), f.org(f.DOT1, 7, b"\1\0\0\0\0"))
    host = daemon('port "nic0" { profile = roce  ignore = {ecn-unverified} }')
    becomes(lambda: brief(host), "ok")
    switch.offer(*f.roce_offer(), f.vlan_name(101, "roce"),
                 f.vlan_name(7, "other"), f.org(f.DOT1, 7, b"\3\0\0\0\5"))
    becomes(lambda: (brief(host), brief(host, "--fail-on", "error")),
            ("nic0:vlan-unlisted,peer-aggregated", "ok"))
