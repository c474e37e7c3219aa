"""Killed at random moments, with failing writes mixed in."""
import json
import random
import signal
import time

import pytest

import frames as f
from harness import until

KILLS_PER_CHECK = 4


def offer_number(n):
    priority = 2 + n % 3
    table = f.TABLE_40_60 if n % 2 else f.TABLE_10_80_10
    apps = f.app((f.DSCP, 10 + n % 7, priority), (f.TCP, 1000 + n % 5, 1))
    expected = ([priority], f.eight(table[1]),
                [("dscp", 10 + n % 7, priority), ("tcp", 1000 + n % 5, 1)])
    return [f.pfc(priority), f.ets_reco(table), apps], expected


@pytest.mark.parametrize("kills", [12, pytest.param(200, marks=pytest.mark.slow)])
def test_it_always_converges_and_the_state_file_always_loads(bench, kills):
    chance = random.Random(1)
    card, switch, host = bench("plain", interval=0.1)
    card.set(delay_ms=15)
    for kill in range(kills):
        offer, expected = offer_number(kill)
        card.set(fail_count=chance.choice([0, 0, 1, 2]))
        switch.offer(*offer)
        # Anywhere from before the offer has settled to after the round has ended.
        time.sleep(chance.uniform(0.05, 0.45))
        host.stop(signal.SIGKILL)
        assert all(json.loads(file.read_text())["version"] == 1
                   for file in host.state_dir.glob("*.json"))
        host.start()
        if kill % KILLS_PER_CHECK == KILLS_PER_CHECK - 1:
            card.set(fail_count=0)
            until(lambda: host.state() == "agreed")
            assert (card.pfc(), card.shares(), card.apps()) == expected
    assert "state file" not in host.log
