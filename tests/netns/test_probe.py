"""dcbctl probe across a fabric whose faults nftables makes. Which flows meet one is the spine's word."""
import json
import os
import pty
import re
import subprocess

import pytest

import frames as f
from fabric import Fabric
from harness import DCBCTL, run, sh

pytestmark = pytest.mark.several_users


@pytest.fixture(params=[4, 6], ids=["IPv4", "IPv6"])
def fabric(request, cleanup):
    made = Fabric(request.param, cleanup).attach("h0")
    made.watch("spine1")
    return made


@pytest.fixture
def fabric4(cleanup):
    made = Fabric(4, cleanup).attach("h0")
    made.watch("spine1")
    return made


def probe(fabric, *args, status=1, port="h0", socket="/nonexistent"):
    return json.loads(run(DCBCTL, "-S", socket, "-j", "probe", port, fabric.far, *args, status=status).stdout)


def places(result):
    return [(x["what"], x["after"], x["before"], x["silent_hops"]) for x in result["faults"]]


def assert_on_spine1_only(fabric, result):
    through = fabric.source_ports_through("spine1")
    assert 0 < len(through) < result["flows"] == result["judged"]
    assert [fault["source_ports"] for fault in result["faults"]] == [through] * len(result["faults"])


def test_a_clean_fabric_passes_and_gets_what_roce_would_send(fabric):
    size = 4156 if fabric.version == 4 else 4176
    for rule in (f"meta length {size} IP dscp 26 IP ecn ect0", "meta length < 200 IP dscp 48"):
        fabric.rule("far", "input", f"udp sport 49152-49167 {rule} counter")
    done = run(DCBCTL, "probe", "h0", fabric.far, "-S", "/nonexistent")
    assert "16 of 16 flows arrive with their marks" in done.stdout
    assert "It cannot prove" in " ".join(done.stdout.split())
    listed = json.loads(fabric.on("far", "nft -j list ruleset"))["nftables"]
    large, cnps = (x["rule"]["expr"][-1]["counter"]["packets"] for x in listed if "rule" in x)
    # The table counts a plain probe and a CNP for each flow, and all the others are large.
    sent = int(re.search(rf"^  4  {fabric.far} +(\d+) +0 +0 +0.0 %$", done.stdout, re.M)[1])
    assert (large, cnps) == (sent - 2 * 16, 16) and sent >= 200


def test_remarking_on_one_spine_is_named_at_its_hop(fabric):
    fabric.rule("spine1", "forward", "IP dscp 26 IP dscp set 0")
    result = probe(fabric)
    assert places(result) == [("dscp", fabric.address(1, 2), fabric.address(3, 2), 0)]
    assert_on_spine1_only(fabric, result)
    assert (f"\n{len(result['faults'][0]['source_ports'])} of 16 flows: DSCP 26 becomes 0 between "
            f"{fabric.address(1, 2)} and {fabric.address(3, 2)}\n"
            in run(DCBCTL, "probe", "h0", fabric.far, "-S", "/nonexistent", status=1).stdout)


def test_cleared_ecn_and_a_remarked_cnp_are_named_each_at_its_own_hop(fabric4):
    """On IPv4 only, since nftables 1.0 sets the wrong bits for "ip6 ecn set"."""
    fabric = fabric4
    fabric.rule("spine1", "forward", "udp dport 33434 ip ecn set not-ect")
    fabric.rule("leaf1", "forward", "oifname l1 IP dscp 48 IP dscp set 8")
    fabric.rule("spine2", "forward", "udp dport 33434 ip ecn set ce")
    result = probe(fabric)
    assert places(result) == [("ecn", fabric.address(1, 2), fabric.address(3, 2), 0),
                              ("cnp-dscp", fabric.address(0, 1), fabric.address(1, 2), 0)]
    assert_on_spine1_only(fabric, result)


@pytest.mark.parametrize("action, kind, said", [("dscp set 0", "dscp", "DSCP 26 becomes 0"),
                                                ("ecn set not-ect", "ecn", "ECN is cleared")])
@pytest.mark.parametrize("which, packets", [("meta length > 2000", "large"),
                                            ("meta length > 2000 numgen inc mod 7 == 6", "some")])
def test_marks_that_only_large_or_only_some_packets_lose_are_a_fault(fabric4, which, packets, action, kind,
                                                                     said):
    fabric4.rule("spine1", "forward", f"udp dport 33434 {which} ip {action}")
    result = probe(fabric4)
    assert set(places(result)) == {(kind, fabric4.address(1, 2), fabric4.address(3, 2), 0)}
    assert result["faults"][0]["message"].startswith(f"{said} in {packets} packets between ")
    assert set(result["faults"][0]["source_ports"]) <= set(fabric4.source_ports_through("spine1"))


def test_one_remarked_packet_is_a_fault_and_congestion_marks_are_none(fabric4):
    fabric4.rule("leaf2", "forward", "udp dport 33434 numgen inc mod 3 == 0 ip ecn set ce")
    probe(fabric4, status=0)
    fabric4.rule("leaf2", "forward", "udp dport 33434 numgen inc mod 100000 == 150 ip dscp set 8")
    fault, = probe(fabric4)["faults"]
    assert fault["message"].startswith("DSCP 26 becomes 8 in some packets between ")


@pytest.mark.parametrize("silently", [False, True], ids=["with ICMP", "in silence"])
def test_a_small_mtu_is_named_at_its_link(fabric, silently):
    if silently:
        fabric.rule("spine1", "forward", "meta length > 1500 drop")
    else:
        fabric.on("spine1", "ip link set l3 mtu 1500")
    result = probe(fabric)
    assert places(result) == [("mtu", fabric.address(1, 2), fabric.address(3, 2), 0)]
    assert ("the MTU is 1500" in result["faults"][0]["message"]) != silently
    assert_on_spine1_only(fabric, result)


def test_a_hop_without_icmp_is_no_fault_but_widens_the_place_of_one(fabric4):
    for spine in ("spine1", "spine2"):
        fabric4.rule(spine, "output", "meta l4proto icmp drop")
    probe(fabric4, status=0)
    fabric4.rule("spine1", "forward", "udp sport 49152 IP dscp 26 IP dscp set 0")
    fabric4.rule("spine2", "forward", "udp sport 49152 IP dscp 26 IP dscp set 0")
    (kind, after, before, silent), = places(probe(fabric4))
    assert (kind, after, silent) == ("dscp", "10.0.0.1", 1) and before in ("10.3.0.2", "10.4.0.2")


@pytest.mark.slow
def test_a_flow_that_is_dropped_is_named_after_its_last_hop(fabric4):
    fabric4.rule("leaf1", "forward", "udp sport 49153 drop")
    result = probe(fabric4, "--flows", "3")
    assert places(result) == [("loss", "10.0.0.1", None,
                               0)] and result["faults"][0]["source_ports"] == [49153]


def test_a_far_host_that_never_answers_proves_nothing_and_time_is_bounded(fabric4):
    fabric4.rule("far", "input", "udp dport 33434 drop")
    result = probe(fabric4, "--timeout", "2")
    assert (result["answered"], result["judged"], result["stopped"]) == (False, 0, "its time was up")
    assert result["packets"] <= 1 + 16


def test_the_marks_are_those_that_the_daemon_has_for_the_port(fabric4, daemon):
    host = daemon('port "h0" { profile = roce  willing = false  roce { dscp = 40  cnp-dscp = 56 } }')
    fabric4.rule("leaf2", "forward", "udp dport 33434 ip dscp { 26, 48 } drop")
    result = probe(fabric4, socket=host.socket, status=0)
    assert (result["dscp"], result["cnp_dscp"]) == (40, 56)
    assert probe(fabric4, "--dscp", "AF11", socket=host.socket, status=0)["dscp"] == 10


@pytest.mark.parametrize("args, status, cause", [
    (["h0", "10.0.0.255"], 1, "broadcast"), (["h0", "224.0.0.1"], 2, "unicast"),
    (["h0", "ff02::1"], 2, "unicast"),
    (["h0", "255.255.255.255"], 2, "unicast"), (["h0", "::ffff:10.0.0.255"], 2, "unicast"),
    (["h0", "10.0.0.2"], 1, "this host's own"), (["h0", "gpu7"], 2, "not an IPv4 or IPv6 address"),
    (["h9", "10.0.0.1"], 1, "no interface 'h9'"), (["h0", "2001:db8::1"], 1, "with an IPv6 address"),
    (["h0", "10.0.0.1", "--flows", "0"], 2, "1 to 256")])
def test_only_one_other_hosts_address_is_probed(veth, args, status, cause):
    veth("h0", "s0", f.HOST)
    sh("ip address add 10.0.0.2/24 brd + dev h0")
    assert cause in run(DCBCTL, "probe", *args, status=status).stderr


def test_it_says_that_it_needs_cap_net_raw_and_shows_progress_on_a_terminal(fabric4):
    command = [DCBCTL, "-S", "/nonexistent", "probe", "h0", fabric4.far]
    assert "CAP_NET_RAW" in run("setpriv", "--bounding-set", "-net_raw", *command, status=1).stderr
    master, slave = pty.openpty()
    subprocess.run(command, stderr=slave, stdout=subprocess.DEVNULL, check=True)
    assert b"\rflow 16 of 16" in os.read(master, 4096)
