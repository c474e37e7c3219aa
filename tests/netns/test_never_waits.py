"""The engine goes on with frames, requests and signals, whatever else is stuck."""
import fcntl
import os
import pathlib
import re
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
    for _ in range(3):
        host.reload("".join(f'port "h{n}" {{ pfc {{ priorities = {{3}} }} }}\n' for n in range(4000)))
    assert resident() - before < 4096
