"""Slurm and dcbxd roll a change of the switch out between two jobs, and nobody types a command."""
import os
import re
import subprocess
import time

import pytest

import jobs
from harness import ROOT, becomes, run, until
from slurm import Slurm

POLICY = re.search(r"^port .*fail = {change-pending}.*", (ROOT / "docs/change.md").read_text(), re.M)[0]
# They take about a minute, which is twice the time after which a port counts as idle.
ROUNDS = 150


class BatchJob(jobs.Job):
    """Slurm starts the client, which checks its data and ends by itself."""

    def __init__(self, cable, slurm):
        self.slurm = slurm
        super().__init__(cable)

    def start(self, *command):
        self.number = self.slurm.submit(" ".join([*command, "-V", "-C", str(ROUNDS)]), self.output.name)

    def progress(self):
        with open(self.output.name) as output:
            return output.read().count("ping data")


@pytest.mark.slow
def test_a_node_drains_takes_the_change_after_its_job_and_returns(realnic, switch_on, daemon, folder, cleanup,
                                                                  monkeypatch):
    monkeypatch.setenv("PATH", "{0}/usr/bin:{0}/usr/sbin:{1}".format(*map(os.getenv, ("SLURM_ROOT", "PATH"))))
    run("hostname", "localhost")
    rail, = jobs.rails(realnic, switch_on, cleanup, ["mlx5"])
    # Both ends of the cable are on this host, which no real rail's subnet is.
    host = daemon(POLICY + ' port "rail0" { ignore = {arp-flux, no-route} }')
    jobs.settle(host, [rail], 3)
    slurm = Slurm(folder, cleanup, host, interval=5)
    becomes(slurm.node, ("IDLE", None), 60)
    job = BatchJob(rail, slurm)
    jobs.spawn(cleanup, "rping", "-s", "-a", rail.far, "-p", "7175", stderr=subprocess.DEVNULL)
    queued = slurm.submit(f"cat {rail.card.path('sim/flaps')}"
                          f"; rping -c -V -C 3 -I {rail.near} -a {rail.far} -p 7175", folder / "queued")

    rail.offer(4)
    moved = time.monotonic()
    until(lambda: slurm.node()[0] == "ALLOCATED+DRAIN")
    assert "rail0:change-pending" in slurm.node()[1]
    while job.progress() < ROUNDS:
        jobs.assert_unhurt([job], 0)
        time.sleep(0.2)
    assert time.monotonic() - moved > jobs.IDLE + 10
    becomes(lambda: slurm.job_state(job.number), "COMPLETED")
    assert (job.marks(), [*job.harm()], slurm.job_state(queued)) == ({26}, [], "PENDING")

    # The next job starts only once the NIC has the new values, and gets the new mark.
    becomes(lambda: slurm.job_state(queued), "COMPLETED", jobs.CATCH_UP + 60)
    assert rail.runs(4) and 34 in job.marks()
    assert job.flaps < int((folder / "queued").read_text().split()[0]) == rail.card.flaps()
    becomes(slurm.node, ("IDLE", None))
