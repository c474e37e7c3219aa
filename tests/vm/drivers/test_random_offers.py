"""Seeded random offers: the hardware must run what `show` says, at no cost that was not foretold."""
import itertools
import random
import time

import pytest

import frames as f
from hardware import disagreements
from harness import PATIENCE, entries, finding_ids

# Ports share a daemon, and so its waits. Each is (options, policy, whether its firmware fails).
PORTS = [("", "", False)] * 3 + [
    ("", "profile = roce", False), ("", "profile = roce  buffers = auto  mtu = 9000", False),
    ("small", "", False), ("small", "", False), ("small", "profile = roce", False),
    ("", "", True), ("", "profile = roce", True)]
# Most offers must be taken, or refusing them all would pass.
MAY_REFUSE = 0.1


def random_table(chance, priorities, most_classes, for_roce):
    """Any class numbers, in any order. Priorities beyond `priorities` go with priority 0."""
    numbers = chance.sample(range(most_classes), chance.randint(1, min(most_classes, 5)))
    classes = [chance.choice(numbers) for _ in range(priorities)]
    classes += classes[:1] * (8 - priorities)
    used = sorted(set(classes))
    shared = chance.sample(used, max(1, len(used) - chance.choice([0, 0, 1, 2])))
    if for_roce and classes[0] not in shared:
        shared[0] = classes[0]
    cuts = [0, *sorted(chance.sample(range(10, 100, 10), len(shared) - 1)), 100]
    shares = {tc: high - low for tc, low, high in zip(shared, cuts, cuts[1:])}
    return (classes, [shares.get(tc, 0) for tc in range(8)],
            [f.ETS if tc in shares else f.STRICT for tc in range(8)])


class Offer:
    """Within what the card can do, and for a profile also within what RoCE's guards allow."""

    def __init__(self, chance, card, for_roce):
        four_classes = card.small and card.driver != "mlx5"
        priorities = 4 if card.small and card.driver == "ice" else 8
        self.table = random_table(chance, priorities, 4 if four_classes else 8, for_roce)
        self.pfc = sorted(chance.sample(range(for_roce, priorities), chance.randint(for_roce, 2)))
        # A few favourites, so that entries are often moved and not only added and removed.
        pool = [10, 11, 24, 26, 46, 63, *chance.sample(range(for_roce, 64), 3)]
        self.app = [(f.DSCP, dscp, chance.randrange(8))
                    for dscp in sorted(set(chance.sample(pool, chance.randint(0, 3))))]
        self.app.append((f.UDP, 4791, chance.choice(self.pfc or [0])))

    def tlvs(self):
        return f.pfc(*self.pfc), f.ets_config(self.table), f.ets_reco(self.table), f.app(*self.app)

    def is_in(self, port, pfc, ets, app):
        """Whether the three named views of `port` have this offer."""
        names = {f.DSCP: "dscp", f.UDP: "udp"}
        table = port["ets"][ets] or {}
        return ((port["pfc"][pfc] or {}).get("priorities") == self.pfc and
                (table.get("prio_tc"), table.get("tc_bw")) == self.table[:2] and
                {(names[s], *rest) for s, *rest in self.app} <= set(entries(port["app"][app] or [])))

    def __repr__(self):
        return f"PFC {self.pfc}, ETS {self.table}, entries {self.app}"


class Trial:
    """One port, through one offer after another."""

    def __init__(self, card, switch, policy, failing):
        self.card, self.switch, self.policy, self.failing = card, switch, policy, failing
        self.offers, self.failures, self.trusted_dscp = [], 0, False
        card.set(flap_ms=50)

    def section(self, observe):
        return 'port "%s" { observe = %s  %s }\n' % (self.card.name, str(observe).lower(), self.policy)

    def offer(self, chance):
        self.offers.append(Offer(chance, self.card, "profile" in self.policy))
        # A new card's first offer goes through, so that failures also meet a card that is set up.
        self.failures = chance.randint(1, 3) if self.failing and len(self.offers) > 1 else 0
        self.trusted_dscp = self.card.hw()["trust_dscp"]
        self.switch.offer(*self.offers[-1].tlvs())

    def unheard(self, port):
        return [] if self.offers[-1].is_in(port, "peer", "recommended", "peer") else ["not heard"]

    def is_beyond_repair(self, port):
        """Two failures leave a driver in a state that no write mends. The port must then say so."""
        if not self.failures or self.card.number("sim/fail_count"):
            return False
        if self.card.driver == "mlx5":
            # A failed removal leaks the count of entries that decides the trust.
            return "trust-unknown" in finding_ids(port)
        # ice marks a DSCP as taken before it enters DSCP mode, and keeps the mark if that fails.
        return (self.card.driver == "ice" and not self.trusted_dscp and port["app"]["error"] and
                "write-failed" in finding_ids(port))

    def faults(self, port):
        if self.is_beyond_repair(port):
            return []
        if port["state"] not in ("agreed", "refused") or not self.card.carrier():
            return [f"{port['state']}: {[finding['evidence'] for finding in port['findings']]}"]
        if port["state"] == "agreed" and not self.offers[-1].is_in(port, *["operational"] * 3):
            return ["agreed, with another offer in force"]
        return disagreements(self.card, port)

    def __repr__(self):
        return (f"{self.card.name} ({self.card.model}; {self.policy}; {self.failures} failures), "
                f"offer {len(self.offers)}: {self.offers[-1]}, after {self.offers[-2:-1]}")


def wait_for_none(host, trials, faults):
    """Polls seldom: on one emulated CPU, each look takes time from the daemon."""
    deadline = time.monotonic() + 2 * PATIENCE
    while True:
        ports = host.ports()
        found = [f"{trial}: {listed}" for trial in trials
                 if (listed := faults(trial, ports[trial.card.name]))]
        if not found:
            return ports
        assert time.monotonic() < deadline, "\n".join(found)
        time.sleep(0.4)


@pytest.mark.parametrize("driver, rounds", [
    ("mlx5", 3), *(pytest.param(driver, 20, marks=pytest.mark.slow) for driver in ("mlx5", "ice", "bnxt"))])
def test_the_hardware_runs_what_show_says_and_the_dry_run_foretells(nic, switch_on, daemon, driver, rounds):
    chance, numbers = random.Random(driver), itertools.count()

    def new_trial(options, policy, failing):
        n = next(numbers)
        card = nic(f"{driver} {options}", f"nic{n}", f"sw{n}")
        return Trial(card, switch_on(card.far, interval=1), policy, failing)

    def policy(observe):
        return "".join(trial.section(observe) for trial in trials)

    trials = [new_trial(*port) for port in PORTS]
    host = daemon(policy(observe=True))
    refused = 0
    for _ in range(rounds):
        # The ports observe while the offers arrive, so that the dry run comes before any write.
        for trial in trials:
            trial.offer(chance)
        wait_for_none(host, trials, Trial.unheard)
        host.config.write_text(policy(observe=False))
        plan = {port["name"]: port["writes"] for port in host.ask(command="reload", dry_run=True)["ports"]}
        for trial in trials:
            trial.card.set(flaps=0, fail_count=trial.failures)
        host.reload(policy(observe=False))
        ports = wait_for_none(host, trials, Trial.faults)
        host.reload(policy(observe=True))
        for index, trial in enumerate(trials):
            port, writes = ports[trial.card.name], plan.get(trial.card.name, [])
            refused += port["state"] == "refused"
            if not trial.failures:
                assert trial.card.flaps() <= sum(write["bounces"] for write in writes), f"{trial}: {writes}"
            elif not trial.is_beyond_repair(port):
                trial.card.set(fail_count=0)
            else:
                trial.switch.close()
                trials[index] = new_trial(*PORTS[index])
                host.reload(policy(observe=True))
    assert refused <= MAY_REFUSE * rounds * len(PORTS)
