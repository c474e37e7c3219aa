"""The shipped health checks, each under the contract of its caller. Slurm is the real one."""
import json
import os
import signal

import pytest

import frames as f
from harness import BUILD, becomes, run, stays, until
from slurm import HEALTH, Slurm

POLICY = 'port "h0" { profile = roce  expect { peer = "leaf1" } }'
HOSTILE = f.lldp(f.name("x'; touch pwned; ' | $(id)\nReason=y"), *f.roce_offer())


@pytest.mark.several_users
def test_slurm_drains_and_resumes_only_under_our_own_reason(switch, veth, daemon, folder, cleanup):
    # Slurm resolves no name on a host whose only address is the loopback's.
    veth("a0", "a1")
    run("ip", "address", "add", "192.0.2.1/24", "dev", "a0")
    host = daemon(POLICY)
    slurm = Slurm(folder, cleanup, host)
    becomes(slurm.node, ("IDLE+DRAIN", "dcbxd: h0:not-heard"))
    switch.offer(*f.roce_offer())
    becomes(slurm.node, ("IDLE", None))

    switch.say(HOSTILE)
    becomes(slurm.node, ("IDLE+DRAIN", "dcbxd: h0:wrong-peer"))
    # A switch does not notice a restart, and says nothing until its interval is over.
    switch.say(None)
    host.restart(signal.SIGUSR2)
    slurm.await_checks()
    assert slurm.node() == ("IDLE+DRAIN", "dcbxd: h0:wrong-peer")
    slurm.update("State=RESUME")
    becomes(slurm.node, ("IDLE+DRAIN", "dcbxd: h0:wrong-peer"))
    switch.offer(f.pfc())
    until(lambda: "dcbxd: h0:offer-refused" in slurm.node()[1])
    switch.offer(*f.roce_offer())
    becomes(slurm.node, ("IDLE", None))

    slurm.update("State=DRAIN", "Reason=a bad GPU")
    for frame in (HOSTILE, f.lldp(f.name("leaf1"), *f.roce_offer())):
        switch.say(frame)
        slurm.await_checks()
        assert slurm.node() == ("IDLE+DRAIN", "a bad GPU")

    slurm.update("State=RESUME")
    switch.offer(f.pfc(3, 4, 5), *f.roce_offer()[1:])
    becomes(host.findings, ["extra-lossless"])
    slurm.await_checks()
    stays(lambda: slurm.node()[1], None, 0.2)
    host.stop(signal.SIGKILL)
    becomes(lambda: slurm.node()[1], "dcbxd: dcbxd:no-answer")
    assert not (folder / "pwned").exists()


def test_the_nhc_check_gives_die_only_text_that_is_safe_to_evaluate(switch, daemon, folder):
    def nhc():
        """NHC's die puts its text in single quotes and evaluates it."""
        script = f"""die() {{ eval echo "'$2'"; }}; . {HEALTH}/dcbxd.nhc; check_dcbx -S {host.socket}"""
        done = run("bash", "-c", script, status=None, cwd=folder,
                   env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"})
        return done.returncode, done.stdout

    host = daemon(POLICY)
    switch.offer(*f.roce_offer())
    becomes(nhc, (0, ""))
    switch.say(HOSTILE)
    becomes(nhc, (1, "check_dcbx: h0:wrong-peer\n"))
    host.stop()
    assert nhc() == (1, "check_dcbx: dcbxd:no-answer\n") and not (folder / "pwned").exists()


def test_the_nhc_check_finds_a_dcbctl_from_source_under_nhcs_own_path(switch, daemon):
    host = daemon(POLICY)
    switch.offer(*f.roce_offer())
    host.ctl("wait")
    run("unshare", "--mount", "bash", "-ec",
        f"mount --bind {BUILD} /usr/local/sbin; PATH=/sbin:/usr/sbin:/bin:/usr/bin"
        f"; . {HEALTH}/dcbxd.nhc; check_dcbx -S {host.socket}")


def test_the_node_problem_rule_is_ok_a_problem_or_unknown(switch, daemon):
    monitor = json.loads((HEALTH / "node-problem-detector.json").read_text())
    rule, = monitor["rules"]
    assert rule["condition"] == monitor["conditions"][0]["type"] and rule["path"].endswith("/dcbctl")

    def plugin():
        done = host.ctl(*rule["args"], status=None)
        return done.returncode, done.stdout.strip()

    host = daemon(POLICY)
    switch.offer(*f.roce_offer())
    becomes(plugin, (0, "ok"))
    switch.say(HOSTILE)
    becomes(plugin, (1, "h0:wrong-peer"))
    host.stop()
    assert plugin() == (3, "dcbxd:no-answer")
