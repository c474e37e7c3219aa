"""What the README's policy, a restart and an upgrade cost, against what they did in 0.1.0.

released/ has what that version left on each driver: its state file, and the hardware's state.
"""
import signal

import pytest

import released
from hardware import disagreements
from harness import becomes, stays

POLICY = 'port "mlx5 ice bnxt" { profile = roce-training  mtu = 9000 }'
RELEASED_INTERRUPTIONS = {"mlx5": 2, "ice": 5, "bnxt": 2}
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
    for card in cards:
        released.leave_as_first_release(host, card)
    assert_start_is_free(host, cards)
    assert "state file" not in host.log


if released.BUILD:
    def test_an_upgrade_from_the_released_program_writes_nothing(cards, daemon):
        host = released.start(daemon(POLICY, start=False), released.BUILD + "/dcbxd")
        settle(host, cards)
        assert {card.driver: card.flaps() for card in cards} == RELEASED_INTERRUPTIONS
        host.stop(signal.SIGUSR2)
        assert_start_is_free(host, cards)
