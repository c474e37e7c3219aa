#!/usr/bin/env python3
"""Breaks each of the gate's rules in turn, and fails unless the simulation notices.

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

# The rule, a file of src/core, and a text there with what replaces it.
BREAKS = [
    ("G1", "port.c", "return port->reconcile.round.overtaken;", "return false;"),
    ("G1", "reconcile/permit.c", "if (policy_read_only(self->policy))\n\t\treturn ALL_ITEMS;", ""),
    ("G2", "reconcile/gate.c", " & ~request->begun;", ";"),
    ("G2", "dcbx/guard.c", "bool fixed_table =", "return false;\n\tbool fixed_table ="),
    ("G2", "reconcile/saved.c", "reconcile->move = saved->move;", ""),
    ("G3", "dcbx/guard.c", "\t\tcheck_lossless,\n", ""),
    ("G3", "dcbx/guard.c", "\t\tcheck_bandwidth,\n", ""),
    ("G3", "dcbx/guard.c", "\t\tcheck_unmarked_traffic,\n", ""),
    ("G4", "reconcile/gate.c", "now + FIRST_OFFER_TIME", "now + 2 * FIRST_OFFER_TIME"),
    ("G4", "reconcile/permit.c", "request->applied = move->applied & valid;",
     "request->applied = move->applied;"),
    ("G5", "reconcile/saved.c", "reconcile->bounces = saved->bounces;", ""),
    ("G5", "reconcile/gate.c", "request->limited ? new_risk : 0", "0"),
    ("G6", "drivers/generic.c", ".may_bounce = CHANGES_ANYTHING,", ""),
    ("G7", "reconcile/gate.c", "request->bond_busy ?", "false ?"),
    ("G8", "reconcile/gate.c", "request->unrouting & unasked", "0"),
    ("G8", "reconcile/gate.c", "request->oversize & unasked", "0"),
]


def make_variable(build, name):
    done = subprocess.run(["make", "-s", "-C", build, f"--eval=show:;@echo $({name})", "show"],
                          check=True, capture_output=True, text=True)
    return done.stdout.split()


def verdict(build, folder, file, old, new):
    """What the simulation says of the broken file, whose object goes before the library's own."""
    text = (SOURCE / "src/core" / file).read_text()
    if text.count(old) != 1:
        sys.exit(f"break_rules.py: {file} no longer has this text exactly once: {old!r}")
    (folder / "broken.c").write_text(text.replace(old, new))
    subprocess.run([*make_variable(build, "COMPILE"), "-w", folder / "broken.c", f"{SIMULATION}.o",
                    *make_variable(build, "tests_unit_core_host_test_gate_simulation_LDADD"),
                    "-o", folder / "broken"], cwd=build, check=True)
    done = subprocess.run([folder / "broken"], env={**os.environ, "GATE_RUNS": "5000"},
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    found = re.search(r"seed \d+.*", done.stdout)
    return found and found[0]


def main(build):
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        for rule, *change in BREAKS:
            said = verdict(build, pathlib.Path(folder), *change)
            print(f"{rule} broken in {change[0]}: {said or 'THE SIMULATION DID NOT NOTICE'}", flush=True)
            missed += not said
    return missed > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
