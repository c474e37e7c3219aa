"""The control socket, as dcbctl and as other programs use it."""
import json
import os
import pty
import socket
import subprocess
import threading

import pytest

import frames as f
from harness import DCBCTL, becomes, run


@pytest.fixture
def host(switch, daemon):
    made = daemon('control-group = daemon\nport "h0" { pfc { priorities = {4} } }')
    switch.offer(*f.roce_offer(), f.management("192.0.2.1"))
    becomes(made.state, "agreed")
    return made


def exchange(host, data):
    with host.connect() as client, client.makefile() as lines:
        client.sendall(data)
        client.shutdown(socket.SHUT_WR)
        return [json.loads(line) for line in lines]


def ask_as(host, uid, groups, **request):
    """From a child with other credentials, which need not be able to read the build."""
    reader, writer = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            os.setgroups(groups)
            os.setgid(uid)
            os.setuid(uid)
            os.write(writer, json.dumps(host.ask(**request)).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader) as answer:
        reply = json.load(answer)
    os.waitpid(pid, 0)
    return reply


def test_show_is_a_line_per_port(host):
    assert [line.split() for line in host.ctl("show").stdout.splitlines()] == [
        ["PORT", "LINK", "PEER", "DIALECT", "LOSSLESS", "STATE"],
        ["h0", "up", "leaf1", "swp1", "ieee", "3", "agreed"]]


def test_the_brief_reply_has_only_a_label_for_a_neighbour(host):
    assert host.ask(command="show", brief=True)["ports"][0]["neighbors"] == [{"label": "leaf1 swp1"}]


def test_show_port_marks_differences_and_names_numbers(host):
    lines = [" ".join(line.split()) for line in host.ctl("show", "h0").stdout.splitlines()]
    assert "lossless priorities 4 * 3 3 -" in lines
    assert "priority 3 - tc1 80% tc1 80% -" in lines
    assert "udp 4791 (RoCEv2) - 3 3 -" in lines
    assert "dscp 26 (AF31) - 3 3 -" in lines


def test_peer_shows_what_the_neighbour_advertises(host):
    neighbor, = json.loads(host.ctl("peer", "--json").stdout)["ports"][0]["neighbors"]
    assert (neighbor["chassis_id"], neighbor["port_id"], neighbor["ttl"]) == (f.SWITCH, "swp1", 120)
    assert neighbor["management_addresses"] == ["192.0.2.1"]
    said = " ".join(host.ctl("peer", "h0").stdout.split())
    assert "tc0 10% (prio 0-2,4,5,7), tc1 80% (prio 3), tc2 10% (prio 6)" in said


def test_colour_only_on_a_terminal(host):
    def on_terminal(**env):
        master, slave = pty.openpty()
        subprocess.run([DCBCTL, "-S", host.socket, "show"], stdout=slave, check=True, env=env)
        os.close(slave)
        with open(master, "rb", buffering=0) as screen:
            return screen.read(4096)
    assert b"\x1b[" in on_terminal(TERM="xterm")
    assert b"\x1b[" not in on_terminal(TERM="xterm", NO_COLOR="1")
    assert "\x1b" not in host.ctl("show").stdout


def test_a_mistyped_port_is_named_with_a_suggestion(host):
    assert "no port 'h9'; did you mean 'h0'?" in host.ctl("show", "h9", status=1).stderr


def test_requests_are_answered_in_order_the_last_without_a_newline(host):
    replies = exchange(host, b'{"command":"peer"}\r\n{"command":"nope"}\n{"command":"show"}')
    assert [(r["version"], "ports" in r) for r in replies] == [(1, True), (1, False), (1, True)]


@pytest.mark.parametrize("line, code", [
    (b"show", "bad-request"), (b"[]", "bad-request"), (b"\xff\x1b\0", "bad-request"),
    (b'{"command":"show","ports":"h0"}', "bad-request"),
    (b'{"command":"reload","dry_run":"true"}', "bad-request"),
    (b'{"command":"apply","all":true,"dry_run":1}', "bad-request"),
    (b'{"command":"preview","policy":["port"]}', "bad-request"),
    (b'{"command":"show","version":2}', "version"), (b'{"command":"\\u001b"}', "unknown-command"),
    (b"[" * 5000, "too-large")])
def test_a_bad_request_gets_an_error_and_the_connection_lives(host, line, code):
    bad, good = exchange(host, line + b'\n{"command":"show"}\n')
    assert bad["error"]["code"] == code
    assert bad["error"]["message"].isprintable()
    assert good["ports"][0]["name"] == "h0"


def test_an_endless_line_is_refused(host):
    with host.connect() as client, client.makefile() as lines:
        client.sendall(b" " * 70000)
        assert json.loads(lines.readline())["error"]["code"] == "too-large"


@pytest.mark.several_users
def test_anyone_reads_but_only_root_and_the_group_change(host):
    assert ask_as(host, 1234, [], command="show")["ports"]
    for command in ("reload", "apply"):
        assert ask_as(host, 1234, [], command=command, ports=["h0"])["error"]["code"] == "denied"
    assert ask_as(host, 1234, [1], command="reload")["reloaded"]


def test_no_daemon_names_the_socket_and_the_cause(folder):
    """As reported in:
    https://github.com/lldpd/lldpd/issues/535
    """
    error = run(DCBCTL, "-S", folder / "none", "show", status=3).stderr
    assert f"{folder}/none: No such file or directory" in error


def test_another_protocol_version_is_reported_cleanly(folder):
    """As reported in:
    https://github.com/lldpd/lldpd/issues/703
    """
    def answer():
        with server.accept()[0] as client:
            client.recv(1000)
            client.sendall(b'{"version":7,"things":[]}\n')
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(folder / "future"))
        server.listen()
        threading.Thread(target=answer).start()
        assert "protocol version 7" in run(DCBCTL, "-S", folder / "future", "show", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_the_sandboxed_engine_reloads_utf_16(switch, daemon, encoding):
    host = daemon('port "h0" {}')
    text = "\ufeff" + "# \U0001f680 caf\xe9\r\n" * 5000 + "port \u201ch0\u201d { willing = false"
    host.config.write_bytes((text + " pfc { priorities = {5} } }").encode(encoding))
    host.ctl("reload")
    becomes(host.pfc, [5])
