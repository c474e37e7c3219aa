"""Generated hosts: the gate is green exactly when real RoCE arrives by its own rail, lossless at both ends.

HOST_FIRST and HOST_RUNS choose the seeds. HOST_SEED runs one seed, and prints it in full.
With -v, each seed gets a line.
"""
import collections
import contextlib
import itertools
import json
import os
import time

import pytest

from host_plan import Plan
from host_site import Site, build_core, describe
from host_traffic import FarEnd, Traffic

ONLY = os.environ.get("HOST_SEED")
FIRST = int(ONLY or os.environ.get("HOST_FIRST") or 0)
SEEDS = range(FIRST, FIRST + (1 if ONLY else int(os.environ.get("HOST_RUNS") or 300)))
IN_CHECK = 4
# Longer than dcbxd waits for a neighbour to speak, or for a port to be idle.
QUIET_SECONDS, LOOK_SECONDS = 40, 4


@pytest.fixture(scope="module")
def far_end():
    if not os.path.exists("/sys/module/realnic"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("THE DRIVERS' SOURCE IS MISSING")
    with contextlib.ExitStack() as cleanup:
        build_core(cleanup)
        yield cleanup.enter_context(contextlib.closing(FarEnd()))


@pytest.fixture(scope="module")
def say(pytestconfig):
    def past_the_capture(text):
        with pytestconfig.pluginmanager.getplugin("capturemanager").global_and_fixture_disabled():
            print(f"\n{text}", flush=True)
    return past_the_capture


@pytest.fixture(scope="module")
def tally(say):
    counts = collections.Counter()
    yield counts
    say("generated hosts: " + ", ".join(f"{counts[kind]} {kind}" for kind in
                                        ("healthy", "broken", "falsely green", "falsely red")))


def come_to_rest(site):
    """By the firmware's count of commands, so that dcbxd does not say when it is to be judged."""
    counts = collections.deque(maxlen=QUIET_SECONDS // LOOK_SECONDS + 1)
    for _ in range(10 * counts.maxlen):
        counts.append(site.firmware_commands())
        if len(counts) == counts.maxlen and counts[0] == counts[-1]:
            return
        time.sleep(LOOK_SECONDS)
    raise AssertionError("dcbxd does not stop writing")


def errors(gate):
    return [f"{port['name']}:{found['id']}" for port in json.loads(gate.stdout)["ports"]
            for found in port["findings"] if found["severity"] == "error"]


def misjudgement(plan, harm, gate):
    """A rail that is hurt must be among those that the gate names, even if another is red too."""
    if not harm:
        return "falsely red" if gate.returncode else None
    ready = {port["name"]: port["ready"] for port in json.loads(gate.stdout)["ports"]}
    missed = any(all(ready[port.name] for port in rail.ports) for rail in plan.rails if rail.number in harm)
    return "falsely green" if missed or not gate.returncode else None


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.slow] * (n >= IN_CHECK))
                                  for n, seed in enumerate(SEEDS)])
def test_the_gate_agrees_with_the_traffic(far_end, tally, say, cleanup, daemon, pytestconfig, seed):
    plan = Plan(seed)
    site = Site(plan, cleanup)
    host = daemon(plan.policy(), start=False)
    if plan.daemon_first:
        host.start()
        come_to_rest(site)
    site.add_network()
    if not plan.daemon_first:
        host.start()
    come_to_rest(site)
    gate = host.ctl("--json", "check", "--fail-on", "error", status=None)
    assert gate.returncode in (0, 1), gate
    with host.hushed():
        harm = Traffic(site, far_end, cleanup).harm
    wrong = misjudgement(plan, harm, gate)
    tally.update(["broken" if harm else "healthy", wrong])
    summary = f"seed {seed}: {wrong or 'judged right'}; {plan.mistakes}; harm {harm}; errors {errors(gate)}"
    if wrong or ONLY:
        say(f"{summary}\n{describe(plan)}\n{host.ctl('check', '--explain', status=None).stdout}")
    elif pytestconfig.getoption("verbose") >= 0:
        say(summary)
    if wrong:
        pytest.fail(summary, pytrace=False)


def working_plans():
    """Hosts that were set up by hand without a mistake, and that dcbxd only observes."""
    plans = map(Plan, itertools.count(FIRST))
    return (plan for plan in plans if not (plan.mistakes or plan.managed or plan.lossy))


@pytest.mark.slow
@pytest.mark.parametrize("plan", [*itertools.islice(working_plans(), len(SEEDS[::10]))],
                         ids=lambda plan: str(plan.seed))
def test_after_the_suggestion_a_working_hosts_traffic_goes_where_it_went(far_end, cleanup, daemon, plan):
    site = Site(plan, cleanup)
    site.add_network()
    host = daemon('port "*" { observe = true }')
    come_to_rest(site)
    before = Traffic(site, far_end, cleanup)
    suggested = host.ctl("suggest").stdout
    print(describe(plan), suggested, sep="\n")
    host.reload(suggested)
    host.ctl("apply", "--all")
    come_to_rest(site)
    after = Traffic(site, far_end, cleanup)
    assert before.ways and (after.harm, after.ways) == (before.harm, before.ways)
