"""The units as built, under a real systemd."""
import functools
import os
import pathlib
import re
import shutil

import pytest

import frames as f
import systemd
from harness import BUILD, DCBCTL, DCBXD, ROOT, becomes, run, stays, until
from host import give_address, tos
from systemd import UNITS

POLICY = pathlib.Path("/etc/dcbxd-under-test.conf")


@pytest.fixture
def systemctl(cleanup):
    beside = systemd.start(cleanup)
    for unit in (BUILD / "conf/systemd").glob("*.service"):
        shutil.copy(unit, UNITS)
    program = re.search("^ExecStart=(.*)", (UNITS / "dcbxd.service").read_text(), re.M)[1]
    os.makedirs(os.path.dirname(program), exist_ok=True)
    for built in (DCBXD, DCBCTL):
        shutil.copy(built, os.path.dirname(program))
    (UNITS / "dcbxd.service.d/policy.conf").write_text(
        f"[Service]\nExecStart=\nExecStart={program} -c {POLICY}\n")
    beside("systemctl", "daemon-reload")
    return functools.partial(beside, "systemctl")


def test_the_service_programs_reloads_and_restarts_unnoticed_in_its_sandbox(nic, switch_on, rxe, systemctl):
    card, switch = nic("mlx5"), switch_on("sw0")
    rxe("rxe0", "nic0")
    give_address()
    POLICY.write_text('port "nic0" { profile = roce }')
    switch.offer(f.pfc(4), f.app((f.UDP, 4791, 4)))
    assert run("systemd-analyze", "verify", "--man=no", *UNITS.glob("*.service")).stderr == ""
    systemctl("start", "dcbxd-wait-online")
    assert card.pfc() == [4]
    assert card.number("ecn/roce_np/enable/4") == 1
    assert until(lambda: tos("rxe0")) == 34 * 4 + 2

    writes = card.writes()
    systemctl("restart", "dcbxd")
    stays(card.writes, writes, 2)
    assert all(frame.ttl for frame in switch.heard)

    POLICY.write_text('port "nic0" { profile = rose }')
    systemctl("reload", "dcbxd", status=1)
    POLICY.write_text('port "nic0" { profile = roce  mtu = 4200 }')
    systemctl("reload", "dcbxd")
    becomes(lambda: card.number("mtu"), 4200)

    systemctl("stop", "dcbxd")
    becomes(lambda: switch.last().ttl, 0)
    assert card.pfc() == [4]


def test_the_service_reaches_the_vendors_files_in_debugfs_and_configfs(realnic, rdma, request):
    devices = []
    for n, (card, model) in enumerate([("mlx5", "mlx5"), ("bnxt", "bnxt"), ("bnxt", "brcm")]):
        realnic(card, f"nic{n}", f"sw{n}")
        devices.append(rdma(model, f"nic{n}", f"roce{n}"))
        give_address(f"nic{n}", n)
    POLICY.write_text('port "nic*" { profile = roce  willing = false  roce { cnp-dscp = 50 } }')
    request.getfixturevalue("systemctl")("start", "dcbxd-wait-online")
    names = ("np_cnp_dscp", "alt_vlan_dscp", "cnp_dscp")
    assert [device.hw()[name] for device, name in zip(devices, names)] == [50] * 3


def test_without_a_restart_signal_the_drop_in_keeps_a_restart_silent(nic, switch_on, systemctl):
    """A systemd before 244 ignores that line, so this one is given the unit without it."""
    def goodbyes_after(*command):
        heard = []
        switch.on_frame = heard.append
        systemctl(*command)
        # The old daemon has gone, so this takes in the last of its frames.
        switch.forget()
        until(lambda: heard and heard[-1].ttl)
        return sum(frame.ttl == 0 for frame in heard)

    nic("plain")
    switch, unit = switch_on("sw0"), UNITS / "dcbxd.service"
    POLICY.write_text('port "nic0" {}')
    unit.write_text(re.sub("^RestartKillSignal=.*", "", unit.read_text(), flags=re.M))
    systemctl("daemon-reload")
    assert goodbyes_after("start", "dcbxd") == 0
    assert goodbyes_after("restart", "dcbxd") == 1

    shutil.copy(ROOT / "conf/systemd/silent-stop.conf", UNITS / "dcbxd.service.d")
    systemctl("daemon-reload")
    assert run("systemd-analyze", "verify", "--man=no", unit).stderr == ""
    assert goodbyes_after("restart", "dcbxd") == 0

    # The way to say goodbye that docs/set-up.md gives.
    systemctl("kill", "--kill-who=main", "dcbxd")
    becomes(lambda: switch.last().ttl, 0)
    becomes(lambda: systemctl("is-active", "dcbxd", status=None).stdout, "inactive\n")
