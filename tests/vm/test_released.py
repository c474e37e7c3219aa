"""What each release stored still reads, and nothing that it answered is lost or retyped."""
import json
import re
import signal

import pytest

import released
from harness import DCBXD, becomes, replay, run, sh, stays, until
from released import RELEASES, SAMPLES

each_release = pytest.mark.parametrize("samples", [SAMPLES / name for name in RELEASES], ids=RELEASES)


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


@pytest.fixture
def scene(nic, rdma, switch_on, daemon):
    card, switch = released.plug(nic, rdma), switch_on("sw0")
    host = daemon(released.POLICY % "")
    released.settle(host, card, switch)
    return card, switch, host


def upgrade(scene, sample, already_written="true"):
    """The switch falls silent, so only the file can tell what it had offered."""
    card, switch, host = scene
    switch.say(None)
    host.stop(signal.SIGUSR2)
    assert released.state_path(host, card).exists()
    released.install_state(host, card, sample)
    sh(already_written)
    costs = card.writes(), card.flaps()
    host.start()
    assert "state file" not in host.log
    return costs


def test_every_request_is_answered_with_all_of_its_old_fields(scene):
    replies = released.replies(scene[2])
    for release in RELEASES:
        samples = map(json.loads, (SAMPLES / release / "replies.jsonl").read_text().splitlines())
        for old, new in zip(samples, replies, strict=True):
            assert old["request"] == new["request"]
            assert shape(old) - shape(new) == set(), (release, old["request"])
            old, new = old["reply"], new["reply"]
            assert old.get("error", {}).get("code") == new.get("error", {}).get("code")
            assert metrics(old.get("text", "")) - metrics(new.get("text", "")) == set(), release


# 0.1.0 left mlx5's headroom as the driver had worked it out without a link.
@pytest.mark.parametrize("release, repairs", [("0.1.0", 1), ("0.2.0", 0)])
def test_the_state_file_keeps_what_a_silent_switch_had_offered(scene, release, repairs):
    card, _, host = scene
    writes, flaps = upgrade(scene, SAMPLES / release / "state.json")
    becomes(host.pfc, [4])
    becomes(card.writes, writes + repairs)
    stays(lambda: (card.writes(), card.flaps(), card.pfc()), (writes + repairs, flaps, [4]), 1.5)
    assert "state file" not in host.log


def test_a_move_that_was_held_stays_held_until_apply(scene):
    card, _, host = scene
    costs = upgrade(scene, SAMPLES / "0.2.0/state-held.json")
    becomes(host.state, "pending")
    stays(lambda: (card.writes(), card.flaps()), costs, 7)
    host.ctl("apply", "nic0")
    becomes(lambda: (card.pfc(), ("dscp", 26, 3) in card.apps()), ([3], True))


def test_a_move_that_was_begun_is_finished_without_another_apply(scene):
    card, _, host = scene
    upgrade(scene, SAMPLES / "0.2.0/state-begun.json", "dcb app add dev nic0 dscp-prio 26:3")
    becomes(lambda: (card.pfc(), ("dscp", 26, 3) in card.apps()), ([3], True))
    # The switch is silent, and has 35 s to speak once the link is back.
    until(lambda: host.port()["settled"], 45)
    assert card.dcb("buffer")["prio_buffer"] == [0, 0, 0, 1, 0, 0, 0, 0]
    assert "change-pending" not in host.findings()


@each_release
def test_the_recording_replays_to_the_same_values(samples):
    old = json.loads((samples / "replay.json").read_text())
    new = replay(samples / "recording.pcap", "-c", samples / "scene.conf")
    assert shape(old) - shape(new) == set()
    for feature in ("pfc", "ets", "app"):
        for side in ("peer", "operational", "nic"):
            assert new["ports"][0][feature][side] == old["ports"][0][feature][side]


def meaning_today(policy):
    """What the release printed for the policy, but for the defaults that have changed on purpose."""
    meaning = policy.with_suffix(".txt").read_text()
    # No sample asks for "allow", which was the default.
    meaning = meaning.replace("disruptive = allow", "disruptive = idle")
    if policy.parents[1].name == "0.1.0":
        # The default, which turns global pause off beside PFC, is now called "auto".
        meaning = meaning.replace("global-pause = off", "global-pause = auto")
    return meaning


@pytest.mark.parametrize("policy", sorted(SAMPLES.glob("*/policies/*.conf")),
                         ids=lambda path: f"{path.parents[1].name}-{path.name}")
def test_a_policy_means_what_it_did(policy):
    done = run(DCBXD, "-t", "-v", "-c", policy.name, cwd=policy.parent)
    rest = iter(done.stdout.splitlines())
    # Each search goes on from the last match, so the old lines must all be there, in their order.
    assert [line for line in meaning_today(policy).splitlines() if line not in rest] == []
    assert done.stderr == ""
