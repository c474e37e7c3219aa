"""Writes each fuzzer's first inputs, made from the project's own samples.   Usage: seeds.py FOLDER"""
import json
import pathlib
import struct
import sys

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "replay"))

from scenarios import ROOT, SCENARIOS  # noqa: E402

VALUES = {"pfc": [3], "app": [{"selector": "dscp", "protocol": 26, "priority": 3}],
          "ets": {"prio_tc": [0, 0, 0, 1, 0, 0, 2, 0], "tc_bw": [20, 80] + [0] * 6,
                  "tc_tsa": ["ets"] * 2 + ["strict"] * 6}}
STATE = {"version": 1, "chassis": "00:00:5e:00:53:02", "peer": "1", "dialect": "cee", "agreed": True,
         "learned": VALUES, "local": VALUES, "owned": VALUES["app"]}
NIC = {"address": "00:00:5e:00:53:02", "driver": "mlx5_core"}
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
    "state": [*(json.dumps(file).encode() for file in (STATE, KEPT, ROSTER)),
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
