"""Looking before a change and explaining afterwards: scan, the dry run of a file, history and reports."""
import glob
import json
import os
import re
import signal
import subprocess
import time

import pytest

import frames as f
from harness import DCBCTL, becomes, run, sh, until

POLICY = 'port "h0" { pfc { priorities = {3} } }'
SECRETS = ["gpu7", "cluster.example", "leaf-acme", "old-spine", "SN12345678", "192.0.2.77", "203.0.113.9",
           "2001:db8::77", "vlan-of-acme", "uplink to", f.HOST, f.SWITCH]


def test_scan_of_a_host_without_a_nic_fails_and_leaves_nothing(nothing_left, switch):
    done = run(DCBCTL, "scan", "--format", "brief", status=1)
    assert done.stdout == "dcbxd:no-port\n" and not switch.heard


@pytest.fixture
def nothing_left():
    before = set(glob.glob("/tmp/dcbctl-scan.*"))
    yield
    becomes(lambda: set(glob.glob("/tmp/dcbctl-scan.*")) - before, set())


@pytest.mark.several_users
def test_scan_says_that_it_needs_root(nothing_left):
    said = run("setpriv", "--bounding-set=-net_raw", "--inh-caps=-net_raw", DCBCTL, "scan", status=1).stderr
    assert "run it as root" in said


def test_a_dry_run_of_a_file_counts_the_drop_ins_and_changes_nothing(switch, veth, daemon, folder):
    veth("h1", "s1")
    host = daemon(POLICY)
    drop_ins, candidate = host.config.with_suffix(".conf.d"), folder / "new.conf"
    drop_ins.mkdir()
    (drop_ins / "more.conf").write_text('port "h1" {}')
    before = host.ask(command="show")["host"]
    candidate.write_bytes(b'# caf\xe9\r\nmetrics-listen = "127.0.0.1:9"\r\nport "h0 hO" {}\r\n')
    reply = json.loads(host.ctl("--json", "reload", "--dry-run", "-c", candidate).stdout)
    assert {port["name"]: port["change"] for port in reply["ports"]} == {"h0": "policy", "h1": "new"}
    assert reply["restart"] == "metrics-listen" and any("hO" in warning for warning in reply["warnings"])
    candidate.write_text('port "h0" {\n mut = 9000 }')
    assert f"{candidate}:2:" in host.ctl("reload", "--dry-run", "-c", candidate, status=1).stderr
    assert "-c needs --dry-run" in host.ctl("reload", "-c", candidate, status=2).stderr
    assert host.ask(command="show")["host"] == before and host.names() == ["h0"]


def test_dry_runs_of_different_files_at_once_each_get_their_own_answer(switch, daemon, folder):
    host, runs = daemon(POLICY), []
    for n in range(8):
        (folder / f"{n}.conf").write_text(f'port "absent{n}" {{}}')
        runs.append(subprocess.Popen([DCBCTL, "-S", host.socket, "reload", "--dry-run", "-c",
                                      folder / f"{n}.conf"],
                                     stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True))
    assert [re.findall(r"absent\d", each.communicate()[1]) for each in runs] == \
        [[f"absent{n}"] for n in range(8)]


def test_compare_names_the_host_with_another_policy_or_version(switch, daemon, folder):
    host, fleet = daemon('port "h0" { observe = true }'), folder / "fleet"
    fleet.mkdir()
    switch.offer(f.pfc(3))
    until(lambda: host.port()["settled"])
    policies = ['port "h0" { observe = true }', '# the same\nport "h0"{\n  observe=true\n}',
                'port "h0" { observe = true  tx-hold = 5 }', 'port "h0" { observe = true }']
    for n, policy in enumerate(policies):
        host.reload(policy)
        shown = host.ask(command="show")
        assert f'dcbxd_policy_info{{hash="{shown["host"]["policy_hash"]}"}} 1' in host.ctl("metrics").stdout
        shown["host"].update(name=f"gpu{n}", **({"version": "0.2.0"} if n == 3 else {}))
        shown["ports"][0]["neighbors"][0]["port_id"] = f"swp{n}"
        (fleet / f"{n}.json").write_text(json.dumps(shown))
    lines = run(DCBCTL, "compare", fleet, status=1).stdout.splitlines()
    assert re.fullmatch(r"gpu2: the policy's hash \w{16} \(3 others: \w{16}\)", lines[0])
    assert lines[1].startswith("gpu3: dcbxd 0.2.0 (3 others") and len(lines) == 3


def messages(host, *args):
    return [event["message"] for event in json.loads(host.ctl("--json", "history", *args).stdout)["events"]]


def test_history_outlives_a_crash_a_reboot_and_a_torn_line(switch, daemon):
    switch.offer(f.pfc(3))
    host = daemon(POLICY)
    until(lambda: host.state() == "agreed")
    sh("ip link set s0 down")
    until(lambda: "link down" in (host.kept_dir / "history.jsonl").read_text())
    before = messages(host)
    host.stop(signal.SIGKILL)
    sh(f"rm -r {host.state_dir}")
    with open(host.kept_dir / "history.jsonl", "ab") as kept:
        kept.write(b'{"time_ms":17\0\0\0')
    time.sleep(1.1)
    booted = time.time()
    host.start()
    after = messages(host)
    assert before.count("link down") == 1 and after[:len(before) - 1] == before[:-1]
    assert sum("started with the policy" in message for message in after) == 2
    assert "1 damaged line" in host.ctl("history", "h0").stderr
    for since in (time.strftime("%H:%M:%S", time.localtime(booted)), f"@{int(booted)}"):
        assert "started with" in messages(host, "--since", since)[0] and \
            "link down" not in messages(host, "--since", since)
    assert "link down" in messages(host, "h0", "--since", "2h")
    for wrong in ("25:61", "2026-02-30 01:00"):
        assert "is no time" in host.ctl("history", "--since", wrong, status=2).stderr


def test_the_kept_history_is_bounded_and_a_later_releases_is_not_misread(switch, daemon):
    host = daemon(POLICY, start=False)
    host.kept_dir.mkdir()
    kept, older = host.kept_dir / "history.jsonl", host.kept_dir / "history.jsonl.1"
    older.write_text("the oldest")
    event = json.dumps({"time_ms": 1000, "port": "h0", "cause": "link", "message": "long ago"}) + "\n"
    kept.write_text('{"version":1}\n' + event * (2 ** 21 // len(event) + 1))
    host.start()
    until(lambda: kept.exists() and kept.stat().st_size < 10000)
    assert messages(host).count("long ago") <= 100 < messages(host, "--since", "@0").count("long ago")
    older.write_text('{"version":2}\n' + event)
    assert "a later release" in host.ctl("history").stderr and "long ago" not in messages(host)


@pytest.fixture
def reported(switch, daemon, folder, cleanup):
    cleanup.callback(sh, f"hostname {os.uname().nodename}")
    sh("hostname gpu7.cluster.example; ip address add 192.0.2.77/24 dev h0"
       "; ip address add 2001:db8::77/64 dev h0")
    switch.say(f.lldp(f.name("old-spine"), f.pfc(4), source="00:00:5e:00:53:99", ttl=1))
    host = daemon('port "h0" { profile = roce  expect { peer = "leaf-acme-r1*" } }')
    until(lambda: "old-spine" in host.ctl("check", status=1).stdout)
    switch.say(f.lldp(f.name("leaf-acme-r0.cluster.example"), f.tlv(4, b"uplink to GPU7 slot 1"),
                      f.tlv(6, b"SwitchOS, serial SN12345678"), f.management("203.0.113.9"),
                      f.vlan_name(7, "vlan-of-acme"), f.org(b"\x00\x12\xbb", 8, b"SN12345678"),
                      *f.roce_offer()))
    becomes(lambda: [neighbor["system_name"][:4] for neighbor in host.port()["neighbors"]], ["leaf"])
    until(lambda: host.port()["settled"])
    host.ctl("report", "-w", folder / "masked.json")
    host.ctl("report", "--no-mask", "-w", folder / "plain.json")
    return host


def leaks(path):
    text = path.read_text()
    octets = b"".join(bytes.fromhex(run) for run in re.findall(r'"((?:[0-9a-f]{2}){14,})"', text))
    octets += b"".join(bytes.fromhex(run.replace(":", ""))
                       for run in re.findall(r"(?:[0-9a-f]{2}:){3,}[0-9a-f]{2}", text))
    packed = {"192.0.2.77": bytes([192, 0, 2, 77]), "203.0.113.9": bytes([203, 0, 113, 9]),
              f.HOST: f.octets(f.HOST), f.SWITCH: f.octets(f.SWITCH)}
    return [secret for secret in SECRETS if secret.lower() in text.lower() or
            packed.get(secret, secret.encode()).lower() in octets.lower()]


def test_a_masked_report_has_no_secret_left_and_gives_the_same_verdict(reported, folder):
    assert set(leaks(folder / "plain.json")) >= set(SECRETS) - {"2001:db8::77"}
    assert leaks(folder / "masked.json") == []
    for command in (["show"], ["check", "--explain", "h0"], ["check", "--format", "nagios"]):
        live, read = (reported.ctl(*command, *source, status=None)
                      for source in ([], ["--from", folder / "plain.json"]))
        assert (read.stdout, read.returncode) == (live.stdout, live.returncode)
    masked = ["--from", folder / "masked.json"]
    assert run(DCBCTL, "check", "--format", "brief", *masked, status=1).stdout == "h0:wrong-peer\n"
    assert "swp1" in run(DCBCTL, "peer", *masked).stdout and \
        "appeared" in run(DCBCTL, "history", "h0", *masked).stdout
    assert 'port "h0"' in json.loads(masked[1].read_text())["policy"]["ports"][0]["section"]
    assert "has no port 'h9'" in run(DCBCTL, "show", "h9", *masked, status=1).stderr
    frames = [(0, bytes.fromhex(frame["data"])) for frame in json.loads(masked[1].read_text())["frames"]["h0"]
              if "data" in frame]
    (folder / "frames.pcap").write_bytes(f.pcap(frames))
    decoded = run("tshark", "-r", folder / "frames.pcap", "-Y",
                  "lldp.tlv.system.name && !_ws.malformed").stdout
    assert len(decoded.splitlines()) == len(frames) > 2
    compared = run(DCBCTL, "compare", masked[1], folder / "plain.json", status=1).stdout
    assert "masked h0: error wrong-peer" in compared and "Compared 2 hosts" in compared


def test_a_damaged_report_gets_a_clear_error(reported, folder):
    text, path = (folder / "masked.json").read_text(), folder / "damaged.json"
    for damaged, words in ((text[:len(text) // 2], "cut short at line"), ("", "it is no report"),
                           (text.replace('"dcbxd_report": 1', '"dcbxd_report": 2'), "of version 2"),
                           (text.replace('"findings"', '"fundings"'), "missing or damaged"),
                           (text.replace('"error"', '"errror"'), "missing or damaged"),
                           (reported.ctl("--json", "show").stdout, "not what 'dcbctl report' writes")):
        path.write_text(damaged)
        assert words in run(DCBCTL, "check", "--from", path, status=1).stderr
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert "wrong-peer" in run(DCBCTL, "check", "--from", path, status=1).stdout
