"""Makes tests/released with version 0.1.0's programs. docs/testing.md has the command."""
import json
import os
import pathlib
import shutil

import released
from harness import BUILD, DCBCTL, DCBXD, run


def test_record(nic, rdma, switch_on, daemon):
    out = pathlib.Path(os.environ["OUT"])
    card = released.plug(nic, rdma)
    host = daemon(released.POLICY % "")
    released.settle(host, card, switch_on("sw0"))
    shutil.copy(host.config, out / "scene.conf")
    shutil.copy(host.state_dir / (card.path("address").read_text().strip() + ".json"), out / "state.json")
    host.ctl("capture", "nic0", "-w", out / "recording.pcap")
    replayed = run(DCBCTL, "--json", "replay", out / "recording.pcap", "-c", host.config).stdout
    (out / "replay.json").write_text(json.dumps(json.loads(replayed)) + "\n")
    (out / "replies.jsonl").write_text("".join(json.dumps(one) + "\n" for one in released.replies(host)))
    (out / "policies").mkdir()
    for policy in [BUILD / "conf/dcbxd.conf", *BUILD.glob("conf/examples/*.conf")]:
        shutil.copy(policy, out / "policies")
        meaning = run(DCBXD, "-t", "-v", "-c", policy.name, cwd=out / "policies").stdout
        (out / "policies" / policy.name).with_suffix(".txt").write_text(meaning)
