"""What the README's policy, a restart and an upgrade cost, against what they did in 0.1.0.

released/ has what that version left on each driver: its state file, and the hardware's state.
"""
import json
import os
import pathlib
import signal

import pytest

from hardware import disagreements
from harness import becomes, sh, stays

POLICY = 'port "mlx5 ice bnxt" { profile = roce-training  mtu = 9000 }'
RELEASED = pathlib.Path(__file__).parent / "released"
RELEASED_INTERRUPTIONS = {"mlx5": 2, "ice": 5, "bnxt": 2}

THREE_CLASSES = "prio-tc all:0 3:1 6:2 tc-tsa all:strict 0:ets 1:ets tc-bw all:0 0:20 1:80"
RELEASED_WRITES = {
    "mlx5": f"""ethtool -A mlx5 rx off tx off
        dcb app add dev mlx5 dscp-prio 26:3 48:6
        dcb ets set dev mlx5 {THREE_CLASSES}""",
    "ice": """dcb app add dev ice dscp-prio 26:3 48:6
        dcb ets set dev ice tc-tsa all:ets 6:strict tc-bw 0:4 1:4 2:3 3:80 4:3 5:3 6:0 7:3""",
    "bnxt": f"""ethtool -A bnxt rx off tx off
        dcb app add dev bnxt ethtype-prio 0x8915:3 dgram-port-prio 4791:3 dscp-prio 26:3 48:6
        dcb ets set dev bnxt {THREE_CLASSES}"""}
# Past the short wait for an offer.
WATCH = 6.5


@pytest.fixture
def cards(nic):
    return [nic(driver, driver, f"sw-{driver}") for driver in RELEASED_INTERRUPTIONS]


def settle(host, cards):
    def look():
        ports = host.ports()
        return [(ports[card.name]["state"], card.pfc(), card.number("mtu"), card.carrier(),
                 disagreements(card, ports[card.name])) for card in cards]
    becomes(look, [("local", [3], 9000, 1, [])] * len(cards))


def assert_start_is_free(host, cards):
    def costs():
        return {card.name: (card.writes(), card.flaps(), card.hw()) for card in cards}
    before = costs()
    host.start()
    settle(host, cards)
    stays(costs, before, WATCH)


def test_the_policy_interrupts_no_more_than_it_did_and_a_restart_writes_nothing(cards, daemon):
    host = daemon(POLICY)
    settle(host, cards)
    for how in (signal.SIGUSR2, signal.SIGKILL):
        host.stop(how)
        assert_start_is_free(host, cards)
    for card in cards:
        assert card.flaps() <= RELEASED_INTERRUPTIONS[card.driver], card.driver


def test_an_upgrade_from_what_the_release_left_writes_nothing(cards, daemon):
    host = daemon(POLICY, start=False)
    host.state_dir.mkdir()
    for card in cards:
        sh(f"""ip link set {card.name} mtu 9000
            {RELEASED_WRITES[card.driver]}
            dcb pfc set dev {card.name} prio-pfc 3:on""")
        becomes(card.carrier, 1)
        assert card.path("sim/hw").read_text() == (RELEASED / f"{card.driver}.hw").read_text()
        state = json.loads((RELEASED / f"{card.driver}.json").read_text())
        address = card.path("address").read_text().strip()
        (host.state_dir / f"{address}.json").write_text(json.dumps(state | {"index": card.number("ifindex")}))
    assert_start_is_free(host, cards)
    assert "state file" not in host.log


if os.environ.get("DCBXD_RELEASED_BUILD"):
    def test_an_upgrade_from_the_released_program_writes_nothing(cards, daemon):
        host = daemon(POLICY, start=False)
        program, host.command[0] = host.command[0], os.environ["DCBXD_RELEASED_BUILD"] + "/dcbxd"
        settle(host.start(), cards)
        assert {card.driver: card.flaps() for card in cards} == RELEASED_INTERRUPTIONS
        host.stop(signal.SIGUSR2)
        host.command[0] = program
        assert_start_is_free(host, cards)
