"""Links that come, go, flap and change names, and what is remembered across restarts."""
import json
import os
import pathlib
import signal
import socket

import pytest

import frames as f
from harness import DCBXD, becomes, run, sh, stays, until


def footprint(host):
    """Descriptors and private memory in KiB, of both processes."""
    # Once the daemon has hung up on this connection, it has closed our earlier ones too.
    with host.connect() as client:
        client.shutdown(socket.SHUT_WR)
        assert client.recv(1) == b""
    pids = [host.process.pid, host.nic_process]
    status = "".join(pathlib.Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return (sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in pids),
            sum(int(line.split()[1]) for line in status.splitlines() if line.startswith("RssAnon")))


def add_veths(pairs, prefix):
    run("ip", "-batch", "-", input="".join(
        f"link add {prefix}{i} group 7 type veth peer name {prefix}p{i}\n" for i in range(pairs)))


def test_a_port_is_taken_when_it_appears_and_again_under_a_new_index(veth, daemon):
    """As reported in:
    https://github.com/intel/openlldp/issues/78
    https://github.com/intel/openlldp/commit/2c7dd5e4a0db201a850f8037b957acbd14950297
    """
    host = daemon('port "h0" { pfc { priorities = {3} } }')
    for _ in range(2):
        veth("h0", "s0")
        becomes(host.names, ["h0"])
        assert host.pfc() == [3]
        sh("ip link del h0")
        becomes(host.names, [])
    becomes(lambda: list(host.state_dir.iterdir()), [])


def test_a_rename_keeps_the_identity_and_takes_the_new_names_policy(switch, daemon):
    """As reported in:
    https://github.com/lldpd/lldpd/issues/385
    https://github.com/sonic-net/sonic-buildimage/issues/4300
    """
    host = daemon('port "h0 h9" {} port "h9" { tx-interval = 10 }')
    first = until(lambda: switch.heard)[0]
    sh("ip link set h0 down; ip link set h0 name h9; ip link set h9 up")
    becomes(lambda: (switch.last().tlvs[4], switch.last().ttl), (b"h9", 41))
    host.restart(signal.SIGUSR2)
    assert {(frame.tlvs[1], frame.tlvs[2]) for frame in switch.heard} == \
        {(first.tlvs[1], first.tlvs[2])}


def test_all_ports_share_a_chassis_that_outlives_the_first(switch, veth, switch_on, daemon):
    veth("h1", "s1")
    second = switch_on("s1")
    host = daemon('port "h0 h1" {}')
    chassis = switch.last().tlvs[1]
    assert second.last().tlvs[1] == chassis
    host.stop(signal.SIGUSR2)
    sh("ip link del h0")
    second.forget()
    host.start()
    assert second.last().tlvs[1] == chassis


def test_a_goodbye_on_one_link_leaves_the_other(switch, veth, switch_on, daemon):
    """As reported in:
    https://github.com/lldpd/lldpd/issues/348
    """
    veth("h1", "s1")
    host = daemon('port "h0 h1" {}')
    switch.send(f.lldp(f.pfc(3)))
    switch_on("s1").send(f.lldp(f.pfc(3)))

    def neighbours():
        return [len(port["neighbors"]) for port in host.ports().values()]
    becomes(neighbours, [1, 1])
    switch.send(f.lldp(ttl=0))
    becomes(neighbours, [0, 1])


def test_a_bridge_that_toggles_changes_nothing(switch, daemon, cleanup):
    """As reported in:
    https://github.com/intel/openlldp/commit/78fd49291293d9f0da5b1bfa064a477c221cf6f8
    https://github.com/nmstate/nmstate/issues/2388
    """
    sh("ip link add br0 type bridge group_fwd_mask 0x4000; ip link set h0 master br0")
    cleanup.callback(sh, "ip link del br0")
    host = daemon('port "h0" {}')
    sh("ip link set br0 up")
    switch.send(f.lldp(f.pfc(3)))
    becomes(host.state, "agreed")
    sh("ip link set br0 down; ip link set br0 up; ip link set h0 nomaster; ip link set h0 mtu 1400")
    becomes(lambda: host.port()["mtu"], 1400)
    assert (host.state(), host.port()["lldp"]["neighbor_inserts"]) == ("agreed", 1)


def test_lost_link_events_are_made_up_for(switch, veth, daemon, cleanup):
    """As reported in:
    https://github.com/intel/openlldp/issues/83
    https://github.com/intel/openlldp/commit/9dada231f322a0889b2bcb5c6e02ac895695699a
    """
    host = daemon('port "h0 late" {}', "-v")
    cleanup.callback(sh, "ip link del group 7")
    os.kill(host.nic_process, signal.SIGSTOP)
    add_veths(600, "x")
    sh("ip link del h0")
    veth("late", "latep")
    os.kill(host.nic_process, signal.SIGCONT)
    becomes(host.names, ["late"])
    assert "link events were lost" in host.log
    host.restart(signal.SIGUSR2)
    assert host.names() == ["late"]


@pytest.mark.several_users
def test_5000_links_come_and_go_without_a_trace(switch, daemon):
    """As reported in:
    https://github.com/intel/openlldp/issues/85
    """
    host = daemon('port "h0" {}')
    marks = []
    for batch in range(12):
        add_veths(250, "x")
        sh(f"ip link del group 7; ip link set h0 mtu {1400 + batch}")
        becomes(lambda: host.port()["mtu"], 1400 + batch)
        marks.append(footprint(host))
    # The NIC process may have a file open for a moment.
    becomes(lambda: footprint(host)[0], min(descriptors for descriptors, _ in marks[:4]))
    # A leak of one small struct for each link would be 600 KiB. ASan never reuses freed memory.
    assert marks[-1][1] - marks[1][1] < 200 or "libasan" in run("ldd", DCBXD).stdout
    assert len(list(host.state_dir.iterdir())) == 1


def test_another_agent_on_the_port_is_reported(switch, switch_on, daemon):
    """As reported in:
    https://github.com/Azure/AzureLocal-Supportability/blob/main/TSG/Networking/Top-Of-Rack-Switch/Troubleshoot-TOR-LLDP-DCBX-PFC-RoCEv2.md
    """
    host = daemon('port "h0" {}')
    switch.offer(f.pfc(3))
    intruder = switch_on("h0")
    intruder.send(f.lldp(f.pfc(5), source=f.OTHER))
    becomes(host.findings, ["second-agent"])
    assert (host.pfc(), len(host.port()["neighbors"])) == ([3], 1)
    intruder.send(f.lldp(source=f.OTHER, ttl=0))
    becomes(host.findings, [])


def adopt_then_stop(switch, host, how=signal.SIGUSR2):
    switch.send(f.lldp(*f.roce_offer()))
    becomes(lambda: switch.last().pfc, [3])
    file = host.state_dir / f"{f.HOST}.json"
    until(lambda: file.exists() and json.loads(file.read_text())["learned"]["pfc"])
    host.stop(how)
    switch.forget()
    return file


@pytest.mark.parametrize("how", [signal.SIGUSR2, signal.SIGKILL])
def test_the_first_frame_after_a_restart_carries_what_was_in_force(switch, daemon, how):
    host = daemon('port "h0" { peer-grace = 0 pfc { priorities = {4} } }')
    adopt_then_stop(switch, host, how)
    host.start()
    assert (until(lambda: switch.heard)[0].pfc, switch.heard[0].shares[:3]) == ([3], [10, 80, 10])
    stays(host.pfc, [3], 0.3)


@pytest.mark.parametrize("policy", ["pfc { priorities = {4} allow = {4} }",
                                    "willing = false pfc { priorities = {4} }"])
def test_what_is_remembered_must_pass_todays_policy(switch, daemon, policy):
    host = daemon('port "h0" {}')
    adopt_then_stop(switch, host)
    host.config.write_text('port "h0" { %s }' % policy)
    host.start()
    assert until(lambda: switch.heard)[0].pfc == [4]


@pytest.mark.parametrize("damage", [
    lambda text: text[:40], lambda text: "", lambda text: text.replace("[3]", "[9]"),
    lambda text: text.replace('"version":1', '"version":2'), lambda text: text * 1000])
def test_a_damaged_state_file_is_ignored_with_a_warning(switch, daemon, damage):
    host = daemon('port "h0" { pfc { priorities = {4} } }')
    file = adopt_then_stop(switch, host)
    file.write_text(damage(file.read_text()))
    assert host.start().pfc() == [4]
    assert any("warning" in line and file.name in line for line in host.log.splitlines())
