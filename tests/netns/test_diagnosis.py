"""check, wait, history, monitor and the metrics listener, as an operator uses them."""
import json
import select
import socket
import subprocess
import urllib.error
import urllib.request

import pytest

import frames as f
import manual
from harness import assert_recording_reproduces, DCBCTL, ROOT, becomes, run, until

BROKEN_POLICY = 'port "h0" { willing = false  profile = roce  mtu = 9000 }'
BROKEN_OFFER = [f.pfc(4), f.app((f.UDP, 4791, 4)), f.frame_size(1518)]


@pytest.fixture
def follow(cleanup):
    def start(host, *args):
        process = subprocess.Popen([DCBCTL, "-S", host.socket, *args], stdout=subprocess.PIPE, text=True)
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        return process
    return start


def test_a_healthy_veth_says_so_and_what_it_cannot_show(switch, daemon):
    host = daemon('port "h0" { profile = roce }')
    switch.offer(*f.roce_offer())
    host.ctl("wait")
    assert host.ctl("check").stdout == (
        "h0: ok, no findings\n  unknown nic, rdma, marks, address, bond, route\n"
        "    The port is virtual, and has no NIC.\n")


def test_check_does_not_pass_with_no_port(daemon):
    assert daemon('port "none" {}').ctl("check", status=1).stdout.count("warning port-missing") == 1
    assert daemon("").ctl("check", "--fail-on", "error", status=1).stdout == "No port matches the policy.\n"


def test_the_readme_shows_what_check_prints_on_a_broken_link(switch, daemon):
    """Not willing, and still advertising and checking.

    As reported in:
    https://github.com/Azure/AzureLocal-Supportability/issues/291
    """
    host = daemon(BROKEN_POLICY)
    switch.offer(*BROKEN_OFFER)
    becomes(host.state, "mismatch")
    line = manual.command("README.md", "dcbctl check")
    assert f"$ {line}\n{host.ctl(*line.split()[1:], status=1).stdout}```" in (ROOT / "README.md").read_text()
    assert switch.last().pfc == [3]
    assert host.log.count("pfc-mismatch") == 1


def test_check_answers_for_another_dscp(switch, daemon):
    """As reported in:
    https://github.com/NVIDIA/nccl/issues/2383
    """
    host = daemon('port "h0" {}')
    switch.offer(f.pfc(3), f.app((f.DSCP, 59, 3)))
    becomes(host.state, "agreed")
    assert "Its ToS is 238" in " ".join(host.ctl("check", "--dscp", "59").stdout.split())
    port, = json.loads(host.ctl("check", "-j", "--dscp", "cs0", status=1).stdout)["ports"]
    assert (port["dscp"]["lossless"], port["findings"][0]["id"]) == (False, "dscp-lossy")
    assert "its DSCP is 26" in host.ctl("check", "--dscp", "106", status=2).stderr


def test_wait_outlasts_a_missing_daemon_and_an_error_but_not_its_timeout(switch, daemon, follow):
    host = daemon(BROKEN_POLICY, start=False)
    host.ctl("wait", "--timeout", "0", status=3)
    waiting = follow(host, "wait", "h0")
    switch.offer(*BROKEN_OFFER)
    becomes(host.start().state, "mismatch")
    assert "pfc-mismatch" in host.ctl("wait", "--timeout", "0.3", status=1).stdout
    assert waiting.poll() is None
    switch.offer(f.pfc(3, willing=True))
    assert waiting.wait(30) == 0


def test_history_and_monitor_say_what_changed_and_why(switch, daemon, follow):
    host = daemon('port "h0" { pfc { priorities = {4} } }')
    with host.connect() as client, client.makefile() as live:
        client.sendall(b'{"command": "monitor", "ports": ["h0"]}\n')
        assert json.loads(live.readline())["monitoring"]
        switch.send(f.lldp(f.pfc(3)))
        assert [json.loads(live.readline())["event"]["kind"] for _ in range(2)] == ["neighbor", "change"]
    host.reload('port "h0" { willing = false pfc { priorities = {5} } }')
    events = json.loads(host.ctl("history", "-j").stdout)["events"]
    assert [(e["cause"], e["frame"], e["from"], e["to"]) for e in events if e["subject"] == "pfc"] == [
        ("start", None, "unset", "4"), ("frame", 1, "4", "3"), ("reload", None, "3", "5")]
    assert "h0 (frame 1): PFC in force: priority 3; was priority 4." in host.ctl("history").stdout
    monitor = follow(host, "monitor", "--json")
    numbers = iter(range(10, 250))
    while not select_ready(monitor):
        switch.send(f.lldp(source=f"00:00:5e:00:53:{next(numbers):02x}"))
    assert json.loads(monitor.stdout.readline())["port"] == "h0"


def select_ready(process):
    return select.select([process.stdout], [], [], 0.2)[0]


def test_no_peer_can_flood_the_log(switch, daemon):
    host = daemon('port "h0" { pfc { allow = {0-5} } }', "-v")
    for n in range(1500):
        switch.send(f.lldp(f.pfc(n % 8)))
        switch.send(f.lldp(port=f"p{n // 2}", ttl=120 * (1 - n % 2)))
        switch.send(f.lldp()[:20])
    until(lambda: "too many messages" in host.log)
    assert len(host.log.splitlines()) < 130
    assert len(host.ask(command="history")["events"]) == 100


def test_rails_that_disagree_are_both_told(switch, veth, switch_on, daemon, folder):
    veth("h1", "s1")
    second = switch_on("s1")
    host = daemon('port "h0 h1" { profile = roce }')
    switch.offer(*f.roce_offer(3))
    second.offer(f.pfc(4))

    def findings():
        return [[finding["id"] for finding in port["findings"]] for port in host.ports().values()]
    becomes(findings, [["ports-disagree"]] * 2)
    assert_recording_reproduces(host, folder, "h1")
    assert "ports-disagree" in host.ctl("check", "--fail-on", "error", status=1).stdout
    assert "h0:ports-disagree" in host.ctl("export", "nccl", status=1).stderr
    second.offer(*f.roce_offer(3, f.TABLE_40_60))
    until(lambda: "a share of 80 % here, and of 60 % on h1" in host.ctl("check", "h0", status=None).stdout)
    second.offer(*f.roce_offer(3))
    becomes(findings, [[], []])
    second.offer(*f.roce_offer(4))
    until(lambda: host.ports()["h1"]["roce"]["priority"] == 4)
    assert "ports-disagree" in host.ctl("check", status=1).stdout


def test_the_listener_is_off_unless_configured_and_hard_to_tie_up(switch, daemon, cleanup):
    def get(path, **options):
        try:
            request = urllib.request.Request(f"http://127.0.0.1:9841{path}", **options)
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            return opener.open(request, timeout=30).status
        except urllib.error.HTTPError as error:
            return error.code
    silent = daemon('port "h0" {}')
    assert run("ss", "-Hltn").stdout == ""
    silent.stop()
    daemon('metrics-listen = "127.0.0.1:9841"\nport "h0" {}')
    for _ in range(40):
        cleanup.enter_context(socket.create_connection(("127.0.0.1", 9841))).sendall(b"GET /met")
    assert [get("/metrics"), get("/"), get("/metrics", method="DELETE"),
            get("/metrics", headers={"X": "x" * 8200})] == [200, 404, 405, 431]
