"""What dcbctl suggest makes of hosts that work, and of hosts that are sick."""
import pytest

import frames as f
import jobs
from harness import becomes, finding_ids, sh, stays, until
from host import brief, egress_map, give_address, mtu_of, tos

# The far ends of the cables are in this host too.
OBSERVE = 'port "nic* ens*" { observe = true }'
NO_PAUSE = "ethtool -A nic0 rx off tx off"


def suggestion(daemon, policy=OBSERVE):
    host = daemon(policy)
    until(lambda: all(port["settled"] for port in host.ports().values()), timeout=45)
    return host, host.ctl("suggest").stdout


def load(host, text):
    """Each write that follows must have been announced in a comment."""
    print(text)
    host.reload(text)
    until(lambda: all(port["settled"] for port in host.ports().values()), timeout=45)
    written = {event["to"] for event in host.ask(command="history")["events"] if event["kind"] == "write"}
    assert not [write for write in written if f"#   - {write}\n" not in text]


@pytest.mark.slow
def test_pcp_trust_and_its_tos_are_kept(realnic, rdma, switch_on, daemon):
    card = realnic("mlx5")
    rdma("mlx5")
    sh(f"""{NO_PAUSE}; dcb pfc set dev nic0 prio-pfc 3:on; modprobe 8021q; ip link set nic0 mtu 9000
        ip link add v100 link nic0 up type vlan id 100 egress-qos-map 0:3""")
    give_address("v100")
    switch_on("sw0", interval=5).offer(f.frame_size(1518))
    until(card.carrier)
    before, flaps = card.hw(), card.flaps()
    host, text = suggestion(daemon)
    load(host, text)
    assert "The MTU stays 9000" in text and (mtu_of("nic0"), mtu_of("v100")) == (9000, 9000)
    assert (card.hw(), card.flaps(), tos("roce0") >> 2, egress_map("v100")) == (before, flaps, 0, [(0, 3)])


def test_the_cnps_dscp_and_the_daemons_own_keys_are_kept(nic, rdma, switch_on, daemon):
    card = nic("mlx5")
    rdma("ofed")
    sh(f"{NO_PAUSE}; dcb app add dev nic0 dscp-prio 26:5 46:6; dcb pfc set dev nic0 prio-pfc 5:on"
       "; echo 46 >/sys/class/net/nic0/ecn/roce_np/cnp_dscp")
    jobs.set_tos("roce0", 105)
    give_address()
    switch_on("sw0", interval=5).offer(f.frame_size(9216))
    before = card.apps(), card.classes(), card.pfc(), mtu_of("nic0")
    host, text = suggestion(daemon, 'metrics-listen = "127.0.0.1:9841"\n'
                                    'port "nic0" { observe = true  tx-interval = 7 }')
    load(host, text)
    assert (card.apps(), card.classes(), card.pfc(), mtu_of("nic0")) == before
    assert (card.number("ecn/roce_np/cnp_dscp"), tos("roce0") >> 2) == (46, 26)
    assert '\nmetrics-listen = "127.0.0.1:9841"\n' in text and "#    tx-interval = 7\n" in text


@pytest.mark.slow
def test_broadcoms_cnp_priority_is_kept(realnic, rdma, switch_on, daemon):
    card, marks = realnic("bnxt"), rdma("brcm")
    sh(f"""dcb ets set dev nic0 prio-tc all:0 3:1 7:2 tc-tsa 0:ets 1:ets 2:strict tc-bw 0:50 1:50; {NO_PAUSE}
        dcb pfc set dev nic0 prio-pfc 3:on; dcb app add dev nic0 dscp-prio 26:3 48:7 dgram-port-prio 4791:3
        cc=/sys/kernel/config/bnxt_re/roce0; mkdir $cc
        for pair in ecn_enable=1 ecn_marking=1 cc_mode=1 cnp_prio=7 disable_prio_vlan_tx=1 apply=1; do
            echo ${{pair#*=}} >$cc/ports/1/cc/${{pair%=*}}; done; rmdir $cc""")
    jobs.set_tos("roce0", 106)
    give_address()
    switch_on("sw0", interval=5).offer()
    before = card.hw(), marks.hw()
    load(*suggestion(daemon))
    assert (card.hw(), marks.hw()) == before


@pytest.mark.slow
def test_firmware_that_has_made_roce_lossless_is_named_and_left_in_charge(nic, rdma, daemon):
    nic("mlx5 fw")
    rdma("ofed")
    sh(f"{NO_PAUSE}; dcb app add dev nic0 dscp-prio 26:3; dcb pfc set dev nic0 prio-pfc 3:on")
    jobs.set_tos("roce0", 106)
    give_address()
    host, text = suggestion(daemon)
    load(host, text)
    assert "firmware runs DCBX" in text and "offers no PFC" not in text
    becomes(lambda: brief(host, "--fail-on", "error"), "ok")


@pytest.fixture
def rails(nic, rdma, switch_on):
    def make(count, offer=f.roce_offer()):
        cards = [nic("mlx5", f"ens{n}", f"sw{n}") for n in range(count)]
        for n, card in enumerate(cards):
            rdma("mlx5", card.name, f"roce{n}")
            give_address(card.name, n)
            card.switch = switch_on(card.far, interval=5)
            card.switch.offer(*offer)
        return cards
    return make


@pytest.mark.slow
def test_a_slow_a_dead_and_a_lossy_rail_are_rails_and_red(rails, daemon):
    cards = rails(5)
    cards[1].set(speed=50000)
    cards[2].set(cable=0)
    cards[3].switch.offer(f.pfc())
    host, text = suggestion(daemon)
    host.reload(text)
    assert {port["role"] for port in host.ports().values()} == {"compute"} and len(host.ports()) == 5
    becomes(lambda: [port["ready"] for port in host.ports().values()], [True, False, False, False, True])


@pytest.mark.slow
def test_a_rail_whose_switch_differs_stays_lossless_and_the_host_red(rails, daemon):
    cards = rails(3)
    cards[2].switch.offer(*f.roce_offer(4))
    sh("dcb app add dev ens2 dscp-prio 34:4; dcb pfc set dev ens2 prio-pfc 4:on")
    jobs.set_tos("roce2", 138)
    until(cards[2].carrier)
    host, text = suggestion(daemon)
    flaps = cards[2].flaps()
    load(host, text)
    assert ([card.pfc() for card in cards], cards[2].flaps()) == ([[3], [3], [4]], flaps)
    becomes(lambda: "ports-disagree" in brief(host, "--fail-on", "error"), True)


@pytest.mark.slow
def test_rails_that_share_a_default_route_are_all_rails(rails, daemon):
    cards = rails(3, ())
    sh("ip route add default" + "".join(f" nexthop via 10.9.{n}.1" for n in range(3)))
    host, text = suggestion(daemon)
    assert "management" not in text
    load(host, text)
    assert [card.pfc() for card in cards] == [[3]] * 3


@pytest.mark.slow
@pytest.mark.parametrize("offer", [(), f.roce_offer()], ids=["plain LLDP", "the switch offers PFC"])
def test_check_never_advises_a_profile_for_the_port_that_suggest_takes_for_management(rails, daemon, offer):
    management, rail = rails(2, offer)
    sh("ip route add default via 10.9.0.1")
    host, text = suggestion(daemon)
    assert 'port "ens0" {\n    role = management' in text
    fixes = {name: [found.get("policy") or "" for found in port["findings"]] for name,
             port in host.ports().items()}
    assert ("roce-lossy" in finding_ids(host.ports()["ens0"])) == bool(offer)
    assert any("profile" in fix for fix in fixes["ens1"])
    assert not [fix for fix in fixes["ens0"] if "profile" in fix or "observe" in fix]
    stays(management.writes, 0, 1)
