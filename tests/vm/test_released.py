"""What version 0.1.0 stored still reads, and nothing that it answered is lost or retyped."""
import json
import re
import signal

import pytest

import released
from harness import DCBXD, becomes, replay, run, stays
from released import SAMPLES


def shape(value, path=""):
    """Each field's path and type. Any value may be null, and JSON has one kind of number."""
    if isinstance(value, dict):
        inner = [shape(item, f"{path}.{key}") for key, item in value.items()]
    else:
        inner = [shape(item, path + "[]") for item in value] if isinstance(value, list) else []
    kind = {int: "float"}.get(type(value), type(value).__name__)
    return {(path, "there"), (path, "there" if value is None else kind)}.union(*inner)


def metrics(text):
    series = {(name, *re.findall(r'(\w+)="', labels))
              for name, labels in re.findall(r"^(\w+)({.*})?", text, re.M)}
    return series | set(re.findall(r"^# TYPE .*", text, re.M))


def test_every_request_is_answered_with_all_of_its_old_fields(nic, rdma, switch_on, daemon):
    card = released.plug(nic, rdma)
    host = daemon(released.POLICY % "")
    released.settle(host, card, switch_on("sw0"))
    samples = map(json.loads, (SAMPLES / "replies.jsonl").read_text().splitlines())
    for old, new in zip(samples, released.replies(host), strict=True):
        assert old["request"] == new["request"]
        assert shape(old) - shape(new) == set(), old["request"]
        old, new = old["reply"], new["reply"]
        assert old.get("error", {}).get("code") == new.get("error", {}).get("code")
        assert metrics(old.get("text", "")) - metrics(new.get("text", "")) == set()


def test_the_state_file_keeps_what_a_silent_switch_had_offered(nic, rdma, switch_on, daemon):
    card, switch = released.plug(nic, rdma), switch_on("sw0")
    host = daemon(released.POLICY % "")
    released.settle(host, card, switch)
    switch.say(None)
    host.stop(signal.SIGUSR2)
    old = SAMPLES / "state.json"
    new = host.state_dir / (card.path("address").read_text().strip() + old.suffix)
    assert new.exists()
    state = json.loads(old.read_text()) | {"index": card.number("ifindex")}
    new.write_text(json.dumps(state))
    writes, flaps = card.writes(), card.flaps()
    host.start()
    becomes(host.pfc, [4])
    # That version left mlx5's headroom as the driver had worked it out without a link.
    becomes(card.writes, writes + 1)
    stays(lambda: (card.writes(), card.flaps(), card.pfc()), (writes + 1, flaps, [4]), 1.5)
    assert "state file" not in host.log


def test_the_recording_replays_to_the_same_values():
    old = json.loads((SAMPLES / "replay.json").read_text())
    new = replay(SAMPLES / "recording.pcap", "-c", SAMPLES / "scene.conf")
    assert shape(old) - shape(new) == set()
    for feature in ("pfc", "ets", "app"):
        for side in ("peer", "operational", "nic"):
            assert new["ports"][0][feature][side] == old["ports"][0][feature][side]


@pytest.mark.parametrize("policy", sorted(SAMPLES.glob("policies/*.conf")), ids=lambda path: path.name)
def test_a_policy_means_what_it_did(policy):
    done = run(DCBXD, "-t", "-v", "-c", policy.name, cwd=policy.parent)
    # The default, which turns global pause off beside PFC, is now called "auto".
    old = policy.with_suffix(".txt").read_text().replace("global-pause = off", "global-pause = auto")
    rest = iter(done.stdout.splitlines())
    # Each search goes on from the last match, so the old lines must all be there, in their order.
    assert [line for line in old.splitlines() if line not in rest] == []
    assert done.stderr == ""
