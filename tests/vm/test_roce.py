"""A lossless RoCE host from a profile, and all of it following the switch."""
import itertools
import pathlib
import signal
import subprocess

import pytest

import frames as f
from harness import assert_recording_reproduces, becomes, sh, stays, until
from host import ecn, egress_map, example, give_address, job_variables, mtu_of, pause, tos

ON_4 = [f.pfc(4), f.app((f.UDP, 4791, 4))]
ON_3 = [f.pfc(3), f.app((f.UDP, 4791, 3))]
# Both ends are on one host, so routes must force their traffic onto the cable.
TWO_ENDS = """
sysctl -qw net.ipv4.conf.all.accept_local=1 net.ipv4.conf.all.rp_filter=0 net.ipv4.conf.all.arp_ignore=1
sysctl -qw net.ipv4.conf.nic0.rp_filter=0 net.ipv4.conf.sw0.rp_filter=0
ip addr add 192.0.2.1/24 dev nic0; ip addr add 192.0.2.2/24 dev sw0
ip rule add pref 100 lookup local; ip rule del pref 0
ip rule add pref 10 iif lo to 192.0.2.2 lookup 10; ip route add 192.0.2.2 dev nic0 src 192.0.2.1 table 10
ip rule add pref 11 iif lo to 192.0.2.1 lookup 11; ip route add 192.0.2.1 dev sw0 src 192.0.2.2 table 11
"""


def settings(host):
    return {row["name"]: row["state"] for row in host.port()["settings"]}


@pytest.mark.slow
def test_two_lines_set_up_mlx5_with_two_interruptions_and_a_restart_writes_nothing(nic, daemon):
    card = nic("mlx5", "rail0")
    host = daemon(example("follow-switch"), "rail0")
    becomes(lambda: (host.state(), card.pfc()), ("local", [3]))
    assert (card.classes(), card.shares()[:3]) == ([0, 0, 0, 1, 0, 0, 2, 0], [20, 80, 0])
    assert card.dcb("ets")["tc_tsa"][:3] == ["ets", "ets", "strict"]
    assert card.apps() == [("dscp", 26, 3), ("dscp", 48, 6)]
    assert (pause(card), card.number("mtu"), ecn(card)) == (["off", "off"], 9000, [[3], [3]])
    assert settings(host)["tos"] == "unavailable"
    writes = card.writes()
    host.restart(signal.SIGUSR2)
    stays(lambda: (card.writes(), card.flaps(), host.port()["nic"]["writes"]), (writes, 2, 0), 1.2)
    text = host.ctl("show", "rail0").stdout
    assert "ECN notification" in text and max(map(len, text.splitlines())) <= 80
    sh("ethtool -A rail0 rx on; ip link set rail0 mtu 1500")
    # On a live link with PFC, a larger MTU waits 35 s for a neighbour's frame size.
    becomes(lambda: (pause(card), card.number("mtu")), (["off", "off"], 9000), timeout=60)


def test_roce_follows_the_switch_there_and_back_and_rping_carries_it(bench, rxe, folder, cleanup):
    card, switch, host = bench("mlx5", "profile = roce-training buffers = auto", ON_4)
    sh(TWO_ENDS)
    cleanup.callback(sh, "ip rule add pref 0 lookup local; for p in 10 11 100; do ip rule del pref $p; done")
    rxe("rxe0", "nic0")
    rxe("rxe1", "sw0")
    becomes(lambda: tos("rxe0"), 138)
    assert (card.pfc(), card.apps()) == ([4], [("dscp", 34, 4), ("dscp", 48, 6)])
    assert (card.classes(), ecn(card)) == ([0, 0, 0, 0, 1, 0, 2, 0], [[4], [4]])
    assert card.dcb("buffer")["prio_buffer"] == [0, 0, 0, 0, 1, 0, 0, 0]
    host.ctl("wait")
    variables = job_variables(host)
    gid = pathlib.Path("/sys/class/infiniband/rxe0/ports/1/gids", variables.pop("NCCL_IB_GID_INDEX"))
    assert gid.read_text().endswith("ffff:c000:0201\n")
    assert variables == {"NCCL_IB_HCA": "=rxe0:1", "NCCL_IB_TC": "138", "NCCL_IB_SL": "4",
                         "UCX_NET_DEVICES": "rxe0:1", "UCX_IB_TRAFFIC_CLASS": "138", "UCX_IB_SL": "4",
                         "UCX_IB_GID_INDEX": gid.name, "NVSHMEM_HCA_LIST": "rxe0:1",
                         "NVSHMEM_IB_TRAFFIC_CLASS": "138", "NVSHMEM_IB_SL": "4",
                         "NVSHMEM_IB_GID_INDEX": gid.name}
    assert rping_marks(cleanup) == {34}
    switch.offer(*ON_3)
    becomes(lambda: tos("rxe0"), 106)
    assert (card.pfc(), ecn(card), card.classes()[3]) == ([3], [[3], [3]], 1)
    assert ("dscp", 26, 3) in card.apps() and card.dcb("buffer")["prio_buffer"][3:5] == [1, 0]
    assert "nic-drift" not in host.findings()


def test_a_recording_has_the_rdma_device_and_the_findings_that_come_with_it(bench, rxe, folder):
    _, _, host = bench("mlx5", "", [f.pfc(3)])
    rxe("rxe0", "nic0")
    becomes(lambda: sorted(host.findings()), ["ecn-off", "pcp-without-vlan"])
    assert_recording_reproduces(host, folder)


def test_the_kernels_own_reason_for_a_refused_write_reaches_the_operator(bench):
    _, _, host = bench("mlx5", "mtu = 10000", ())
    until(lambda: "write-failed" in host.findings(), timeout=20)
    reason = "Invalid argument (the kernel says: mtu greater than device maximum)"
    assert reason in " ".join(host.ctl("check", status=1).stdout.split())
    assert reason in host.log_path.read_text()


def test_buffers_are_written_after_pfc(bench):
    """As reported in:
    https://docs.nvidia.com/networking/display/MLNXENv23040533/Known+Issues
    """
    card, _, host = bench("mlx5", "profile = roce buffers = auto", ON_4)
    becomes(lambda: card.dcb("buffer")["prio_buffer"][4], 1)
    written = [e["subject"] for e in host.ask(command="history")["events"] if e["kind"] == "write"]
    assert [item for item, _ in itertools.groupby(w for w in written if w in ("pfc", "buffers"))] == [
        "pfc", "buffers"]


def rping_marks(cleanup):
    """The DSCPs on the client's RDMA packets, apart from connection management on QP 1."""
    dump = subprocess.Popen("tcpdump -Z root -lvn --immediate-mode -c 4 -i sw0".split() +
                            ["udp dst port 4791 and src 192.0.2.1 and udp[12:4] & 0xffffff != 1"],
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    cleanup.callback(dump.kill)
    until(lambda: "listening" in dump.stderr.readline())
    cleanup.callback(subprocess.Popen("rping -s -a 192.0.2.2 -C 3".split()).kill)
    until(lambda: "LISTEN" in sh("rdma resource show cm_id"))
    sh("rping -c -I 192.0.2.1 -a 192.0.2.2 -C 3")
    lines = dump.communicate(timeout=30)[0].splitlines()
    return {int(line.split("(tos ")[1].split(",")[0], 16) >> 2 for line in lines if "(tos " in line}


def test_pcp_trust_maps_vlans_made_later_and_moves_them(nic, switch_on, daemon):
    card, switch = nic("mlx5", "ens8f0"), switch_on("sw0")
    sh("modprobe 8021q; dcb app add dev ens8f0 dscp-prio 10:1"
       "; ip link add v100 link ens8f0 type vlan id 100 egress-qos-map 5:5")
    switch.offer(*ON_3, f.ets_reco(f.TABLE_40_60))
    host = daemon(example("vlan-pcp"))
    becomes(lambda: (sorted(egress_map("v100")), card.apps()), ([(2, 3), (5, 5)], []))
    sh("ip link add v200 link ens8f0 type vlan id 200")
    becomes(lambda: egress_map("v200"), [(2, 3)])
    switch.offer(*ON_4, f.ets_reco(f.TABLE_40_60))
    becomes(lambda: egress_map("v200"), [(2, 4)])
    assert "nic-drift" not in host.findings()


def test_a_bond_gets_the_mtu_and_its_rdma_device_the_tos(nic, switch_on, daemon, rxe, cleanup, lacp_partner):
    cards = [nic("mlx5", f"nic{i}", f"sw{i}") for i in range(2)]
    sh("modprobe bonding max_bonds=0; ip link add bond0 type bond mode 802.3ad miimon 100"
       "; for i in 0 1; do ip link set nic$i down; ip link set nic$i master bond0; done"
       "; ip link set bond0 up")
    cleanup.callback(sh, "ip link del bond0")
    lacp_partner(cards)
    rxe("rxe7", "bond0")
    for card in cards:
        switch_on(card.far).offer(*f.roce_offer())
    host = daemon(example("lacp-bond"))
    becomes(lambda: (tos("rxe7"), [card.pfc() for card in cards]), (106, [[3], [3]]))
    becomes(lambda: [mtu_of(name) for name in ("nic0", "nic1", "bond0")], [9000] * 3)
    give_address("bond0")
    host.ctl("wait")
    assert job_variables(host)["NCCL_IB_HCA"] == "=rxe7:1"


def test_dual_rails_size_their_buffers_and_refuse_another_priority(nic, switch_on, daemon):
    cards = [nic("mlx5", f"ens8f{i}", f"sw{i}") for i in range(2)]
    switch_on("sw0").offer(*f.roce_offer())
    switch_on("sw1").offer(*f.roce_offer(4))
    host = daemon(example("dual-rail"))
    becomes(lambda: [port["state"] for port in host.ports().values()], ["agreed", "refused"])
    becomes(lambda: [(card.pfc(), card.carrier()) for card in cards], [([3], 1)] * 2)
    # (301 + 2.16 x 30 m) x 100 Gbit/s + 2.72 x 9000 = 61060, twice, up to the next KiB.
    becomes(lambda: [card.dcb("buffer")["buffer_size"][:2] for card in cards], [[262016, 122880]] * 2)
    assert [(card.pfc(), card.dcb("pfc")["delay"]) for card in cards] == [([3], 30)] * 2
    assert "61060 by the driver's own rule" in " ".join(host.ctl("show", "ens8f0").stdout.split())


def test_the_lab_switch_moves_a_host_and_a_static_host_stays(nic, daemon):
    card = nic("mlx5", "rail0", "swp1")
    daemon(example("lab-switch"))
    host = daemon(example("static"), "rail0")
    until(lambda: "pfc-mismatch" in host.findings())
    assert (card.pfc(), card.shares()[:2]) == ([3], [70, 30])
    assert sh("ethtool --get-tunable rail0 pfc-prevention-tout").split()[-1] == "100"
    host.reload(example("follow-switch"))
    becomes(lambda: (card.pfc(), card.classes()[4], card.shares()[:2]), ([4], 1, [20, 80]))


def test_rates_and_buffers_by_hand_are_rounded_and_then_left(bench):
    card, _, host = bench("mlx5", """willing = false pfc { priorities = {3} }
        ets { class 0 { bandwidth = 20 max-rate = 1.25G }
              class 5 { priorities = {3} bandwidth = 80 max-rate = 90.5G } }
        buffer 0 { size = 100000 } buffer 2 { priorities = {3} size = 256K }""")
    becomes(host.state, "local")
    assert card.dcb("maxrate")["tc_maxrate"] == [1200000, 0, 0, 0, 0, 90000000, 0, 0]
    assert card.dcb("buffer")["buffer_size"][:3] == [99968, 0, 262144]
    stays(card.writes, card.writes(), 1.5)
