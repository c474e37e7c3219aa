"""What the daemon sends, as tshark reads it, and what it makes of what arrives."""
import os
import signal

import pytest

import dissect
import frames as f
from harness import becomes, entries, sh, stays, until

SWITCH_POLICY = """port "%s" {
    willing = false
    pfc { priorities = {3} }
    ets { recommend = true
          class 0 { bandwidth = 10 }
          class 1 { priorities = {3} bandwidth = 80 }
          class 2 { priorities = {6} bandwidth = 10 } }
    app { priority 0 { default = true }
          priority 3 { ethertype = {0x8915} udp = {4791} dscp = {26} }
          priority 4 { tcp = {3260} port = {4420} } }
}"""
SWITCH_ENTRIES = [("default", 0, 0), ("dscp", 26, 3), ("ethertype", 0x8915, 3), ("port", 4420, 4),
                  ("tcp", 3260, 4), ("udp", 4791, 3)]
TABLE = {"prio_tc": [0, 0, 0, 1, 0, 0, 2, 0], "tc_bw": [10, 80, 10, 0, 0, 0, 0, 0],
         "tc_tsa": ["ets"] * 3 + ["strict"] * 5}


def saved(folder, frame):
    path = folder / "sent.pcap"
    path.write_bytes(f.pcap([(0, frame.data)]))
    return path


def test_tshark_reads_our_dcbx_as_the_policy_says(switch, daemon, folder):
    daemon(SWITCH_POLICY % "h0")
    said = dissect.last_frames(saved(folder, until(lambda: switch.heard)[0]))[f.HOST]
    assert said == {"ttl": 121, "system_name": os.uname().nodename, "pfc": [3], "ets": TABLE,
                    "ets_recommendation": TABLE, "app": SWITCH_ENTRIES, "cee_pfc": None, "cee_groups": None}


def test_tshark_reads_our_basic_tlvs_without_complaint(switch, daemon, folder):
    sh("ip addr add 192.0.2.7/24 dev h0; ip link set h0 mtu 9000")
    daemon('port "h0" {}')
    expected = {"lldp.chassis.id.mac": [f.HOST], "lldp.port.id.mac": [f.HOST],
                "lldp.port.desc": ["h0"], "lldp.mgn.addr.ip4": ["192.0.2.7"],
                "lldp.tlv.system_cap": ["0x0080"], "lldp.ieee.802_3.max_frame_size": ["9022"],
                "lldp.ieee.802_1.aggregation_status": ["0x01"],
                "lldp.dcbx.ieee.willing": ["1", "1"], "_ws.expert": [], "_ws.malformed": []}
    first = until(lambda: switch.heard)[0]
    assert dissect.fields(saved(folder, first), *expected) == [expected]
    assert first.tlvs[6].startswith(b"Linux ")


@pytest.mark.parametrize("key, tlv", [
    ("port-description", 4), ("system-name", 5), ("system-description", 6), ("capabilities", 7),
    ("management-address", 8), ("frame-size", f.DOT3 + b"\4"), ("aggregation", f.DOT1 + b"\7"),
    ("pfc", f.DOT1 + b"\x0b"), ("ets", f.DOT1 + b"\x09")])
def test_the_policy_turns_off_one_tlv_and_no_other(switch, daemon, key, tlv):
    sh("ip addr add 192.0.2.7/24 dev h0")
    host = daemon('port "h0" {}')
    everything = set(switch.last().tlvs)
    assert tlv in everything
    host.reload('port "h0" { advertise { %s = false } }' % key)
    becomes(lambda: set(switch.last().tlvs), everything - {tlv})


def test_a_new_address_is_advertised(switch, daemon):
    daemon('port "h0" {}')
    assert 8 not in switch.last().tlvs
    sh("ip addr add 2001:db8::7/64 dev h0 nodad")
    becomes(lambda: switch.last().tlvs.get(8, b"")[:6], b"\x11\x02\x20\x01\x0d\xb8")


def test_two_daemons_agree(veth, daemon):
    veth("h0", "s0")
    daemon(SWITCH_POLICY % "s0")
    host = daemon('port "h0" {}')
    becomes(host.state, "agreed")
    port = host.port()
    assert port["pfc"]["operational"] == {"priorities": [3], "willing": True}
    assert port["ets"]["operational"] == TABLE
    assert entries(port["app"]["operational"]) == SWITCH_ENTRIES
    assert (port["pfc"]["source"], port["pfc"]["nic"], port["findings"]) == ("peer", None, [])
    assert "no NIC to program" in host.ctl("show", "h0").stdout


def test_it_echoes_what_it_adopts(switch, daemon):
    daemon('port "h0" {}')
    switch.offer(*f.roce_offer())
    becomes(lambda: (switch.last().pfc, switch.last().shares[:3]), ([3], [10, 80, 10]))
    switch.offer(f.pfc(4))
    becomes(lambda: switch.last().pfc, [4])


@pytest.mark.parametrize("how, goodbyes", [(signal.SIGTERM, 1), (signal.SIGINT, 1),
                                           (signal.SIGUSR2, 0)])
def test_only_a_stop_says_goodbye(switch, daemon, how, goodbyes):
    host = daemon('port "h0" {}')
    switch.last()
    host.stop(how)

    def shutdown_frames():
        return [sorted(frame.tlvs) for frame in switch.heard if frame.ttl == 0]
    becomes(shutdown_frames, [[1, 2, 3]] * goodbyes)
    stays(shutdown_frames, [[1, 2, 3]] * goodbyes, 0.3)
    assert not host.socket.exists()


@pytest.mark.parametrize("policy, args", [('port "h0" { observe = true }', []),
                                          ('port "h0" {}', ["-n"])])
def test_an_observer_sends_nothing_exit_included(switch, daemon, policy, args):
    """As reported in:
    https://github.com/intel/openlldp/commit/11f6320f30a2218217f452900931ce469bbcc244
    https://github.com/intel/openlldp/commit/f91cf35f5871ab66f4482a9242c415264314ca84
    """
    host = daemon(policy, *args)
    switch.offer(f.pfc(3))
    becomes(lambda: host.port()["pfc"]["peer"], {"priorities": [3], "willing": False})
    assert (host.port()["lldp"]["transmitting"], host.port()["lldp"]["receiving"]) == (False, True)
    host.stop()
    stays(lambda: switch.heard, [], 0.3)


def test_a_tagged_frame_is_taken_and_its_tag_shown(switch, daemon):
    host = daemon('port "h0" {}')
    switch.offer(f.pfc(3), tag=7 << 13 | 9)
    becomes(host.pfc, [3])
    assert host.port()["neighbors"][0]["vlan_tag"] == {"id": 9, "priority": 7}


def test_frames_for_other_agents_are_not_ours(switch, daemon):
    host = daemon('port "h0" {}')
    switch.send(f.lldp(f.pfc(4), source=f.OTHER, to="01:80:c2:00:00:03"))
    switch.send(f.lldp(f.pfc(3)))
    becomes(host.pfc, [3])
    assert host.port()["lldp"]["frames_in"] == 1


def test_a_neighbour_ages_out_and_is_counted(switch, daemon):
    host = daemon('port "h0" {}')
    switch.send(f.lldp(f.pfc(3), ttl=1))
    becomes(lambda: host.port()["lldp"]["ageouts"], 1)
    assert (host.port()["neighbors"], host.pfc(), host.state()) == ([], [3], "held")


def test_a_peers_text_stays_text_everywhere(switch, daemon):
    host = daemon('port "h0" {}', "-v")
    evil = b"\x1b[2J\nfake: line\x00\xff\x7f%s%n\\\""
    switch.say(f.lldp(f.name(evil), f.tlv(4, evil), f.tlv(6, evil * 9), f.pfc(3), port="\x1b]0;x\a"))
    becomes(host.pfc, [3])
    assert host.port()["neighbors"][0]["system_name"] == r'\x1b[2J\nfake: line\x00\xff\x7f%s%n\\"'
    views = [host.ctl(*args).stdout for args in (["show"], ["show", "h0"], ["peer"])]
    assert max(len(line) for view in views for line in view.splitlines()) <= 80
    for text in [*views, host.ctl("-j", "peer").stdout, host.log]:
        assert all(c == "\n" or " " <= c <= "~" for c in text)
        assert "\nfake" not in text
