"""Completion, by typing into an interactive bash and zsh on a terminal."""
import json
import os
import pty
import re
import select
import socketserver
import subprocess
import threading
import tty

import pytest

from harness import BUILD, DCBCTL, PATIENCE, ROOT, replay, run
from scenarios import PCAPS

COMMON = {"--socket", "--json", "--help", "--version"}
# The kernel accepts each of these as a name. Evaluated, all but the last would make a file.
ODD_NAMES = ["$(>made)", "`>made`", "a;>made", "a';>made;'", "*"]

# In both shells, Ctrl-T inserts every completion.
SETUP = {
    "bash": (["bash", "--norc", "--noprofile", "-i"],
             r'''source "$COMPLETION/dcbctl.bash"; bind '"\C-t": insert-completions' '''),
    "zsh": (["zsh", "-f", "-i"],
            'fpath=($COMPLETION $fpath); autoload compinit; compinit -u -D; bindkey -e; '
            'every() { _main_complete; compstate[insert]=all }; '
            'zle -C every complete-word every; bindkey "^T" every'),
}


class Shell:
    def __init__(self, name, folder):
        command, setup = SETUP[name]
        self.terminal, far = pty.openpty()
        tty.setraw(far)
        self.process = subprocess.Popen(
            command, stdin=far, stdout=far, stderr=far, cwd=folder, start_new_session=True,
            env={"PATH": f"{BUILD.resolve()}:{os.environ['PATH']}", "HOME": str(folder), "TERM": "dumb",
                 "INPUTRC": os.devnull, "COMPLETION": str(ROOT / "conf/completion")})
        os.close(far)
        os.write(self.terminal, setup.encode() + b"\n")
        os.write(self.terminal, rb"words() { printf '\36'; printf '%s\37' " + rb'''"$@"; printf '\35'; }''')
        os.write(self.terminal, b"\n")

    def type(self, keys):
        """The words that the shell would give dcbctl after these keys."""
        os.write(self.terminal, f"dcbctl {keys}\x01words \n".encode())
        seen = b""
        while not (found := re.search(rb"\x1e(.*)\x1f\x1d", seen, re.S)):
            assert select.select([self.terminal], [], [], PATIENCE)[0], seen
            seen += os.read(self.terminal, 65536)
        return found[1].decode().split("\x1f")[1:]

    def offers(self, before, word=""):
        return set(self.type(f"{before} {word}\x14")[len(before.split()):])

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


@pytest.fixture(params=SETUP)
def shell(request, folder, cleanup):
    made = Shell(request.param, folder)
    cleanup.callback(made.close)
    return made


@pytest.fixture
def serve(folder, cleanup):
    """Stands in for a daemon with ports of these names, on the socket `sock`."""
    def start(*names):
        port = replay(PCAPS / "cumulus.pcap")["ports"][0]
        reply = {"version": 1, "ports": [{**port, "name": name} for name in names]}

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                self.rfile.readline()
                self.wfile.write(json.dumps(reply).encode() + b"\n")

        server = cleanup.enter_context(socketserver.UnixStreamServer(str(folder / "sock"), Handler))
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        cleanup.callback(server.shutdown)
    return start


def usages():
    """Each command in --help, with the rest of its line."""
    listed = run(DCBCTL, "--help").stdout.split("Commands:\n")[1].split("\nOptions:")[0]
    found = dict(re.findall(r"^  ([a-z]+) (.*)", listed, re.M))
    assert "show" in found
    return found


def test_the_commands_offered_are_those_in_the_help(shell):
    for before in ("", "-j", "-S show", "help"):
        assert shell.offers(before) == set(usages()), before
    assert shell.type("repl\t") == ["replay"]


def test_the_options_offered_are_those_in_each_commands_help(shell):
    for command in usages():
        described = re.findall(r"^  (?:-\w, )? *(--[a-z-]+)", run(DCBCTL, command, "--help").stdout, re.M)
        assert shell.offers(f"-S sock {command}", "--") == COMMON | set(described), command


def test_ports_are_offered_to_the_commands_that_take_them(shell, serve):
    serve("eth0", "eth1")
    for command, usage in usages().items():
        if "PORT" in usage and command != "selftest":
            before = f"-S sock {command} {'nccl' if command == 'export' else ''}"
            assert shell.offers(before, "e") == {"eth0", "eth1"}, command
    # selftest needs no daemon, so it is offered the host's own interfaces.
    assert "lo" in shell.offers("-S sock selftest", "l")
    for before in ("metrics", "reload", "check --dscp", "capture eth0"):
        assert shell.type(f"-S sock {before} e\t")[-1] == "e", before


@pytest.mark.parametrize("before", [
    "-Ssock show", "--socket sock show", "--socket=sock show", "show -S sock", "-S ~/sock show",
    "-S 'sock' show", "-S sock check --dscp 26"])
def test_ports_come_from_the_socket_on_the_line(shell, serve, before):
    serve("eth0")
    assert shell.type(f"{before} e\t")[-1] == "eth0"


def test_without_a_daemon_or_a_port_none_is_offered(shell, serve):
    assert shell.type("-S sock show \t") == ["-S", "sock", "show"]
    serve()
    assert shell.type("-S sock show N\t") == ["-S", "sock", "show", "N"]


def test_a_ports_name_is_never_evaluated(shell, serve, folder):
    serve(*ODD_NAMES)
    assert shell.offers("-S sock show") == set(ODD_NAMES)
    assert not (folder / "made").exists()


def test_files_formats_drivers_and_interfaces(shell, folder):
    (folder / "my file").touch()
    for before in ("replay", "inject", "import nmstate", "replay x -c", "-S sock capture eth0 -w", "-S"):
        assert shell.type(f"{before} my\t")[-1] == "my file", before
    assert shell.type("replay x --config=my\t")[-1] == "--config=my file"
    for command in ("export", "import"):
        listed = run(DCBCTL, command, "--help").stdout.split("Formats:\n")[1].split("\n\n")[0]
        formats = ", ".join(re.findall(r"^  (\w+(?:, \w+)*)", listed, re.M)).split(", ")
        assert shell.offers(f"-S sock {command}") == set(formats)
    drivers = shell.offers("replay x --driver")
    assert "mlx5_core" in drivers
    for driver in drivers:
        assert run(DCBCTL, "replay", PCAPS / "cumulus.pcap", "--driver", driver, status=None).stderr == ""
    assert "lo" in shell.offers("inject --as 00:00:5e:00:53:01 x", "l")
