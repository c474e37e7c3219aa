"""The two processes: privileges, life and death, and the command line."""
import os
import pathlib
import pwd
import resource
import signal
import socket

import pytest

import frames as f
from harness import DCBCTL, DCBXD, PATIENCE, becomes, run, sh, status_of, stays, until

NET_ADMIN_AND_RAW = 1 << 12 | 1 << 13
DEFAULT_UID = next((str(user.pw_uid) for user in pwd.getpwall() if user.pw_name == "dcbxd"), "65534")


def capabilities(pid):
    return [int(status_of(pid)[key][0], 16) for key in ("CapEff", "CapPrm", "CapBnd")]


def is_gone(pid):
    try:
        return status_of(pid)["State"][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_each_process_has_only_its_capabilities(switch, daemon):
    host = daemon('port "h0" {}')
    assert capabilities(host.process.pid) == [0, 0, 0]
    assert capabilities(host.nic_process) == [NET_ADMIN_AND_RAW] * 3
    assert status_of(host.nic_process)["Uid"] == ["0"] * 4
    assert status_of(host.process.pid)["NoNewPrivs"] == ["1"]
    assert int(status_of(host.process.pid)["Seccomp_filters"][0]) == \
        int(status_of(os.getpid())["Seccomp_filters"][0]) + 1


@pytest.mark.several_users
@pytest.mark.parametrize("setting, uid", [("", DEFAULT_UID), ("user = daemon", "1")])
def test_the_engine_drops_its_uid_and_can_still_reload(switch, daemon, setting, uid):
    host = daemon(setting + '\nport "h0" {}')
    assert status_of(host.process.pid)["Uid"] == [uid] * 4
    assert status_of(host.process.pid)["Groups"] == []
    host.config.chmod(0o600)
    host.reload(setting + '\nport "h0" { pfc { priorities = {5} } }')
    assert host.pfc() == [5]


def test_it_runs_in_a_user_namespace(daemon):
    script = 'ip link add u0 type veth peer name u1; ip link set u0 up; ip link set u1 up; exec "$@"'
    both = daemon('port "u0" { willing = false pfc { priorities = {3} } } port "u1" {}',
                  prefix=["unshare", "-rn", "sh", "-ec", script, "-"])
    becomes(lambda: both.ports()["u1"]["pfc"]["operational"], {"priorities": [3], "willing": True})
    assert capabilities(both.process.pid) == [0, 0, 0]


def test_the_daemon_does_not_link_libpcap():
    assert "libpcap" in run("ldd", DCBCTL).stdout
    assert "libpcap" not in run("ldd", DCBXD).stdout


def test_when_the_nic_process_dies_the_engine_fails_in_silence(switch, daemon):
    host = daemon('port "h0" {}')
    os.kill(host.nic_process, signal.SIGKILL)
    assert host.process.wait(PATIENCE) == 1
    assert "the NIC process has died" in host.log
    stays(lambda: [frame for frame in switch.heard if frame.ttl == 0], [], 0.3)


def test_a_nic_process_that_cannot_wait_exits_and_does_not_spin(switch, daemon):
    # The search for leaks at exit needs descriptors too.
    host = daemon('port "h0" {}', env={"ASAN_OPTIONS": "detect_leaks=0"})
    resource.prlimit(host.nic_process, resource.RLIMIT_NOFILE, (1, 1))
    sh("ip link set h0 mtu 1400")
    assert host.process.wait(PATIENCE) == 1
    assert "the NIC process cannot wait for events" in host.log


def test_when_the_engine_dies_the_nic_process_follows_and_a_restart_works(switch, daemon):
    host = daemon('port "h0" {}')
    orphan = host.nic_process
    host.stop(signal.SIGKILL)
    until(lambda: is_gone(orphan))
    assert host.start().names() == ["h0"]


def test_a_second_daemon_leaves_the_first_alone(switch, daemon):
    host = daemon('port "h0" {}')
    assert "another dcbxd is already running" in run(*host.command, status=1).stderr
    assert host.names() == ["h0"]


def test_a_file_in_the_sockets_place_is_not_removed(daemon):
    host = daemon('port "h0" {}', start=False)
    host.socket.write_text("precious")
    assert "not a socket" in run(*host.command, status=1).stderr
    assert host.socket.read_text() == "precious"


def test_systemd_is_told_when_it_is_ready(switch, daemon, folder):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(folder / "notify"))
        manager.settimeout(PATIENCE)
        daemon('port "h0" {}', env={"NOTIFY_SOCKET": str(folder / "notify")})
        assert manager.recv(100) == b"READY=1"


def test_only_selected_ports_speak(switch, veth, daemon):
    """As reported in:
    https://github.com/dracutdevs/dracut/pull/523
    """
    veth("h1", "s1")
    host = daemon('port "*" {} port "h1" {}')
    assert host.names() == ["h1"]
    stays(lambda: switch.heard, [], 0.3)
    host.reload('port "h*" { virtual = true } port "h1" { enabled = false }')
    becomes(host.names, ["h0"])


def test_ports_on_the_command_line_narrow_the_policy(switch, veth, daemon):
    veth("h1", "s1")
    host = daemon('port "*" {} port "h1" {}', "h0", "typo0")
    assert host.names() == ["h0"]
    assert "typo0: there is no such Ethernet interface" in host.log


def test_a_reload_is_all_or_nothing(switch, daemon):
    """As reported in:
    https://github.com/intel/openlldp/issues/114
    https://github.com/lldpd/lldpd/issues/153
    """
    host = daemon('port "h0" { pfc { priorities = {3} } }')
    drop_ins = pathlib.Path(f"{host.config}.d")
    drop_ins.mkdir()
    (drop_ins / "10-good.conf").write_text('port "h0" { pfc { priorities = {4} } }')
    (drop_ins / "20-bad.conf").write_text('# a\n# b\nport "h0" { wiling = true }')
    error = host.ctl("reload", status=1).stderr
    assert error.startswith(f"{drop_ins}/20-bad.conf:3: unknown key 'wiling'")
    assert host.pfc() == [3]
    (drop_ins / "20-bad.conf").rename(drop_ins / "20-bad.conf.disabled")
    host.process.send_signal(signal.SIGHUP)
    becomes(lambda: switch.last().pfc, [4])
    assert all(frame.ttl for frame in switch.heard)
    host.stop()
    assert host.config.read_text() == 'port "h0" { pfc { priorities = {3} } }'


def test_a_port_that_stops_matching_says_goodbye(switch, daemon):
    host = daemon('port "h0" {}')
    switch.offer(f.pfc(3))
    host.reload('port "other" {}')
    becomes(lambda: switch.last().ttl, 0)
    assert host.names() == []
