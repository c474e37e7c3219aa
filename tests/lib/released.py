"""Scenes, played to each release to make the samples in tests/released, and to this version to compare."""
import json
import os
import time

import frames as f
from harness import ROOT, becomes, sh, until

SAMPLES = ROOT / "tests/released"
RELEASES = ["0.1.0", "0.2.0"]
# A folder with the programs of a release, for the tests that can also upgrade from the real thing.
BUILD = os.environ.get("DCBXD_RELEASED_BUILD")
POLICY = 'port "nic0" { profile = roce-training  buffers = auto  disruptive = hold  %s }\n'
BASICS = [f.frame_size(1518), f.management("192.0.2.1"), f.vlan_name(3, "roce")]
OFFER = [*f.roce_offer(4), *BASICS]
MOVED_OFFER = [*f.roce_offer(3), *BASICS]
# In this order, the dry run has writes to list, and "apply" has held ones.
REQUESTS = [
    {"version": 1, "command": "show"}, {"command": "show", "brief": True, "ports": ["nic0"]},
    {"command": "peer"}, {"command": "check", "dscp": 26}, {"command": "counters"}, {"command": "history"},
    {"command": "capture", "ports": ["nic0"]}, {"command": "metrics"},
    {"command": "show", "ports": ["none"]}, {"command": "dance"}, {"version": 2, "command": "show"},
    {"command": "reload", "dry_run": True}, {"command": "reload"}, {"command": "apply", "ports": ["nic0"]}]


def plug(nic, rdma):
    card = nic("mlx5")
    sh("ip link set nic0 mtu 9000; ip address add 192.0.2.2/24 dev nic0")
    rdma("mlx5")
    return card


def settle(host, card, switch):
    switch.offer(*OFFER)
    until(lambda: card.pfc() == [4] and host.state() == "agreed" and host.port()["settled"])
    until(lambda: any(row["rate"] is not None for row in host.port()["counters"]))


def replies(host):
    """A released client repeats a request that is answered with "again"."""
    def answer(request):
        reply = host.ask(**request)
        return reply.get("error", {}).get("code") != "again" and reply

    host.config.write_text(POLICY % "willing = false  pfc { priorities = 5 }  roce { priority = 5 }")
    return [{"request": request, "reply": until(lambda: answer(request))} for request in REQUESTS]


def start(host, program=None):
    """Starts a released daemon, which knows no --persist-dir. The next start is of this version again."""
    command = host.command
    host.command = [program or command[0],
                    *(word for word in command[1:] if word not in ("--persist-dir", host.kept_dir))]
    host.start()
    host.command = command
    return host


def state_path(host, card):
    return host.state_dir / (card.path("address").read_text().strip() + ".json")


def shifted(value, by, key=""):
    """A state file's times count from the boot, and 0 is none."""
    if isinstance(value, dict):
        return {name: shifted(item, by, name) for name, item in value.items()}
    if isinstance(value, list):
        return [shifted(item, by, key) for item in value]
    return max(1, value + by) if key.endswith(("_at", "until")) and value else value


def install_state(host, card, sample):
    """As if the release had written it a moment ago, for this card."""
    state = json.loads(sample.read_text())
    age = int(time.monotonic() * 1000) - state.get("gate", {}).get("saved_at", 0)
    host.state_dir.mkdir(exist_ok=True)
    state_path(host, card).write_text(json.dumps(shifted(state, age) | {"index": card.number("ifindex")}))


# What 0.1.0 did for the README's profile on ports named after their drivers, with no switch.
LEFT_BY_FIRST = ROOT / "tests/vm/drivers/released"
THREE_CLASSES = "prio-tc all:0 3:1 6:2 tc-tsa all:strict 0:ets 1:ets tc-bw all:0 0:20 1:80"
FIRST_WRITES = {
    "mlx5": f"""ethtool -A mlx5 rx off tx off
        dcb app add dev mlx5 dscp-prio 26:3 48:6
        dcb ets set dev mlx5 {THREE_CLASSES}""",
    "ice": """dcb app add dev ice dscp-prio 26:3 48:6
        dcb ets set dev ice tc-tsa all:ets 6:strict tc-bw 0:4 1:4 2:3 3:80 4:3 5:3 6:0 7:3""",
    "bnxt": f"""ethtool -A bnxt rx off tx off
        dcb app add dev bnxt ethtype-prio 0x8915:3 dgram-port-prio 4791:3 dscp-prio 26:3 48:6
        dcb ets set dev bnxt {THREE_CLASSES}"""}


def leave_as_first_release(host, card):
    sh(f"""ip link set {card.name} mtu 9000
        {FIRST_WRITES[card.driver]}
        dcb pfc set dev {card.name} prio-pfc 3:on""")
    becomes(card.carrier, 1)
    assert card.path("sim/hw").read_text() == (LEFT_BY_FIRST / f"{card.driver}.hw").read_text()
    install_state(host, card, LEFT_BY_FIRST / f"{card.driver}.json")
