"""RoCE's own packets in a capture. The sums are judged by tshark."""
import collections
import struct

import pytest

import frames as f
from harness import DCBCTL, finding_ids, replay, run

OFFER = f.lldp(f.name("leaf1"), *f.roce_offer())


def capture(folder, *frames):
    (folder / "capture").write_bytes(f.pcap(enumerate(frames)))
    return folder / "capture"


def test_packets_are_summed_by_their_marks_as_tshark_does(folder):
    path = capture(folder, *[f.roce(26)] * 3, f.roce(26, 3), f.roce(26, pcp=3), f.roce(0, 0, v6=True),
                   f.roce(48, cnp=True), f.roce(48, cnp=True, v6=True), f.roce(48), f.roce(26, port=53))
    fields = ["ip.dsfield.dscp", "ipv6.tclass.dscp", "ip.dsfield.ecn", "ipv6.tclass.ecn", "vlan.priority",
              "infiniband.bth.opcode"]
    packets, cnps = collections.Counter(), collections.Counter()
    for line in run("tshark", "-r", path, "-Y", "infiniband", "-Tfields",
                    *(f"-e{x}" for x in fields)).stdout.splitlines():
        dscp4, dscp6, ecn4, ecn6, pcp, opcode = line.split("\t")
        key = int(dscp4 + dscp6), ["not-ect", "ect1", "ect0",
                                   "ce"][int(ecn4 + ecn6)], int(pcp) if pcp else None
        packets[key] += 1
        cnps[key] += opcode == "129"
    assert sum(cnps.values()) == 2
    assert {(x["dscp"], x["ecn"], x["vlan_priority"]): (x["packets"], x["cnps"])
            for x in replay(path)["roce_packets"]} == {key: (packets[key], cnps[key]) for key in packets}


PCP_OFFER = f.lldp(f.pfc(3))


@pytest.mark.parametrize("frames, lossy", [
    ([OFFER, *[f.roce(0)] * 50], "50 of 50"), ([f.roce(0), f.roce(26), OFFER], "1 of 2"),
    ([OFFER, f.roce(26), f.roce(48, cnp=True)], None), ([PCP_OFFER, f.roce(0, pcp=3)], None),
    ([PCP_OFFER, f.roce(26, pcp=0)], "1 of 1"),
    ([OFFER, f.roce(26), f.lldp(*f.roce_offer(4)), f.roce(34)], None)],
    ids=["DSCP 0", "before the offer", "a CNP", "PCP 3", "PCP 0", "a move"])
def test_roce_on_a_lossy_priority_is_a_finding(folder, frames, lossy):
    port, = replay(capture(folder, *frames))["ports"]
    found = [x["evidence"].split(" RoCE")[0] for x in port["findings"] if x["id"] == "packets-lossy"]
    assert found == ([lossy] if lossy else [])


def test_without_lldp_only_a_policy_can_judge_them(folder):
    path = capture(folder, f.roce(0))
    assert "are not judged" in run(DCBCTL, "replay", path, "--fail-on", "error", status=1).stderr
    for profile, expected in (("roce", True), ("roce-lossy", False)):
        (folder / "policy").write_text(f'port "*" {{ profile = {profile} }}')
        assert ("packets-lossy" in finding_ids(replay(path, "-c", folder / "policy")["ports"][0])) == expected


@pytest.mark.parametrize("keys", ["profile = roce  role = compute", 'profile = roce  expect { peer = "x" }'])
@pytest.mark.parametrize("args", [[], ["--fail-on", "error"], ["--driver", "mlx5"]], ids=str)
def test_without_lldp_the_packets_alone_decide(folder, keys, args):
    (folder / "policy").write_text(f'port "rail*" {{ {keys} }}')
    args = ["-c", folder / "policy", "--port", "rail0", *args]
    for dscp, status in ((26, 0), (0, 1)):
        path = capture(folder, f.roce(26), f.roce(dscp))
        said = " ".join(run(DCBCTL, "replay", path, *args, status=status).stdout.split())
        assert "The capture has no LLDP" in said and "waits for" not in said
        assert replay(path, *args)["ports"][0]["ready"] == (status == 0)


@pytest.mark.parametrize("lldp", [[], [OFFER]], ids=["without LLDP", "with an offer"])
def test_a_policy_that_observes_is_judged_by_what_it_would_write(folder, lldp):
    """A capture does not show the NIC, and a blank one would make every packet lossy."""
    (folder / "policy").write_text('port "*" { profile = roce  observe = true }')
    for dscp, status in ((26, 0), (0, 1)):
        path = capture(folder, *lldp, f.roce(dscp))
        said = " ".join(run(DCBCTL, "replay", path, "-c", folder / "policy", status=status).stdout.split())
        assert "as if dcbxd could write" in said


def test_lossy_packets_are_an_error_beside_a_good_offer(folder):
    run(DCBCTL, "replay", capture(folder, OFFER, f.roce(26)), "--fail-on", "error")
    run(DCBCTL, "replay", capture(folder, OFFER, f.roce(0)), "--fail-on", "error", status=1)


def in_ip(protocol, payload, dscp=0):
    return (bytes.fromhex("020000000001 020000000002 0800 45") + bytes([dscp << 2])
            + (20 + len(payload)).to_bytes(2, "big") + bytes([0, 0, 0, 0, 64, protocol, 0, 0])
            + bytes([192, 0, 2, 1, 192, 0, 2, 2]) + payload)


@pytest.mark.parametrize("header", [
    "000088be", "100088be 00000001 1000000100000000", "100022eb 00000001 20000001 00000000 00000000",
    "100022eb 00000001 20000001 00000000 00000001 0c00000000000000", "20006558 00000007"],
    ids=["ERSPAN I", "ERSPAN II", "ERSPAN III", "with a subheader", "GRE"])
def test_a_mirrored_packet_is_judged_by_its_own_marks(folder, header):
    path = capture(folder, OFFER, *(in_ip(47, bytes.fromhex(header) + f.roce(dscp), 26) for dscp in (26, 8)))
    assert run("tshark", "-r", path, "-Y", "infiniband", "-Tfields", "-Eoccurrence=l",
               "-eip.dsfield.dscp").stdout.split() == ["26", "8"]
    assert "1 of 2 RoCE packets" in run(DCBCTL, "replay", path, status=1).stdout


@pytest.mark.parametrize("dscp, status", [(34, 0), (26, 1)])
def test_mirrored_packets_are_judged_by_the_offer_that_is_mirrored_with_them(folder, dscp, status):
    (folder / "policy").write_text('port "*" { profile = roce }')
    erspan = bytes.fromhex("100088be 00000001 1000000100000000")
    frames = f.lldp(*f.roce_offer(4)), f.roce(dscp), f.pause("02:00:00:00:00:09", {4: 9})
    path = capture(folder, *(in_ip(47, erspan + frame) for frame in frames))
    assert len(run("tshark", "-r", path, "-Y", "lldp || macc").stdout.splitlines()) == 2
    said = run(DCBCTL, "replay", path, "-c", folder / "policy", "--fail-on", "error", status=status).stdout
    assert "1 LLDP" in said and replay(path)["pauses"]


@pytest.mark.parametrize("keys, frames, advice", [
    ('port "*" { observe = true }', [], "nor the policy"), ('port "rail*" {}', [OFFER], "with --port")])
def test_a_policy_that_was_given_is_not_asked_for(folder, keys, frames, advice):
    (folder / "policy").write_text(keys)
    path = capture(folder, *frames, f.roce(26))
    said = run(DCBCTL, "replay", path, "-c", folder / "policy", status=1).stderr
    assert advice in said and "with -c" not in said


@pytest.mark.parametrize("name, port, header, cut", [
    ("vxlan", 4789, "0800000000000100", 0), ("vxlan", 8472, "0800000000000100", 0),
    ("geneve", 6081, "0000655800000100", 0), ("geneve", 6081, "0000080000000100", 14),
    ("geneve", 6081, "0200655800000100 01028001 00010002", 0)],
    ids=["VXLAN", "Linux's VXLAN", "Geneve", "IP in Geneve", "Geneve with an option"])
def test_a_packet_in_an_overlay_is_judged_by_its_outer_marks(folder, name, port, header, cut):
    def overlay(inner, dscp):
        payload = bytes.fromhex(header) + inner[cut:]
        return in_ip(17, struct.pack("!4H", 49152, port, 8 + len(payload), 0) + payload, dscp)
    path = capture(folder, OFFER, overlay(f.roce(26), 0), overlay(f.roce(0), 26),
                   overlay(f.roce(0, port=53), 0))
    assert len(run("tshark", "-r", path, f"-dudp.port=={port},{name}", "-Y",
                   f"{name} && infiniband").stdout.splitlines()) == 2
    assert "1 of 2 RoCE packets" in run(DCBCTL, "replay", path, status=1).stdout


def in_ipv6(protocol, payload, dscp):
    return (bytes.fromhex("020000000001 020000000002 86dd") + (6 << 28 | dscp << 22).to_bytes(4, "big")
            + len(payload).to_bytes(2, "big") + bytes([protocol, 64])
            + bytes.fromhex("20010db8" + "00" * 12) * 2 + payload)


@pytest.mark.parametrize("first, headers, cut", [
    (0, "1100 010400000000", 54), (0, "3c00 010400000000 1101 010c000000000000000000000000", 54),
    (43, "2902 040000000000 20010db8000000000000000000000001", 14)],
    ids=["hop by hop", "two headers", "SRv6"])
def test_a_packet_behind_ipv6_extension_headers_is_judged(folder, first, headers, cut):
    path = capture(folder, OFFER, *(in_ipv6(first, bytes.fromhex(headers) + f.roce(26, v6=True)[cut:], dscp)
                                    for dscp in (26, 8)))
    assert len(run("tshark", "-r", path, "-Y", "infiniband").stdout.splitlines()) == 2
    assert "1 of 2 RoCE packets" in run(DCBCTL, "replay", path, status=1).stdout


@pytest.mark.parametrize("outer", [in_ip, in_ipv6])
@pytest.mark.parametrize("protocol, header, v6", [
    (4, "", False), (41, "", True), (47, "00000800", False), (47, "300086dd 00000007 00000001", True)],
    ids=["IPv4", "IPv6", "IPv4 in GRE", "IPv6 in GRE"])
def test_a_packet_in_an_ip_tunnel_is_judged_by_its_outer_marks(folder, outer, protocol, header, v6):
    def tunnel(dscp, inner, **more):
        return outer(protocol, bytes.fromhex(header) + f.roce(inner, v6=v6, **more)[14:], dscp)
    path = capture(folder, OFFER, tunnel(8, 26), tunnel(26, 0), tunnel(0, 0, port=53),
                   in_ip(47, bytes.fromhex("000088be") + tunnel(26, 0)), in_ip(4, tunnel(0, 0)[14:], 26)
                   if outer is in_ip else in_ip(41, tunnel(0, 0)[14:], 26))
    assert len(run("tshark", "-r", path, "-Y", "infiniband").stdout.splitlines()) == 4
    assert {x["dscp"]: x["packets"] for x in replay(path)["roce_packets"]} == {8: 1, 26: 3}
    assert "1 of 4 RoCE packets" in run(DCBCTL, "replay", path, status=1).stdout
