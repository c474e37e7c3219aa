#!/usr/bin/env python3
"""Breaks each of the gate's rules in turn, and fails unless the simulation notices.

The few rules whose breach hurts too rarely for the simulation name the scenarios that judge them.

Usage: break_rules.py BUILD     BUILD has been built with "make check". Nothing in it is changed.
"""
import os
import pathlib
import re
import subprocess
import sys
import tempfile

SOURCE = pathlib.Path(__file__).resolve().parents[2]
SIMULATION = "tests/unit/core/host/test_gate_simulation"
SCENARIOS = "tests/unit/core/reconcile/test_use"

# The rule, a file of src/core, and a text there with what replaces it.
BREAKS = [
    ("G1", "port.c", "return reconcile_work(&port->reconcile)->round.overtaken;", "return false;"),
    ("G1", "reconcile/review.c", "if (policy_read_only(in->self.policy) || r->work->round.admitted)",
     "if (r->work->round.admitted)"),
    ("G1, unmanaged tables", "reconcile/wanted.c", "protect_unmanaged(&goal, in->nic);", ""),
    ("G2", "reconcile/commitment.c", "change->waived |= WAIVED_ONCE_BEGUN;", ""),
    ("G2", "protocol/guard.c", "bool fixed_table =", "return false;\n\tbool fixed_table ="),
    ("G2", "reconcile/saved.c", "r->work->commitment = saved->commitment;", ""),
    ("G2, an overtaken move", "reconcile/decision.c", "if (hindrances)\n",
     "if (hindrances || decision_held(decision) & group_items(group))\n"),
    ("G2, marks with their tables", "reconcile/goal.c", "item_at(item)->roce != ROCE_APART",
     "item_at(item)->roce == ROCE_TABLE"),
    ("G2, ECN", "reconcile/wanted.c", "policy->ecn ? BIT(roce.priority) : 0", "UNSET"),
    ("G2, the way back", "reconcile/commitment.c", "free = !back.harm[GROUP_ROCE].interrupts;",
     "free = false;", SCENARIOS),
    ("G2, a job during a move", "reconcile/review.c", "move_meets(r, &in->self, USE_IDLE, now)", "false",
     SCENARIOS),
    ("G2, headroom", "reconcile/reconcile.c", ".headroom_unknown = true", "0"),
    ("G3", "protocol/guard.c", "check_lossless,", ""),
    ("G3", "protocol/guard.c", "check_bandwidth,", ""),
    ("G3", "protocol/guard.c", "check_unmarked_traffic,", ""),
    ("G4, hold", "reconcile/reconcile.c", "now + FIRST_OFFER_TIME", "now + 2 * FIRST_OFFER_TIME"),
    ("G4, apply", "reconcile/commitment.c", "\t\tif (fresh & group_items(group))\n",
     "\t\tif (fresh & group_items(group) && !change->waived)\n", SCENARIOS),
    ("G4, use", "reconcile/gate.c", "needs_idle && c->use == USE_BUSY", "false"),
    ("G4, marks", "reconcile/harm.c", "return write->item == ITEM_RATES;",
     "return write->item != ITEM_PFC;"),
    ("G4, entries", "reconcile/harm.c", "return entry_is_harmless(attempt, ledger, driver, roce);",
     "return true;"),
    ("G4, putting back", "reconcile/gate.c", "is_change || (harm.interrupts && c->link_up)", "is_change"),
    ("G4, asking again", "reconcile/gate.c", "feared & BIT(HELD_FOR_USE)", "false"),
    ("G4, traffic", "model/use.c", "use->traffic = grew && !stale;", "use->traffic = false;"),
    ("G4, 30 s", "model/use.c", "now + SURVEY_INTERVAL + IDLE_TIME", "now + IDLE_TIME / 2"),
    ("G4, 45 s", "model/use.c", "now + SURVEY_INTERVAL + IDLE_TIME", "now + 2 * IDLE_TIME"),
    ("G5", "reconcile/saved.c", "r->work->bounces = saved.bounces;", ""),
    ("G5", "reconcile/gate.c", "c->limited &&", "false &&"),
    ("G6", "drivers/generic.c", ".may_bounce = CHANGES_ANYTHING,", ""),
    ("G6, learning", "reconcile/writes.c", "r->work->ledger.interrupting |= ITEM_BIT(write->item);",
     ";"),
    ("G7", "reconcile/gate.c", "c->bond_busy && (", "false && ("),
    ("G7, the last member", "reconcile/gate.c", "harm.interrupts && c->last_member", "false"),
    ("G8", "reconcile/gate.c", "routes_cost(c->routes, harm.effects)", "routes_cost(c->routes, 0)"),
    ("G8, unknown drivers", "drivers/generic.c", ".closes_port = CHANGES_ANYTHING,", ""),
    ("G8, asking again", "reconcile/gate.c", "? 0 : proposal.harm.effects", "? 0 : 0"),
    ("G9", "reconcile/gate.c", "c->mtu_max && harm.larger_mtu > c->mtu_max", "false"),
]


def make_variable(build, name):
    done = subprocess.run(["make", "-s", "-C", build, f"--eval=show:;@echo $({name})", "show"],
                          check=True, capture_output=True, text=True)
    return done.stdout.split()


def decision(build, folder, file, old, new, judge=SIMULATION):
    """What the judge says of the broken file, whose object goes before the library's own."""
    text = (SOURCE / "src/core" / file).read_text()
    if text.count(old) != 1:
        sys.exit(f"break_rules.py: {file} no longer has this text exactly once: {old!r}")
    (folder / "broken.c").write_text(text.replace(old, new))
    subprocess.run([*make_variable(build, "COMPILE"), "-w", folder / "broken.c", f"{judge}.o",
                    *make_variable(build, "tests_unit_core_host_test_gate_simulation_LDADD"),
                    "-o", folder / "broken"], cwd=build, check=True)
    done = subprocess.run([folder / "broken"], env={**os.environ, "GATE_RUNS": "5000"},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    found = re.search(r"seed \d+.*|FAILED  \] \w+", done.stdout)
    return found and found[0]


def main(build):
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        for rule, *change in BREAKS:
            said = decision(build, pathlib.Path(folder), *change)
            print(f"{rule} broken in {change[0]}: {said or 'NOTHING NOTICED'}", flush=True)
            missed += not said
    return missed > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
