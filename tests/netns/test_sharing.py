"""Plain LLDP, a silent port, our identity at the switch, and another agent on the same wire."""
import time

import frames as f
from harness import becomes, stays, until

MAC_PHY = f.tlv(127, bytes.fromhex("00120f01") + bytes(5))
CHASSIS_ID, PORT_ID = 1, 2
DCBX = range(9, 13)


def ours(switch):
    return [frame for frame in switch.heard if f.DOT1 + b"\x0b" in frame.tlvs]


def test_without_dcbx_a_port_speaks_plain_lldp_and_adopts_nothing(switch, daemon):
    host = daemon('port "h0" { profile = roce  dcbx = false }')
    switch.offer(*f.roce_offer(4))
    until(lambda: host.port()["neighbors"])
    assert 5 in switch.last().tlvs and "dcbx = false" in host.ctl("export", "nxos", status=1).stderr
    assert not any(f.DOT1 + bytes([subtype]) in frame.tlvs for frame in switch.heard for subtype in DCBX)
    assert (host.state(), host.pfc(), host.ctl("check", "--format", "brief").stdout) == ("lldp", None, "ok\n")


def test_a_port_that_does_not_transmit_still_follows_the_switch(switch, daemon):
    host = daemon('port "h0" { profile = roce  transmit = false }')
    switch.offer(*f.roce_offer(4))
    becomes(host.pfc, [4])
    assert "name the ports" in host.ctl("export", "lldpd", status=1).stderr
    host.stop()
    stays(lambda: switch.heard, [], 0.3)


def test_a_new_identity_replaces_the_old_one_at_the_switch(switch, daemon):
    host = daemon('port "h0" {}')
    old = switch.last().tlvs
    host.reload('port "h0" { port-id = name  chassis-id = "gpu7" }')
    becomes(lambda: (switch.last().tlvs[CHASSIS_ID], switch.last().tlvs[PORT_ID]), (b"\7gpu7", b"\5h0"))
    assert [(frame.tlvs[CHASSIS_ID], frame.tlvs[PORT_ID]) for frame in switch.heard if not frame.ttl] == [
        (old[CHASSIS_ID], old[PORT_ID])]


def test_a_record_keeps_the_ports_identity_and_its_silence(switch, daemon):
    host = daemon('port "h0" { port-id = name  chassis-id = "rack 7"  transmit = false }')
    host.reload(host.ctl("export", "conf").stdout)
    assert host.port()["lldp_policy"] == {"transmit": False, "port_id": "name", "chassis_id": "rack 7"}
    stays(lambda: switch.heard, [], 0.3)


def test_our_frame_follows_another_agents_at_once_but_within_a_limit(switch, switch_on, daemon):
    host = daemon('port "h0" { willing = false  pfc { priorities = 3 }  tx-interval = 3600 }')
    until(lambda: ours(switch))
    other = switch_on("h0")
    for ttl in (0, 120):
        before = len(ours(switch))
        other.send(f.lldp(MAC_PHY, source=f.HOST, ttl=ttl))
        until(lambda: len(ours(switch)) > before)
    finding, = [x for x in host.port()["findings"] if x["id"] == "second-agent"]
    assert finding["command"].startswith("dcbctl export lldpd -w /etc/lldpd.d/")
    assert "configure ports h0 lldp status rx-only\n" in host.ctl("export", "lldpd").stdout
    before, started = len(ours(switch)), time.monotonic()
    for _ in range(100):
        other.send(f.lldp(MAC_PHY, source=f.HOST))
        time.sleep(0.01)
    until(lambda: switch.heard[-1] in ours(switch))
    assert len(ours(switch)) - before <= 6 + time.monotonic() - started
