"""Writes each fuzzer's first inputs, made from the project's own samples.   Usage: seeds.py FOLDER"""
import json
import pathlib
import struct
import sys

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "replay"))

from scenarios import ROOT, SCENARIOS, f  # noqa: E402

VALUES = {"pfc": [3], "app": [{"selector": "dscp", "protocol": 26, "priority": 3}],
          "ets": {"prio_tc": [0, 0, 0, 1, 0, 0, 2, 0], "tc_bw": [20, 80] + [0] * 6,
                  "tc_tsa": ["ets"] * 2 + ["strict"] * 6}}
STATE = {"version": 1, "chassis": "00:00:5e:00:53:02", "peer": "1", "dialect": "cee", "agreed": True,
         "learned": VALUES, "local": VALUES, "owned": VALUES["app"]}
NIC = {"address": "00:00:5e:00:53:02", "driver": "mlx5_core"}
# The fuzzer's port starts at 1 ms.
HEARD = {**STATE, "index": 102, "gate": {"saved_at": 1}, "evidence": {
    "link_up": True, "up_since": 1, "speaking": True, "ieee_until": -1, "cee_seq_no": 2, "last_discard": 3,
    "pfc_differs_since": 1, "pfc_missing_since": -1, "last_offer": VALUES, "cee_desired": VALUES,
    "neighbors": [{"frame": f.lldp(*f.roce_offer()).hex(), "expires_at": 9000}],
    "last_neighbor": {"frame": f.lldp(port="old").hex(), "expires_at": 1},
    "pfc": {"wait_until": 5, "kept": True}, "link-errors": {"count": 1, "doubtful": 9, "sure_at": 2},
    "write_errors": {"pfc": 5}, "drifted": ["ets"],
    "counters": {"latest_at": 1, "lossy_pauses": 1, "retransmissions": 256, "pressed": 3,
                 "latest": {"pauses_sent": [9999]}, "previous": {"pauses_sent": [0]}}}}
KEPT = {"version": 1, **NIC, "agreed": VALUES, "interrupting": []}
KNOWN = {**NIC, "name": "eth0", "bus": "0000:5e:00.1", "bond": "", "kind": "physical", "can_dcb": True,
         "errors": ["mtu-mismatch"], "roce": {"dscp": 26, "trust": "dscp"},
         "faults": {"link-errors": {"count": 9, "time_ms": 1, "priorities": []}}}
ROSTER = {"version": 1, "machine": "0" * 16, "boot": "0" * 16,
          "ports": [KNOWN, {**KNOWN, "name": "a%ff", "address": "00:00:5e:00:53:03", "lent": True}]}
COMMANDS = ["show", "peer", "capture", "reload", "apply", "check", "counters", "history", "monitor",
            "metrics", "clear"]

SEEDS = {
    "frames": [b"\0" + b"".join(struct.pack("!BH", 20, len(frame)) + frame for _, frame in s.frames)
               for s in SCENARIOS],
    "policy": [b'port "*" {' + path.read_bytes().replace(b"\n#", b"\n").partition(b'" {')[2]
               for path in sorted(ROOT.glob("conf/**/*.conf"))],
    "import": [path.read_bytes() for path in sorted(ROOT.glob("tests/imports/**/*.*"))],
    "state": [*(json.dumps(file).encode() for file in (STATE, HEARD, KEPT, ROSTER)),
              (ROOT / "tests/fuzz/state.json").read_bytes()],
    "request": [json.dumps({"version": 1, "command": c, "ports": ["eth0"], "brief": False}).encode()
                for c in COMMANDS],
    "message": [struct.pack("<BIIH", kind, port, 1, 0) + bytes(400)
                for kind in range(32) for port in (102, 103)],
}

for name, seeds in SEEDS.items():
    folder = pathlib.Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
