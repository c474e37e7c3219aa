"""Each way of installing, under systemd. tests/install/run builds them and runs this."""
import json
import pathlib
import pwd
import re
import subprocess

import pytest

import frames as f
import manual
import systemd
from harness import BUILD, ROOT, becomes, sh, stays, until
from host import ecn, give_address
from playbook import Rollout

PACKAGES = BUILD / "packages"
POLICY = pathlib.Path("/etc/dcbxd.conf")
SCHEDULER = (re.search("```ini\n(.*?)```", (ROOT / "docs/health.md").read_text(), re.S)[1] +
             "[Service]\nExecStart=/bin/sleep infinity\n")
DPKG, RPM = "dpkg --no-triggers", "rpm --dbpath /run/rpm --nodeps"
# Install, upgrade, remove. To its scriptlets, an RPM that replaces itself is an upgrade.
MANAGERS = {
    "deb": [f"{DPKG} -i {PACKAGES}/deb/dcbxd_*.deb", f"{DPKG} -i {PACKAGES}/deb/next.deb",
            f"{DPKG} --purge dcbxd"],
    "rpm": [f"{RPM} -i {PACKAGES}/rpm/RPMS/*/dcbxd-[0-9]*.rpm",
            f"{RPM} -U --replacepkgs {PACKAGES}/rpm/RPMS/*/dcbxd-[0-9]*.rpm", f"{RPM} -e dcbxd"],
}


@pytest.fixture
def shell(cleanup):
    # Container images forbid packages to start services.
    sh("rm -f /usr/sbin/policy-rc.d /etc/dcbxd.conf*")
    beside = systemd.start(cleanup)

    def execute(command):
        return beside("sh", "-ec", "PATH=/usr/local/sbin:$PATH; " + command).stdout
    execute.prefix = beside("true").args[:-1]
    return execute


@pytest.fixture
def link(nic, switch_on):
    """A drop-in keeps `port "*"` off the switch's end of the cables."""
    card, switch = nic("mlx5"), switch_on("sw0", interval=30)
    POLICY.with_suffix(".conf.d").mkdir()
    POLICY.with_suffix(".conf.d").joinpath("rig.conf").write_text('port "sw*" { enabled = false }')
    yield card, switch
    sh(f"rm -r {POLICY}.d")


def typed(folder, *lines):
    return "\n".join([f"cd {folder}", 'sudo() { "$@"; }', *lines])


def port(shell):
    only, = json.loads(shell("dcbctl --json show nic0"))["ports"]
    return only


def main_pid(shell, unit="dcbxd"):
    return int(shell(f"systemctl show --property MainPID --value {unit}"))


def hear(shell, switch, state):
    """The switch repeats itself only every 30 s, and a frame is lost if the link bounces."""
    def heard():
        switch.offer(*f.roce_offer(4))
        now = port(shell)
        return now["neighbors"] and now["state"] == state
    until(heard)


def test_the_readme_as_written_works_from_the_package(shell, nic, rdma, switch_on, folder):
    card, switch = nic("mlx5"), switch_on("sw0", interval=5)
    rdma("ofed")
    give_address()
    switch.offer(*f.roce_offer(), f.frame_size(9216))
    section = (ROOT / "README.md").read_text().split("## On a host")[1].split("\n## ")[0]
    scan, load, rollback = (typed(folder, "set +e", lines, "true")
                            for lines in re.findall(r"```sh\n(.*?)```", section, re.S))
    remove = MANAGERS["deb"][2]
    # With no lists to read, apt starts in a fraction of the time.
    shell(f"mount -t tmpfs none /var/lib/apt/lists; mkdir {folder}/.build"
          f"; ln -s {BUILD} {folder}/.build/default")
    shell(typed(folder, manual.command("docs/set-up.md", "sudo apt install")))
    assert "roce-lossy" in shell(scan) and card.writes() == 0
    assert "PFC on priority 3 (bounces)" in shell(load) and (card.pfc(), card.number("mtu")) == ([3], 9000)
    shell("systemctl restart dcbxd")
    assert "nic0: rolled back" in shell(rollback) and (card.pfc(), card.number("mtu")) == ([], 1500)
    shell("systemctl stop dcbxd")
    assert "wrote PFC on priority 3" in shell("dcbctl history nic0 --since 1h")
    shell(remove)


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_package_observes_then_negotiates_and_its_upgrade_goes_unnoticed(shell, link, nic, rdma, manager):
    card, switch = link
    rdma("ofed")
    give_address()
    management = nic("plain", "eno1", "sw1")
    install, upgrade, remove = MANAGERS[manager]
    shell(install)
    assert shell("systemctl is-enabled dcbxd") == "enabled\n"
    assert shell(f"stat -c %u /proc/{main_pid(shell)}/task") == f"{pwd.getpwnam('dcbxd').pw_uid}\n"
    hear(shell, switch, "observing")
    assert (card.writes(), switch.heard) == (0, [])
    assert "global-pause = on" in shell("dcbctl export conf")

    edited = POLICY.read_text().replace('\n#port "rail*"', '\nport "nic0"')
    POLICY.write_text(edited)
    assert "PFC on priority 4" in shell("dcbctl reload --dry-run")
    shell("systemctl reload dcbxd")
    becomes(lambda: (card.pfc(), card.carrier()), ([4], 1))
    hear(shell, switch, "agreed")
    (systemd.UNITS / "scheduler.service").write_text(SCHEDULER)
    shell("systemctl daemon-reload; systemctl start scheduler")
    scheduler = main_pid(shell, "scheduler")
    assert (card.number("mtu"), ecn(card)) == (9000, [[4], [4]])

    old, writes, heard = main_pid(shell), card.writes(), len(switch.heard)
    POLICY.write_text("port {")
    assert "dcbxd was not restarted" in shell(upgrade + " 2>&1") and main_pid(shell) == old
    POLICY.write_text(edited)
    shell(upgrade)
    assert main_pid(shell) not in (old, 0) and POLICY.read_text() == edited
    assert main_pid(shell, "scheduler") == scheduler != 0
    stays(card.writes, writes, 2)
    assert shell("dcbctl check nic0 --fail-on error --format brief") == "ok\n"
    assert "eno1: observing" in shell("dcbctl show eno1") and management.writes() == 0
    assert {(frame.ttl, *frame.pfc) for frame in switch.heard[heard:]} == {(121, 4)}

    shell(remove)
    becomes(lambda: switch.last().ttl, 0)
    assert card.pfc() == [4] and not pathlib.Path("/usr/sbin/dcbxd").exists()


@pytest.mark.skipif(not (PACKAGES / "deb/released.deb").exists(), reason="git does not have version 0.1.0")
def test_an_upgrade_from_the_released_package_goes_unnoticed(shell, link):
    card, switch = link
    shell(f"{DPKG} -i {PACKAGES}/deb/released.deb")
    POLICY.write_text('port "nic0" { profile = roce-training  mtu = 9000 }')
    shell("systemctl reload dcbxd")
    hear(shell, switch, "agreed")
    becomes(lambda: (card.pfc(), card.carrier(), port(shell)["settled"]), ([4], 1, True))
    until(lambda: switch.last().pfc == [4])
    old, writes, heard = main_pid(shell), card.writes(), len(switch.heard)
    shell(f"{DPKG} --force-confold -i {PACKAGES}/deb/next.deb")
    assert main_pid(shell) not in (old, 0)
    stays(card.writes, writes, 2)
    assert {(frame.ttl, *frame.pfc) for frame in switch.heard[heard:]} == {(121, 4)}
    shell(MANAGERS["deb"][2])


@pytest.fixture
def roll(shell, link, folder, cleanup):
    """The Ansible role, beside systemd. Only a NIC can hold a write back, so that is tested here too."""
    link[1].interval = 1
    link[1].offer(*f.roce_offer(4))
    cleanup.callback(shell, MANAGERS["deb"][2])
    # With no lists to read, apt starts in a fraction of the time.
    shell("mount -t tmpfs none /var/lib/apt/lists")

    def play(policy, *args, **variables):
        return Rollout(folder, {"node": {}}, *args, prefix=shell.prefix, dcbxd_policy=policy, **variables)
    return play


ROLE_POLICY = 'port "nic0" { %s  ignore = {rdma-missing, no-address} }\n'


def test_the_ansible_role_installs_and_restarts_after_an_upgrade_that_did_not(shell, link, roll):
    policy, deb = ROLE_POLICY % "profile = roce", str(*PACKAGES.glob("deb/dcbxd_*.deb"))
    assert roll(policy, "--check", dcbxd_package_file=deb).outcome == "changed"
    assert not pathlib.Path("/usr/sbin/dcbxd").exists() and not POLICY.exists()
    assert roll(policy, dcbxd_package_file=deb).outcome == "changed"
    assert link[0].pfc() == [4] and shell("systemctl is-enabled dcbxd") == "enabled\n"
    old = main_pid(shell)
    assert roll(policy, dcbxd_package_file=deb).outcome == "ok" and main_pid(shell) == old

    POLICY.write_text("port {")
    assert roll(policy, dcbxd_package_file=str(PACKAGES / "deb/next.deb")).outcome == "changed"
    assert main_pid(shell) not in (old, 0) and "+next" in shell("dpkg-query -W dcbxd")


def test_the_ansible_role_restarts_for_a_key_and_goes_back_if_that_fails(shell, roll):
    shell(MANAGERS["deb"][0])
    old, policy = main_pid(shell), 'control-group = "root"\n' + ROLE_POLICY % "profile = roce"
    assert roll(policy).outcome == "changed" and main_pid(shell) not in (old, 0)
    assert "did not take the policy" in roll('user = "absent"\n' + policy, dcbxd_install=False).failure
    assert POLICY.read_text() == policy and shell("systemctl is-active dcbxd") == "active\n"


def test_the_ansible_role_stops_for_a_job_and_never_hurts_it(shell, link, roll, cleanup):
    card, old, new = link[0], ROLE_POLICY % "profile = roce", ROLE_POLICY % "profile = roce  mtu = 4200"
    shell(MANAGERS["deb"][0])
    POLICY.write_text(old)
    shell("systemctl reload dcbxd; dcbctl wait")
    job = cleanup.enter_context(subprocess.Popen(
        [*shell.prefix, "dcbctl", "run", "--", "sh", "-c", "echo up; cat"],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE))
    assert job.stdout.readline() == b"up\n"
    writes = card.writes()
    assert "would hold a write back" in roll(new, dcbxd_install=False).failure
    assert POLICY.read_text() == old
    done = roll(new, dcbxd_install=False, dcbxd_allow_held=True)
    assert done.outcome == "changed" and "change-pending" in done.text
    assert (POLICY.read_text(), card.writes(), card.number("mtu")) == (new, writes, 1500)
    job.stdin.close()
    becomes(lambda: card.number("mtu"), 4200, 45)


@pytest.mark.parametrize("source", ["tarball", "clone"])
def test_make_install_gives_a_service_that_negotiates(shell, link, cleanup, source):
    card, switch = link
    cleanup.callback(sh, f"cd {PACKAGES / source}; find . -type f | cut -c2- | xargs rm")
    shell(f"cp -r {PACKAGES / source}/. /; systemctl daemon-reload")
    shell(typed(ROOT, manual.command("docs/set-up.md", "sudo cp conf/package"),
                manual.command("docs/set-up.md", "sudo systemd-sysusers &&")))
    hear(shell, switch, "observing")
    POLICY.write_text('port "nic0" {}')
    shell("systemctl reload dcbxd")
    hear(shell, switch, "agreed")
    becomes(lambda: (card.pfc(), card.shares()[:3]), ([4], [10, 80, 10]))
    until(lambda: switch.last().pfc == [4])
    assert shell("command -v dcbctl") == "/usr/local/sbin/dcbctl\n"
