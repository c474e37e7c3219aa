"""The host set-ups of the common how-tos, each from a sample or an import, as iproute2 reads them."""
import pytest

import frames as f
from harness import becomes, sh, stays, until
from host import ecn, egress_map, example, give_address, pause, rdma_cm, tos
from importing import SAMPLES, imported


def policy_from(kind, sample, *args):
    return imported(kind, (SAMPLES / sample).read_text(), *args).stdout


def settle(host, state="local"):
    until(lambda: {port["state"] for port in host.ports().values()} == {state})


def ets(card):
    return card.classes(), card.shares()


def test_connectx_script_sets_up_the_ports_that_are_named_and_no_other(nic, rxe, daemon):
    card, other = nic("mlx5"), nic("i40e", "nic1", "sw1")
    rxe("rxe0", "nic0")
    host = daemon(policy_from("mlnx_qos", "connectx.sh", "--port", "nic0"))
    becomes(lambda: (host.state(), tos("rxe0")), ("local", 106))
    assert (card.pfc(), ets(card)) == ([3], ([1, 0, 2, 3, 4, 5, 6, 7], [70, 0, 0, 30, 0, 0, 0, 0]))
    assert card.apps() == [("dscp", 24, 3), ("dscp", 26, 3), ("dscp", 34, 3), ("dscp", 48, 6)]
    assert ecn(card) == [[3], [3]] and other.writes() == 0
    assert until(lambda: rdma_cm("rxe0", "mode")) == "RoCE v2"


def test_training_script_holds_against_a_switch_that_differs(nic, switch_on, daemon):
    card = nic("mlx5")
    switch_on("sw0").offer(f.pfc(3), f.ets_reco(f.TABLE_40_60))
    host = daemon(policy_from("mlnx_qos", "training.sh"))
    becomes(lambda: (card.pfc(), ecn(card)), ([3], [[3], [3]]))
    assert ets(card) == ([1, 0, 2, 3, 4, 5, 6, 7], [20, 0, 0, 80, 0, 0, 0, 0])
    assert card.dcb("ets")["tc_tsa"][:4] == ["ets", "strict", "strict", "ets"]
    assert ("dscp", 26, 3) in card.apps() and host.port()["roce"]["tos"] == 106


def test_nmstate_rails(nic, daemon):
    cards = [nic("mlx5", f"nic{i}", f"sw{i}") for i in range(2)]
    settle(daemon(policy_from("nmstate", "rails.yaml")))
    for card in cards:
        assert ets(card) == ([0, 0, 0, 3, 0, 0, 6, 0], [10, 0, 0, 80, 0, 0, 10, 0])
        assert (card.pfc(), card.apps()) == ([3], [("dscp", 26, 3)])
        assert (card.number("mtu"), pause(card)) == (9000, ["off", "off"])


def test_nmstate_bond(nic, daemon, cleanup, lacp_partner):
    cards = [nic("mlx5", f"nic{i}", f"sw{i}") for i in range(2)]
    sh("modprobe bonding max_bonds=0; ip link add bond-roce up type bond mode 802.3ad miimon 100"
       "; for i in 0 1; do ip link set nic$i down; ip link set nic$i master bond-roce; done")
    cleanup.callback(sh, "ip link del bond-roce")
    lacp_partner(cards)
    settle(daemon(policy_from("nmstate", "bond.yaml")))
    becomes(lambda: sh("cat /sys/class/net/bond-roce/mtu"), "9000\n")
    for card in cards:
        assert (card.pfc(), ets(card)) == ([3], ([0, 0, 0, 3, 0, 0, 0, 0], [20, 0, 0, 80, 0, 0, 0, 0]))


@pytest.mark.parametrize("sample, port, dscps, parameters", [
    ("vlan-pcp", "ens8f0", [], ["pfctx=0x08 pfcrx=0x08 trust_state=1", "pcp_force=3"]),
    ("static", "rail0", [("dscp", 26, 3), ("dscp", 48, 6)],
     ["pfctx=0x08 pfcrx=0x08 trust_state=2", "dscp_force=26"]),
], ids=["pcp", "dscp"])
def test_esxi_modes_on_linux_and_as_exported(nic, rxe, daemon, sample, port, dscps, parameters):
    card = nic("mlx5", port)
    sh(f"modprobe 8021q; ip link add v100 link {port} type vlan id 100")
    rxe("rxe0", port)
    host = daemon(example(sample), port)
    becomes(lambda: (host.state(), tos("rxe0")), ("local", 106))
    assert (card.pfc(), card.apps(), ecn(card)) == ([3], dscps, [[3], [3]])
    assert egress_map("v100") == ([] if dscps else [(2, 3)])
    assert host.ctl("export", "esxi").stdout.split('"')[1:4:2] == parameters


def test_a_host_on_an_onyx_fabric_and_its_switch_port(nic, switch_on, rxe, daemon):
    card = nic("mlx5", "rail0")
    switch_on("sw0").offer(f.pfc(3), port="Eth1/10")
    give_address("rail0")
    host = daemon(example("follow-switch"), "rail0")
    becomes(lambda: (host.state(), host.findings()), ("agreed", []))
    assert "error rdma-missing" in host.ctl("wait", "--timeout", 1, status=1).stdout
    assert (card.pfc(), card.apps(), ecn(card)) == ([3], [("dscp", 26, 3), ("dscp", 48, 6)], [[3], [3]])
    assert [card.number(f"ecn/roce_np/{name}") for name in ("cnp_dscp", "cnp_802p_prio")] == [48, 6]
    assert "dcbxd.lossless=false" in host.ctl("export", "nfd").stdout
    rxe("rxe0", "rail0")
    until(lambda: "dcbxd.lossless=true" in host.ctl("export", "nfd").stdout)
    assert "interface ethernet 1/10 qos trust L3\n" in host.ctl("export", "onyx").stdout


def test_an_exported_script_imports_as_a_policy_that_writes_nothing(bench):
    card, _, host = bench("mlx5", """profile = roce  mtu = 9000  buffers = auto  pfc { cable-length = 9 }
        ets { class 0 { bandwidth = 30  max-rate = 15G } class 4 { priorities = {4}  bandwidth = 70 } }""",
                          [f.pfc(4), f.app((f.UDP, 4791, 4))])
    script, writes = host.ctl("export", "mlnx_qos").stdout, card.writes()
    host.reload(imported("mlnx_qos", script).stdout)
    becomes(host.state, "agreed")
    stays(card.writes, writes, 1.5)
    assert host.ctl("export", "mlnx_qos").stdout == script


def test_iproute2_takes_the_entries_that_mlnx_qos_has_no_flag_for(nic, daemon):
    first, second = nic("plain"), nic("plain", "nic1", "sw1")
    host = daemon("""port "nic0" { willing = false  app { priority 4 { tcp = {3260}  port = {860} }
        priority 3 { udp = {4791}  ethertype = {0x8906} } } }""")
    becomes(lambda: len(first.apps()), 4)
    script = host.ctl("export", "mlnx_qos").stdout.replace("nic0", "nic1")
    sh("\n".join(line for line in script.splitlines() if line.startswith("dcb ")))
    assert second.apps() == first.apps()
