"""dcbctl probe among random loss and limits on ICMP, which nftables and Linux's own limiter make.

How often chance alone fails a test:
- A loss goes unseen if 200 probes in a row arrive where the far host limits ICMP, and 512 or more where it
  does not. The tests with a limit lose 15 %, and 0.85^200 < 1e-14. The others lose at least 5 %, and
  0.95^512 < 1e-11.
- Under a limit the probe counts at least 200 probes. Even if it proves only half of the 15 % to be lost, it
  proves none once in 0.925^-200 > 5e6 runs.
- The size or a mark is blamed after 25 losses in a row. At 30 %, the most here, 0.3^25 < 1e-13 for a flow.
- A hop before the loss is cleared by about 14 losses behind it. Where a test asks for the exact place, the
  probe counts 64. A hop behind the loss is cleared only if it has none of them, which is about 2^-64.
- With 64 flows, all miss one of the two spines once in 2^63 runs. With a fifth of them on spine1 or fewer,
  which is rarer than 1e-6, its 30 % would be less than 6 % in all.
"""
import json
import re

import pytest

from fabric import ROUTERS, Fabric
from harness import DCBCTL, run

pytestmark = pytest.mark.several_users
SPINES = ("spine1", "spine2")


@pytest.fixture
def fabric(request, cleanup):
    made = Fabric(getattr(request, "param", 4), cleanup).attach("h0")
    made.watch("spine1")
    return made


both_families = pytest.mark.parametrize(
    "fabric", [4, pytest.param(6, marks=pytest.mark.slow)], indirect=True, ids=["IPv4", "IPv6"])


def lose(fabric, nodes, percent, which="udp dport 33434"):
    for node in nodes:
        fabric.rule(node, "forward", f"{which} numgen random mod 100 < {percent} counter drop")


def dropped(fabric, nodes):
    return sum(int(count) for node in nodes
               for count in re.findall(r"counter packets (\d+)", fabric.on(node, "nft list ruleset")))


def limit(fabric, milliseconds, nodes=(*ROUTERS, "far")):
    for node in nodes:
        fabric.sysctl(node, f"ipv4.icmp_ratelimit={milliseconds} ipv6.icmp.ratelimit={milliseconds}")


def text(fabric, *args, status=1):
    return run(DCBCTL, "-S", "/nonexistent", "probe", "h0", fabric.far, *args, status=status,
               timeout=900).stdout


def probe(fabric, *args, status=1):
    result = json.loads(text(fabric, "-j", *args, status=status))
    assert all(hop["sent"] == hop["answered"] + hop["lost"] + hop["limited"] for hop in result["hops"])
    return result


def kinds(result):
    return {fault["what"] for fault in result["faults"]}


def places(result, kind):
    return [(x["after"], x["before"]) for x in result["faults"] if x["what"] == kind]


def ports(result, kind):
    return sorted(port for x in result["faults"] if x["what"] == kind for port in x["source_ports"])


def losing(result):
    return {hop["address"] for hop in result["hops"] if hop["lost"]}


@both_families
def test_five_per_cent_lost_at_the_spines_is_a_fault_and_is_counted_from_the_next_hop_on(fabric):
    lose(fabric, SPINES, 5)
    result = probe(fabric)
    assert kinds(result) == {"random-loss"} and result["judged"] == 16
    assert {hop["hop"] for hop in result["hops"]} == {1, 2, 3, 4}
    assert {hop["hop"] for hop in result["hops"] if hop["lost"]} == {3, 4}
    assert sum(hop["lost"] for hop in result["hops"]) <= dropped(fabric, SPINES)
    # The probe counts until 64 are lost, so chance puts the rate outside these bounds less than once in 1e9.
    far = result["hops"][-1]
    assert far["address"] == fabric.far and 0.012 < far["lost"] / (far["lost"] + far["answered"]) < 0.13


@pytest.mark.slow
def test_the_text_has_the_fault_and_a_row_for_each_hop(fabric):
    lose(fabric, ["leaf2"], 10)
    said = text(fabric)
    assert re.search(r"^\d+ of 16 flows: some packets are lost between \S+ and 10.9.0.2$", said, re.M)
    assert "arrive with" not in said
    rows = re.findall(r"^ +(\d) +(10\S+) +\d+ +\d+ +(\d+) +\S+ %$", said, re.M)
    assert [(hop, address) for hop, address, lost in rows if lost != "0"] == [("4", "10.9.0.2")]
    assert rows[0] == ("1", "10.0.0.1", "0")


@pytest.mark.slow
@both_families
def test_loss_on_one_path_is_placed_there_and_neither_size_nor_marks_are_blamed(fabric):
    lose(fabric, ["spine1"], 30)
    result = probe(fabric, "--flows", 64)
    assert kinds(result) == {"random-loss"} and result["judged"] == 64
    assert places(result, "random-loss") == [(fabric.address(1, 2), fabric.address(3, 2))]
    assert set(ports(result, "random-loss")) <= set(fabric.source_ports_through("spine1"))
    assert losing(result) == {fabric.address(3, 2), fabric.far}


@pytest.mark.slow
def test_loss_of_large_packets_alone_as_from_bit_errors_is_loss_and_no_small_mtu(fabric):
    lose(fabric, SPINES, 20, "meta length > 1500")
    assert kinds(probe(fabric)) == {"random-loss"}


@pytest.mark.slow
def test_answers_that_are_lost_on_the_way_back_are_loss_too(fabric):
    lose(fabric, ["leaf2"], 10, "iifname l9")
    assert kinds(probe(fabric)) == {"random-loss"}


@pytest.mark.slow
def test_a_router_that_loses_only_its_own_answers_is_no_fault(fabric):
    fabric.rule("leaf1", "output", "meta l4proto icmp numgen random mod 100 < 20 drop")
    assert losing(probe(fabric, "--flows", 64, status=0)) == {"10.0.0.1"}


@pytest.mark.slow
@pytest.mark.parametrize("cause", ["bursts", "a bucket of one token"])
def test_loss_that_no_witness_can_prove_does_not_pass_either(fabric, cause):
    if cause == "bursts":
        fabric.rule("far", "input", "udp dport 33434 numgen inc mod 100 >= 90 drop")
    else:
        fabric.rule("far", "output", "meta l4proto icmp limit rate over 20/second burst 1 packets drop")
        lose(fabric, SPINES, 15)
    assert kinds(probe(fabric, "--timeout", 20)) <= {"random-loss"}


FAULTS = {"mtu": "meta length > 1500 drop", "dscp": "IP dscp 26 IP dscp set 0",
          "cnp-dscp": "IP dscp 48 IP dscp set 8"}


@pytest.mark.slow
@pytest.mark.parametrize("kind", FAULTS)
def test_a_real_fault_is_still_named_at_its_hop_among_random_loss(fabric, kind):
    lose(fabric, ["leaf1"], 15)
    fabric.rule("spine1", "forward", FAULTS[kind])
    result = probe(fabric, "--flows", 32)
    assert kinds(result) == {kind, "random-loss"} and result["judged"] == 32
    assert places(result, kind) == [("10.1.0.2", "10.3.0.2")]
    assert ports(result, kind) == fabric.source_ports_through("spine1")


@pytest.mark.parametrize("fabric, milliseconds", [
    (4, 4), *(pytest.param(*x, marks=pytest.mark.slow) for x in [(4, 10), (4, 68), (6, 100), (4, 1000)])],
    indirect=["fabric"])
def test_a_limit_on_icmp_is_not_taken_for_loss(fabric, milliseconds):
    """1000 ms is Linux's default, and 68 ms is just what one of the probe's paces allows."""
    limit(fabric, milliseconds)
    result = probe(fabric, status=0)
    assert losing(result) == set() and result["arrived_in_a_row"] >= 200
    assert result["hops"][-1]["limited"] > 0 or milliseconds < 50


@pytest.mark.slow
@pytest.mark.parametrize("milliseconds", [50, 1000])
def test_loss_is_found_under_a_limit_on_icmp(fabric, milliseconds):
    limit(fabric, milliseconds)
    lose(fabric, SPINES, 15)
    result = probe(fabric, "--flows", 4)
    assert kinds(result) == {"random-loss"}
    assert all(hop["lost"] == 0 for hop in result["hops"] if hop["hop"] < 3)
    assert sum(hop["lost"] for hop in result["hops"]) <= dropped(fabric, SPINES)


@pytest.mark.slow
def test_a_black_hole_is_found_under_linuxs_default_limit(fabric):
    limit(fabric, 1000)
    fabric.rule("leaf2", "forward", "udp sport 49155 meta length > 1500 drop")
    result = probe(fabric, "--flows", 4, "--timeout", 60)
    assert [(x["what"], x["before"], x["source_ports"]) for x in result["faults"]] == [
        ("mtu", fabric.far, [49155])]


@pytest.mark.parametrize("milliseconds, seconds", [(1000, 2), pytest.param(2500, 30, marks=pytest.mark.slow)])
def test_too_few_answers_are_neither_loss_nor_a_pass(fabric, milliseconds, seconds):
    limit(fabric, milliseconds, ["far"])
    said = " ".join(text(fabric, "--flows", 1, "--timeout", seconds).split())
    assert "Random loss is not ruled out" in said and "flows:" not in said and "arrive with" not in said
