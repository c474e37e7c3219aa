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
COMMANDS = ["show", "peer", "capture", "reload", "apply", "check", "counters", "history", "monitor",
            "metrics"]

SEEDS = {
    "frames": [b"\0" + b"".join(struct.pack("!BH", 20, len(frame)) + frame for _, frame in s.frames)
               for s in SCENARIOS],
    "policy": [b'port "*" {' + path.read_bytes().replace(b"\n#", b"\n").partition(b'" {')[2]
               for path in sorted(ROOT.glob("conf/**/*.conf"))],
    "import": [path.read_bytes() for path in sorted(ROOT.glob("tests/imports/**/*.*"))],
    "state": [json.dumps(STATE).encode(), (ROOT / "tests/fuzz/state.json").read_bytes()],
    "request": [json.dumps({"version": 1, "command": c, "ports": ["eth0"], "brief": False}).encode()
                for c in COMMANDS],
    "message": [struct.pack("<BIIH", kind, port, 1, 0) + bytes(400)
                for kind in range(24) for port in (102, 103)],
}

for name, seeds in SEEDS.items():
    folder = pathlib.Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
