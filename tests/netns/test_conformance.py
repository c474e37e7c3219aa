"""Cases made from the titles of published test plans. Passing them is not passing those plans."""
import os
import socket

import pytest

import frames as f
from harness import becomes, entries, sh, stays, until

OWN_TABLE = "ets { class 0 { bandwidth = 70 }  class 1 { priorities = {3}  bandwidth = 30 } }"


def test_an_unwilling_port_keeps_its_table_and_says_that_it_is_unwilling(switch, daemon):
    host = daemon('port "h0" { willing = false  %s }' % OWN_TABLE)
    switch.offer(f.ets_reco(f.TABLE_10_80_10))
    until(lambda: host.port()["ets"]["recommended"])
    stays(lambda: (switch.last().shares[:3], switch.last(
    ).tlvs[f.DOT1 + b"\x09"][0] >> 7), ([70, 30, 0], 0), 1)
    assert host.port()["ets"]["operational"]["tc_bw"][:3] == [70, 30, 0]


def recommendation(table, octets):
    return f.org(f.DOT1, 10, (b"\0" + f.ets_tables(table) + bytes(8))[:octets])


@pytest.mark.parametrize("octets", [0, 1, 20])
def test_a_recommendation_that_is_too_short_changes_nothing(switch, daemon, octets):
    host = daemon('port "h0" {}')
    switch.offer(f.pfc(3), recommendation(f.TABLE_10_80_10, 21))
    becomes(lambda: switch.last().shares[:3], [10, 80, 10])
    switch.offer(f.pfc(4), recommendation(f.TABLE_40_60, octets))
    becomes(lambda: switch.last().pfc, [4])
    assert switch.last().shares[:3] == [10, 80, 10] and host.port()["lldp"]["tlvs_discarded"] > 0


def test_the_spare_octets_of_a_recommendation_are_ignored(switch, daemon):
    """IEEE 802.1AB has a receiver take the part that it knows of a TLV that is longer than expected."""
    daemon('port "h0" {}')
    switch.offer(recommendation(f.TABLE_40_60, 29), f.pfc(4))
    becomes(lambda: (switch.last().shares[:3], switch.last().pfc), ([40, 60, 0], [4]))


@pytest.mark.parametrize("spare", [b"\x65", b"\x65\x00"])
def test_spare_octets_after_application_entries_make_no_entry(switch, daemon, spare):
    host = daemon('port "h0" {}')
    switch.offer(f.org(f.DOT1, 12, f.app((f.UDP, 4791, 3))[6:] + spare), f.pfc(3))
    becomes(host.pfc, [3])
    assert entries(host.port()["app"]["operational"]) == [("udp", 4791, 3)]


def test_a_new_host_name_is_advertised_by_the_same_neighbour(switch, daemon, cleanup):
    daemon('port "h0" { tx-interval = 1 }')
    first = switch.last()
    cleanup.callback(socket.sethostname, os.uname().nodename)
    socket.sethostname("renamed")
    becomes(lambda: switch.last().tlvs[5], b"renamed")
    assert {(frame.tlvs[1], frame.tlvs[2], frame.ttl > 0)
            for frame in switch.heard} == {(first.tlvs[1], first.tlvs[2], True)}


def test_both_ends_see_each_other_again_after_all_links_have_flapped_at_once(veth, daemon):
    for n in range(16):
        veth(f"h{n}", f"s{n}")
    leaf = daemon('port "s*" { virtual = true  willing = false  pfc { priorities = {3} } }')
    host = daemon('port "h*" { virtual = true }')

    def cabling():
        return [{name[1:]: (port["state"], [n["port_description"][1:] for n in port["neighbors"]])
                 for name, port in end.ports().items()} for end in (leaf, host)]
    whole = [{str(n): ("agreed", [str(n)]) for n in range(16)}] * 2
    for _ in range(2):
        becomes(cabling, whole)
        sh("for n in $(seq 0 15); do echo link set s$n down; done | ip -batch -")
        until(lambda: all(port["link"] == "down" for port in host.ports().values()))
        sh("for n in $(seq 0 15); do echo link set s$n up; done | ip -batch -")
    becomes(cabling, whole)
