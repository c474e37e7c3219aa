"""A replay's exit status, and what it says of a snap length. editcap cuts, and tshark finds the fields."""
import json
import struct
import xml.etree.ElementTree as ElementTree

import pytest

import frames as f
from harness import DCBCTL, finding_ids, replay, run

OFFER = f.lldp(f.name("leaf1"), *f.roce_offer())
LEVELS = [[], ["--fail-on", "warning"], ["--fail-on", "error"]]


def capture(folder, *frames):
    (folder / "capture").write_bytes(f.pcap(enumerate(frames)))
    return folder / "capture"


def statuses(path, *args):
    return [run(DCBCTL, "replay", path, *args, *level, status=None).returncode for level in LEVELS]


@pytest.mark.parametrize("frames, args, expected", [
    ([OFFER, f.roce(26)], [], [0, 0, 0]), ([OFFER, f.roce(0)], [], [1, 1, 1]),
    ([OFFER, f.pause(f.SWITCH, {5: 9})], [], [1, 1, 0]), ([OFFER], ["--dscp", "0"], [1, 1, 1]),
    ([OFFER], ["--json"], [0, 0, 0]), ([OFFER, f.roce(0)], ["--json"], [1, 1, 1])],
    ids=["clean", "packets-lossy", "a warning", "dscp-lossy", "clean JSON", "lossy JSON"])
def test_findings_decide_the_exit_status_by_their_level(folder, frames, args, expected):
    assert statuses(capture(folder, *frames), *args) == expected


def test_a_finding_that_the_policy_ignores_does_not_fail(folder):
    (folder / "policy").write_text('port "*" { ignore = {lossy-pauses} }')
    assert statuses(capture(folder, OFFER, f.pause(f.SWITCH, {5: 9})), "-c", folder / "policy") == [0, 0, 0]


def test_a_capture_with_nothing_to_judge_does_not_pass(folder):
    path = capture(folder, f.roce(0, port=53))
    assert "no LLDP frame and no RoCE data" in run(DCBCTL, "replay", path, *LEVELS[2], status=1).stderr


def test_another_level_is_refused_as_check_refuses_it(folder):
    said = [run(DCBCTL, *command, "--fail-on", "never", status=2).stderr
            for command in (["check"], ["replay", capture(folder, OFFER)])]
    assert said[0] == said[1] and "takes warning or error" in said[0]


def end_of(folder, frame, field):
    """How many octets of the frame it takes to hold the field."""
    tree = ElementTree.fromstring(run("tshark", "-r", capture(folder, frame), "-Tpdml").stdout)
    found = tree.find(f".//field[@name='{field}']")
    return int(found.get("pos")) + int(found.get("size"))


def at_each_length(folder, frame, form="pcap"):
    """A whole offer, and then the frame cut to 1, 2, 3 and more octets, up to all but one."""
    cut = b"".join(f.pcap([(1, frame)], snap=snap)[24:] for snap in range(1, len(frame)))
    (folder / "cut").write_bytes(f.pcap([(0, OFFER)]) + cut)
    run("editcap", "-F", form, folder / "cut", folder / "converted")
    return folder / "converted"


def cuts(result):
    assert sum(result["capture"]["cut"].values()) == result["capture"]["cut_frames"]
    return {kind: count for kind, count in result["capture"]["cut"].items() if count}


def outer_tag(frame):
    return frame[:12] + bytes.fromhex("88a86064") + frame[12:]


@pytest.mark.parametrize("frame, form", [
    (f.roce(48, cnp=True), "pcap"), (f.roce(48, cnp=True, v6=True), "pcapng"),
    (f.roce(48, cnp=True, pcp=6), "pcapng"), (outer_tag(f.roce(48, cnp=True, v6=True, pcp=6)), "pcap")],
    ids=["IPv4", "IPv6", "a tag", "IPv6 and two tags"])
def test_a_cnp_is_never_lossy_data_wherever_it_is_cut(folder, frame, form):
    port, opcode = (end_of(folder, frame, field) for field in ("udp.dstport", "infiniband.bth.opcode"))
    result = replay(at_each_length(folder, frame, form))
    assert finding_ids(result["ports"][0]) == []
    assert cuts(result) == {"unknown": port - 1, "roce": opcode - port}
    assert [(x["packets"], x["cnps"]) for x in result["roce_packets"]] == [(len(frame) - opcode,) * 2]


def with_octet(frame, offset, value):
    return frame[:offset] + bytes([value]) + frame[offset + 1:]


@pytest.mark.parametrize("frame, field", [
    (f.roce(0, port=53), "udp.dstport"), (with_octet(f.roce(0), 23, 6), "ip.proto"),
    (with_octet(f.roce(0, v6=True), 20, 6), "ipv6.nxt"), (with_octet(f.roce(0), 13, 6), "eth.type")],
    ids=["DNS", "TCP", "TCP over IPv6", "ARP"])
def test_a_cut_frame_is_of_no_concern_once_it_is_seen_to_be_something_else(folder, frame, field):
    needed = end_of(folder, frame, field)
    assert cuts(replay(at_each_length(folder, frame))) == {"unknown": needed - 1}


@pytest.mark.parametrize("quanta, field", [({3: 9}, "macc.cbfc.pause_time.c3"), (9, "macc.pause_time")],
                         ids=["PFC", "PAUSE"])
def test_a_pause_frame_is_counted_or_said_to_be_cut(folder, quanta, field):
    frame = f.pause(f.SWITCH, quanta)
    needed = end_of(folder, frame, field)
    result = replay(at_each_length(folder, frame, "pcapng"))
    assert cuts(result) == {"unknown": 13, "pause": needed - 14}
    assert [row["pauses"] for row in result["pauses"]] == [len(frame) - needed]


NOTE = f.octets(f.HOST) * 2 + b"\x88\xb5" + json.dumps({"dcbxd": 1, "note": "apply"}).encode()


@pytest.mark.parametrize("form", ["pcap", "pcapng"])
@pytest.mark.parametrize("frame, snap, said", [
    (f.roce(0, v6=True), 54, "2 frames, and hides whether RoCE"), (OFFER, 64, "2 LLDP frames"),
    (f.roce(0, v6=True, pcp=0), 64, "2 RoCE packets"), (f.pause(f.SWITCH, {5: 9}), 20, "2 pause frames"),
    (NOTE, 30, "2 recorded notes")], ids=["IPv6", "LLDP", "IPv6 and a tag", "PFC", "a note"])
def test_what_a_snap_length_hides_is_said_and_fails_at_each_level(folder, frame, snap, said, form):
    run("editcap", "-F", form, "-s", snap, capture(folder, frame, frame), folder / "cut")
    (folder / "offer").write_bytes(f.pcap([(0, OFFER)]))
    run("mergecap", "-a", "-F", form, "-w", folder / "both", folder / "offer", folder / "cut")
    done = run(DCBCTL, "replay", folder / "both", "--fail-on", "error", status=1)
    assert f"the snap length has cut {said}" in done.stderr


def test_a_snap_length_that_takes_only_payload_and_a_runt_are_not_mentioned(folder):
    (folder / "capture").write_bytes(f.pcap(
        enumerate([OFFER, f.roce(26, v6=True) + bytes(4096), f.roce(0)[:30]]), snap=len(OFFER)))
    assert run(DCBCTL, "replay", folder / "capture").stderr == ""


def test_a_cut_within_a_cooked_header_is_counted(folder):
    cooked = struct.pack("!HHH8x", 0, 1, 6) + f.roce(0)[12:]
    (folder / "capture").write_bytes(f.pcap([(0, cooked)], 113, snap=15))
    assert cuts(replay(folder / "capture")) == {"unknown": 1}
