"""Captures as people really have them all replay alike."""
import gzip
import json
import os
import pty
import struct
import subprocess

import pytest

import frames as f
from harness import DCBCTL, replay, run

OFFER = f.lldp(*f.roce_offer(), f.name("leaf1"))
NOISE = bytes(12) + b"\x08\x00" + bytes(1400)
STORY = [(0, NOISE), (0.5, f.lldp(f.pfc(4))), (1, NOISE), (2.25, OFFER), (3, b"\1\2")]


def cooked(frame):
    return struct.pack("!HHH", 2, 1, 6) + frame[6:12] + b"\0\0" + frame[12:]


def cooked2(frame):
    return frame[12:14] + struct.pack("!HIHBB", 0, 2, 1, 2, 6) + frame[6:12] + b"\0\0" + frame[14:]


def double_tagged(frame):
    return frame[:12] + bytes.fromhex("88a8006481000009") + frame[12:]


def each(change):
    return [(time, change(frame)) for time, frame in STORY]


def write(folder, data):
    (folder / "capture").write_bytes(data)
    return folder / "capture"


def outcome(result):
    port, = result["ports"]
    return ([(e["time"], e["frame"], e["message"]) for e in result["timeline"]],
            port["pfc"], port["ets"], port["app"])


@pytest.mark.parametrize("data", [
    f.pcap(STORY, nanoseconds=True), f.pcap(STORY, start=2**31 + 10**8), f.pcap(STORY, start=2**31 - 1),
    f.pcap(each(cooked), 113), f.pcap(each(cooked2), 276), f.pcap(each(double_tagged)),
    gzip.compress(f.pcap(STORY)), f.pcap(each(lambda frame: frame + bytes(99)), snap=len(OFFER))],
    ids=["nano", "2041", "2038", "sll", "sll2", "tags", "gzip", "cut-after-end"])
def test_another_form_gives_the_same_story(folder, data):
    expected = outcome(replay(write(folder, f.pcap(STORY))))
    assert expected[1]["nic"]["priorities"] == [3]
    assert (2.45, None, "would write PFC on priority 3") in expected[0]
    assert outcome(replay(write(folder, data))) == expected


def test_gzipped_pcapng_on_standard_input(folder):
    plain = write(folder, f.pcap(STORY))
    run("tshark", "-r", plain, "-F", "pcapng", "-w", folder / "ng")
    piped = subprocess.run([DCBCTL, "-j", "replay", "-"], capture_output=True, check=True,
                           input=gzip.compress((folder / "ng").read_bytes()))
    assert outcome(json.loads(piped.stdout)) == outcome(replay(plain))


def test_time_never_goes_back(folder):
    result = replay(write(folder, f.pcap([(9, f.lldp(f.pfc(4))), (0, OFFER)])))
    assert {e["time"] for e in result["timeline"]} == {0}
    assert result["ports"][0]["pfc"]["nic"]["priorities"] == [3]


@pytest.mark.parametrize("stamps", [[100, *range(0, 70, 10)], [100, 0, *range(110, 170, 10)]],
                         ids=["a step back", "one wrong stamp"])
def test_a_stamp_that_goes_back_folds_no_changes_and_is_warned_of(folder, stamps):
    path = write(folder, f.pcap((time, f.lldp(f.pfc(p))) for p, time in enumerate(stamps)))
    writes = [e for e in replay(path)["timeline"] if e["message"].startswith("would write PFC")]
    assert [e["time"] for e in writes[:3]] == [0.2, 10.2, 20.2]
    assert "go backwards 1 time, first at frame 2" in run(DCBCTL, "replay", path).stderr


@pytest.mark.parametrize("args", [[], ["--as", f.HOST]])
def test_each_interface_of_a_pcapng_file_is_a_link_of_its_own(folder, args):
    (folder / "a").write_bytes(f.pcap([(0, f.lldp(f.pfc(3), port="swp1"))], nanoseconds=True))
    (folder / "b").write_bytes(f.pcap([(1.5, cooked(f.lldp(f.pfc(4), port="swp2")))], 113))
    (folder / "c").write_bytes(f.pcap([(1, NOISE)], 105))
    run("mergecap", "-I", "none", "-w", folder / "ng", *(folder / name for name in "abc"))
    result = replay(folder / "ng", *args)
    assert [(port["name"][17:], port["state"], port["pfc"]["nic"]["priorities"])
            for port in result["ports"]] == [
        ("@0", "agreed", [3]), ("@1", "agreed", [4])]
    assert (result["capture"]["frames"], result["capture"]["seconds"]) == (3, 1.5)
    write(folder, (folder / "ng").read_bytes()[:-5])
    assert "cut short" in run(DCBCTL, "replay", folder / "capture", status=1).stderr


@pytest.mark.parametrize("packer", ["zstd", "xz"])
def test_a_packed_file_is_named_with_a_command_that_works(folder, packer):
    run(packer, "-k", write(folder, f.pcap(STORY)).rename(folder / "my capture"))
    path, = folder.glob("*.*")
    message = run(DCBCTL, "replay", path, status=1).stderr
    assert f"compressed with {packer}" in message
    command = message.split("Run: ")[1].replace("dcbctl", DCBCTL)
    assert "would write PFC on priority 3" in run("sh", "-c", command).stdout


@pytest.mark.parametrize("snap", [35, 40, 60])
def test_a_frame_cut_by_the_snap_length_is_no_withdrawal_and_not_malformed(folder, snap):
    whole = f.pcap([(0, f.lldp(f.pfc(4)))])
    path = write(folder, whole + f.pcap([(1, OFFER)], snap=snap)[24:])
    assert "cut by capture" in run(DCBCTL, "replay", path, status=1).stdout
    port, = replay(path)["ports"]
    assert (port["state"], port["lldp"]["frames_discarded"]) == ("agreed", 0)


@pytest.mark.parametrize("data", [f.pcap(STORY)[:-1], gzip.compress(f.pcap(STORY))[:-6]])
def test_a_cut_file_shows_what_was_read_and_fails(folder, data):
    done = run(DCBCTL, "-j", "replay", write(folder, data), status=1)
    assert "cut short" in done.stderr
    assert json.loads(done.stdout)["ports"][0]["pfc"]["nic"]["priorities"] == [3]


@pytest.mark.parametrize("data, cause", [
    (b"", "is empty"), (b"port eth0 {}\n" * 9, "not a pcap or pcapng capture: it is text"),
    (f.pcap([], link_type=105), "link type is 802.11")])
def test_what_is_no_capture_is_refused_with_the_cause(folder, data, cause):
    assert cause in run(DCBCTL, "replay", write(folder, data), status=1).stderr


def test_pause_frames_are_summed_by_sender_and_priority(folder):
    story = [f.pause(f.SWITCH, {3: 65535}), f.pause(f.SWITCH, {3: 0, 4: 9}), f.pause(f.HOST, 100)]
    assert [tuple(row.values()) for row in replay(write(folder, f.pcap(enumerate(story))))["pauses"]] == [
        (f.SWITCH, 3, 1, 1, 65535), (f.SWITCH, 4, 1, 0, 9), (f.HOST, None, 1, 0, 100)]


def peak_kib(path, **streams):
    child = subprocess.Popen([DCBCTL, "replay", path], stdout=subprocess.DEVNULL, **streams,
                             env={"ASAN_OPTIONS": "quarantine_size_mb=0:malloc_context_size=0"})
    status = f"/proc/{child.pid}/status"
    peak = 0
    while child.poll() is None:
        with open(status) as lines:
            peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
    assert child.returncode == 0
    return peak


def test_memory_is_flat_and_progress_shows_on_a_terminal(folder):
    block = f.pcap([(0, f.lldp(f.pfc(3))), (0, OFFER)] + [(0, NOISE[:60])] * 98)
    master, slave = pty.openpty()
    small = peak_kib(write(folder, block + block[24:] * 1000))
    large = peak_kib(write(folder, block + block[24:] * 10000), stderr=slave)
    assert large - small < 4096
    assert b"262144 frames, 2" in os.read(master, 4096)
