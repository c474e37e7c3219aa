"""Makes one release's folder in tests/released with that release's programs.

tests/README.md has the command. The build must lie in the release's own tree, for its policies.
"""
import json
import os
import pathlib
import shutil
import signal

import pytest

import jobs
import released
from harness import BUILD, DCBXD, replay, run, until

OUT = pathlib.Path(os.environ["OUT"])


@pytest.fixture
def scene(nic, rdma, switch_on, daemon):
    card, switch = released.plug(nic, rdma), switch_on("sw0")
    host = released.start(daemon(released.POLICY % "", start=False))
    released.settle(host, card, switch)
    return card, switch, host


def test_state_recording_and_replies(scene):
    card, _, host = scene
    shutil.copy(host.config, OUT / "scene.conf")
    shutil.copy(released.state_path(host, card), OUT / "state.json")
    host.ctl("capture", "nic0", "-w", OUT / "recording.pcap")
    replayed = replay(OUT / "recording.pcap", "-c", host.config)
    (OUT / "replay.json").write_text(json.dumps(replayed) + "\n")
    (OUT / "replies.jsonl").write_text("".join(json.dumps(one) + "\n" for one in released.replies(host)))


@pytest.mark.skipif("0.1.0" in run(DCBXD, "-V").stdout, reason="that release kept no moves")
def test_moves(scene):
    def saved():
        return json.loads(released.state_path(host, card).read_text())

    card, switch, host = scene
    until(lambda: saved()["gate"]["state"] == "live", timeout=60)
    switch.offer(*released.MOVED_OFFER)
    until(lambda: host.state() == "pending" and saved()["learned"]["pfc"] == [3])
    shutil.copy(released.state_path(host, card), OUT / "state-held.json")
    card.set(delay_ms=3000)
    host.ctl("apply", "nic0")
    until(lambda: (saved()["gate"]["move"] or {}).get("begun"))
    shutil.copy(released.state_path(host, card), OUT / "state-begun.json")
    host.stop(signal.SIGKILL)


def test_rails(realnic, switch_on, daemon, cleanup):
    rails = jobs.rails(realnic, switch_on, cleanup)
    host = released.start(daemon(jobs.OLDER_POLICY, start=False))
    jobs.settle(host, rails, 3)
    host.stop(signal.SIGUSR2)
    for rail in rails:
        shutil.copy(released.state_path(host, rail.card), OUT / f"state-{rail.card.driver}.json")


def test_policies():
    (OUT / "policies").mkdir()
    tree = next(folder for folder in (BUILD, *BUILD.parents) if (folder / "conf/examples").exists())
    for policy in [tree / "conf/dcbxd.conf", *tree.glob("conf/examples/*.conf")]:
        shutil.copy(policy, OUT / "policies")
        meaning = run(DCBXD, "-t", "-v", "-c", policy.name, cwd=OUT / "policies").stdout
        (OUT / "policies" / policy.name).with_suffix(".txt").write_text(meaning)
