"""The units as built, in the boot that systemd plans from the distribution's own. Nothing is started."""
import collections
import os
import pathlib
import re
import shutil
import tempfile

import pytest

from harness import BUILD, ROOT, run

SYSTEMD = "/lib/systemd/systemd"
PACKAGES = ["systemd", "udev", "dbus", "dbus-system-bus-common", "cloud-init", "ifupdown", "network-manager"]
# These can run before sysinit.target, and cloud-init has them do so. NetworkManager cannot.
EARLY_NETWORKS = ["networking.service", "systemd-networkd.service"]
SCHEDULER = (re.search("```ini\n(.*?)```", (ROOT / "docs/health.md").read_text(), re.S)[1] +
             "[Service]\nExecStart=/bin/true\n[Install]\nWantedBy=multi-user.target\n")
TMP_ON_ISCSI = ("[Mount]\nWhat=/dev/sdb\nWhere=/var/tmp\nType=ext4\nOptions=_netdev\n"
                "[Install]\nWantedBy=remote-fs.target\n")
NOBODY = 65534


def cannot_run(why):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"*** THE BOOT ORDER WAS NOT TESTED: {why} ***")


@pytest.fixture(scope="module")
def distribution():
    """The packages' units. They are only unpacked: installed, they would take over this machine's network."""
    for program in (SYSTEMD, "systemctl", "apt-get", "dpkg"):
        if not shutil.which(program):
            cannot_run(f"{program} is missing")
    home = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache")
    cache = home / "dcbxd-boot-units" / "+".join(PACKAGES)
    if cache.exists():
        return cache
    cache.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache.parent) as name:
        stage = pathlib.Path(name)
        done = run("apt-get", "-qq", "-o", "APT::Sandbox::User=root", "download", *PACKAGES,
                   cwd=stage, status=None)
        if done.returncode:
            cannot_run(f"apt-get cannot download the packages, perhaps for want of an update: {done.stderr}")
        for package in stage.glob("*.deb"):
            run("dpkg", "-x", package, stage / "files")
        (stage / "units").mkdir()
        for units in stage.glob("files/**/lib/systemd/system"):
            run("cp", "-a", f"{units}/.", stage / "units")
        # Another run may have got there first.
        run("mv", "-T", stage / "units", cache, status=None)
    return cache


class Boot:
    """A host with cloud-init, one way of setting up the network, dcbxd, and a scheduler that waits for it."""

    def __init__(self, distribution, root, network):
        self.root, self.units = root, root / "usr/lib/systemd/system"
        shutil.copytree(distribution, self.units, symlinks=True)
        (root / "lib").symlink_to("usr/lib")
        for unit in ("dcbxd.service", "dcbxd-wait-online.service"):
            shutil.copy(BUILD / "conf/systemd" / unit, self.units)
        self.add("scheduler.service", SCHEDULER)
        cloud = [unit.name for unit in self.units.glob("cloud-*.service") if "[Install]" in unit.read_text()]
        self.systemctl("enable", "dcbxd.service", "remote-fs.target", network, *cloud)
        # What cloud-init's generator does.
        self.systemctl("add-wants", "multi-user.target", "cloud-init.target")

    def systemctl(self, *args):
        run("systemctl", "--root", self.root, *args)

    def add(self, unit, text):
        (self.units / unit).write_text(text)
        self.systemctl("enable", unit)

    def change_service(self, pattern, replacement):
        service = self.units / "dcbxd.service"
        service.write_text(re.sub(pattern, replacement, service.read_text(), flags=re.M))

    def plan(self):
        """Returns the ordering cycles that systemd reports, and keeps its jobs and their dependencies."""
        run("chmod", "-R", "a+rX", self.root)
        nowhere = str(self.root / "none")
        environment = {"SYSTEMD_UNIT_PATH": f"{self.root}/etc/systemd/system:{self.units}",
                       "SYSTEMD_GENERATOR_PATH": nowhere, "SYSTEMD_ENVIRONMENT_GENERATOR_PATH": nowhere}
        account = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        done = run(SYSTEMD, "--test", "--system", "--unit=multi-user.target", "--no-pager",
                   "--log-target=console", "--log-level=info", env=environment, status=None, **account)
        cycles = re.findall(".*(?:ordering cycle|dependency on).*", done.stderr)
        assert cycles or done.returncode == 0, done.stderr
        self.jobs = set(re.findall(r"Action: (\S+) -> start", done.stdout))
        self.needs = collections.defaultdict(set)
        for section in re.split("(?:->|→) Unit ", done.stdout)[1:]:
            for kind, other in re.findall(r"^\s+(After|Before|Conflicts): (\S+)", section, re.M):
                self.needs[section.partition(":\n")[0], kind].add(other)
        return "\n".join(cycles)

    def waits_for(self, unit):
        """The jobs that finish before this unit's begins. Only jobs pass an ordering on."""
        found, queue = set(), [unit]
        while queue:
            more = (self.needs[queue.pop(), "After"] & self.jobs) - found
            found |= more
            queue += more
        return found


@pytest.fixture
def boot(distribution, folder, network):
    return Boot(distribution, folder, network)


@pytest.mark.parametrize("network", [*EARLY_NETWORKS, "NetworkManager.service"])
def test_it_starts_before_the_network_and_after_what_it_needs(boot, network):
    assert boot.plan() == ""
    assert {"cloud-init-local.service", "scheduler.service", network} <= boot.jobs
    assert "dcbxd.service" in boot.waits_for("network-pre.target") & boot.waits_for(network)
    assert boot.waits_for("dcbxd.service") >= {
        "local-fs.target", "systemd-sysusers.service", "systemd-journald.socket",
        "sys-kernel-config.mount", "sys-kernel-debug.mount"}
    assert boot.waits_for("dcbxd-wait-online.service") >= {"dcbxd.service", network}
    assert "dcbxd-wait-online.service" in boot.waits_for("scheduler.service")
    for unit in ("dcbxd.service", "dcbxd-wait-online.service"):
        assert "shutdown.target" in boot.needs[unit, "Conflicts"] & boot.needs[unit, "Before"]


@pytest.mark.parametrize("network", EARLY_NETWORKS)
def test_the_default_dependencies_would_make_a_cycle(boot):
    boot.change_service("^DefaultDependencies=no$", "")
    assert "dcbxd.service" in boot.plan()


@pytest.mark.parametrize("network", EARLY_NETWORKS)
def test_a_file_system_on_the_network_makes_no_cycle_as_it_would_with_a_private_tmp(boot):
    boot.add("var-tmp.mount", TMP_ON_ISCSI)
    assert boot.plan() == ""
    assert "dcbxd.service" in boot.waits_for("var-tmp.mount")
    boot.change_service(r"^\[Service\]$", "[Service]\nPrivateTmp=yes")
    assert "dcbxd.service" in boot.plan()
