"""The real Slurm, with the shipped program as its health check."""
import os
import pathlib
import re
import shutil
import socket
import subprocess

from harness import BUILD, ROOT, run, until

HEALTH = ROOT / "conf/health"


class Controller:
    """A controller on the private loopback. `settings` are further lines of its slurm.conf."""

    def __init__(self, folder, cleanup, *settings):
        self.prefix = pathlib.Path(shutil.which("slurmd-wlm")).parents[1]
        plugins, = self.prefix.glob("lib*/**/slurm*/auth_munge.so")
        self.folder, self.cleanup = folder, cleanup
        self.env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "SLURM_CONF": f"{folder}/slurm.conf",
                    "LD_LIBRARY_PATH": str(plugins.parent)}
        # With jobs tracked by their process group, this plugin touches no cgroup.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "key").write_bytes(os.urandom(64))
        (folder / "key").chmod(0o600)
        (folder / "slurm.conf").write_text("\n".join([
            "ClusterName=test", f"SlurmctldHost={socket.gethostname().split('.')[0]}(127.0.0.1)",
            f"PluginDir={plugins.parent}", f"AuthInfo=socket={folder}/munge", "SlurmUser=root",
            f"StateSaveLocation={folder}", f"SlurmdSpoolDir={folder}", f"SlurmctldPidFile={folder}/ctld.pid",
            f"SlurmdPidFile={folder}/d.pid", "ProctrackType=proctrack/pgid", "MailProg=/bin/true",
            "CommunicationParameters=NoInAddrAny", "ReturnToService=2", *settings, ""]))
        self.serve("munged", "-Ff", f"--key-file={folder}/key", f"--socket={folder}/munge",
                   f"--pid-file={folder}/munge.pid", f"--seed-file={folder}/seed")
        until((folder / "munge").exists)
        # Newer releases tell by its name which of their programs is running.
        for name in ("slurmctld", "slurmd"):
            (folder / name).symlink_to(self.prefix / f"sbin/{name}-wlm")
        self.serve("./slurmctld", "-D")

    def serve(self, *command):
        process = self.cleanup.enter_context(subprocess.Popen(command, env=self.env, cwd=self.folder))
        self.cleanup.callback(process.kill)


class Slurm(Controller):
    """A controller and one node."""

    def __init__(self, folder, cleanup, host, interval=1):
        super().__init__(folder, cleanup, f"HealthCheckProgram={folder}/check",
                         f"HealthCheckInterval={interval}",
                         "NodeName=gpu1 NodeAddr=127.0.0.1", "PartitionName=all Nodes=gpu1 Default=YES")
        settings = " ".join(f"{name}='{value}'" for name, value in self.env.items())
        (folder / "check").write_text(
            f"#!/bin/sh\nenv {settings} {HEALTH}/slurm-health-check -S {host.socket}\necho >>{folder}/runs\n")
        (folder / "check").chmod(0o755)
        # slurmd insists on its helper's and its library's installed paths, which only its own view gets.
        self.serve("unshare", "--mount", "sh", "-c",
                   f"ldconfig -X -C ld.cache {self.env['LD_LIBRARY_PATH']}"
                   " && mount --bind ld.cache /etc/ld.so.cache"
                   f"; test -e /usr/sbin/slurmstepd || {{ mount -t tmpfs none /usr/sbin"
                   f"; ln -s {self.prefix}/sbin/slurmstepd-wlm /usr/sbin/slurmstepd; }}"
                   "; exec ./slurmd -D -N gpu1")

    def node(self):
        text = run("scontrol", "show", "node", "gpu1", env=self.env, status=None).stdout
        state, reason = re.search(r" State=(\S+)", text), re.search(r" Reason=(.*) \[", text)
        # Slurm 24.11 goes on showing the last reason of a node that is back in service.
        return state and state[1], reason[1] if reason and "DRAIN" in state[1] else None

    def update(self, *settings):
        run("scontrol", "update", "NodeName=gpu1", *settings, env=self.env)

    def submit(self, command, output):
        return run("sbatch", "--parsable", "--exclusive", "-o", output, "--wrap", command,
                   env=self.env, cwd=self.folder).stdout.strip()

    def job_state(self, number):
        return re.search(r"JobState=(\S+)", run("scontrol", "show", "job", number, env=self.env).stdout)[1]

    def await_checks(self):
        """Two, since the first may have begun before."""
        before = (self.folder / "runs").stat().st_size
        until(lambda: (self.folder / "runs").stat().st_size >= before + 2)
