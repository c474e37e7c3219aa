"""The engine goes on with frames, requests and signals, whatever else is stuck."""
import fcntl
import json
import os
import pathlib
import re
import signal
import socket
import subprocess

import pytest

import frames as f
from harness import Daemon, becomes, status_of, until


def small_pipe():
    reader, writer = os.pipe()
    fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    return reader, writer


def small_socket():
    reader, writer = socket.socketpair()
    writer.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    return reader.detach(), writer.detach()


@pytest.mark.parametrize("make", [small_pipe, small_socket], ids=["pipe", "journal"])
def test_a_log_that_nobody_reads_stops_nothing_and_its_losses_are_counted(switch, tmp_path, cleanup, make):
    reader, writer = make()
    cleanup.callback(os.close, reader)
    host = Daemon(tmp_path, 'port "h0" {}')
    host.process = subprocess.Popen(host.command, stderr=writer)
    cleanup.callback(host.process.kill)
    os.close(writer)
    until(host._answers)
    for _ in range(300):
        assert host.ask(command="reload")["reloaded"]
    text = os.read(reader, 1 << 20).decode()
    written = text.count("the policy was reloaded\n")
    host.ask(command="reload")
    later = os.read(reader, 1 << 20).decode()
    dropped = re.match(r"warning: (\d+) log lines were dropped", later)
    assert written < 300 <= written + int(dropped[1]) < 310

    for _ in range(300):
        host.ask(command="reload")
    switch.offer(f.pfc(3))
    becomes(host.pfc, [3])
    host.stop()


def test_four_thousand_sections_keep_less_than_four_megabytes(switch, daemon):
    def resident():
        return sum(int(status_of(pid)["RssAnon"][0]) for pid in (host.process.pid, host.nic_process))

    host = daemon('port "h0" {}')
    if "asan" in pathlib.Path(f"/proc/{host.process.pid}/maps").read_text():
        pytest.skip("the sanitizer keeps freed memory")
    before = resident()
    keys = """pfc { priorities = {3}  require = {3} }
        ets { class 0 { bandwidth = 20 }  class 1 { priorities = {3}  bandwidth = 80 } }
        app { priority 3 { dscp = {26}  udp = {4791} } }"""
    for _ in range(3):
        host.reload("".join(f'port "h{n}" {{ {keys} }}\n' for n in range(4000)))
    assert resident() - before < 4096


def test_a_reload_that_waits_for_its_files_holds_up_nothing_else(switch, daemon, cleanup):
    """The process that reads the files is stopped, as a file system that hangs would stop it."""
    def send(**request):
        client = cleanup.enter_context(host.connect())
        client.sendall(json.dumps(request).encode() + b"\n")
        return client

    host = daemon('port "h0" {}')
    host.config.write_text('port "h0" { tx-interval = 7 }')
    os.kill(host.nic_process, signal.SIGSTOP)
    cleanup.callback(os.kill, host.nic_process, signal.SIGCONT)
    waiting = [send(command="reload", dry_run=True)]
    assert host.names() == ["h0"]
    waiting += [send(command="reload"), send(command="reload")]
    send(command="reload").close()
    host.process.send_signal(signal.SIGHUP)
    switch.offer(f.pfc(3))
    becomes(host.pfc, [3])
    assert "reloaded" not in host.log

    os.kill(host.nic_process, signal.SIGCONT)
    dry, *reloads = [json.loads(client.makefile().readline()) for client in waiting]
    assert [(port["name"], port["change"]) for port in dry["ports"]] == [("h0", "policy")]
    assert [reply["reloaded"] for reply in reloads] == [True, True]


def test_requests_behind_a_reload_are_answered_in_their_order(switch, daemon):
    host = daemon('port "h0" {}')
    with host.connect() as client, client.makefile() as lines:
        client.sendall(b'{"command": "reload"}\n{"command": "show"}\n{"command": "reload"}')
        client.shutdown(socket.SHUT_WR)
        assert ["reloaded" in json.loads(line) for line in lines] == [True, False, True]


def test_a_port_that_a_reload_adds_is_there_when_the_reload_returns(switch, daemon):
    host = daemon("")
    for _ in range(20):
        host.reload('port "h0" {}')
        assert host.names() == ["h0"]
        host.reload("")
