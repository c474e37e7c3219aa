"""Real programs under test, and a scripted switch for them to talk to."""
import contextlib
import json
import os
import pathlib
import select
import selectors
import signal
import socket
import subprocess
import threading
import time

import frames

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("DCBXD_BUILD", ROOT))
DCBXD, DCBCTL = str(BUILD / "dcbxd"), str(BUILD / "dcbctl")
PATIENCE = 30
# The VM has one emulated CPU, so each look takes time from the daemon, and from the VMs beside it.
POLL_SECONDS = 0.15 if os.path.exists("/sys/module/simnic") else 0.02
ETH_P_ALL, SOL_PACKET, PACKET_ADD_MEMBERSHIP = 3, 263, 1


def sanitized():
    """Asked when needed: the fuzzers' seeds import this module with no build at hand."""
    return b"__asan_init" in pathlib.Path(DCBXD).read_bytes()


def run(*args, status=0, timeout=120, **options):
    done = subprocess.run([str(a) for a in args], capture_output=True, text=True, timeout=timeout,
                          **options)
    assert "Sanitizer" not in done.stderr and "runtime error" not in done.stderr, done.stderr
    assert status is None or done.returncode == status, f"{args}: {done.stdout}{done.stderr}"
    return done


def sh(command):
    return run("sh", "-ec", command).stdout


def looks(timeout):
    """Yields whenever it is time to look, until `timeout` has passed and one look has begun after that."""
    start = time.monotonic()
    while True:
        before = time.monotonic()
        yield
        if before - start >= timeout:
            return
        # A look that is dear is taken less often once the wait has proved to be a long one.
        time.sleep(max(POLL_SECONDS, min(50 * (time.monotonic() - before), (before - start) / 5, 1)))


def until(condition, timeout=PATIENCE):
    """Polls until `condition` returns something true, and returns that."""
    for _ in looks(timeout):
        if result := condition():
            return result
    raise AssertionError("timed out waiting for a condition")


def becomes(read, expected, timeout=PATIENCE):
    for _ in looks(timeout):
        if (value := read()) == expected:
            return
    raise AssertionError(f"still {value!r}, not {expected!r}")


def stays(read, expected, seconds):
    """For what must not happen: there is nothing to wait for but the end of the window."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        assert read() == expected
        time.sleep(2 * POLL_SECONDS)
    assert read() == expected


def status_of(pid):
    lines = pathlib.Path(f"/proc/{pid}/status").read_text().splitlines()
    return {key: value.split() for key, _, value in (line.partition(":") for line in lines)}


def replay(path, *args):
    """The result for a capture that can be read to its end. The exit status must agree with it."""
    done = run(DCBCTL, "--json", "replay", path, *args, status=None)
    assert done.stdout, done.stderr
    result = json.loads(done.stdout)
    clean = [port["ready"] and all(x["accepted"] for x in port["findings"]) for port in result["ports"]]
    passes = clean and all(clean) and not result["capture"]["unjudged_frames"]
    assert result["capture"]["complete"] and done.returncode == (0 if passes else 1), done.stderr
    return result


def entries(listed):
    return sorted((e["selector"], e["protocol"], e["priority"]) for e in listed)


def finding_ids(port):
    return sorted(f["id"] for f in port["findings"])


def assert_recording_reproduces(host, folder, name=None):
    live = host.ports()[name] if name else host.port()
    host.ctl("capture", live["name"], "-w", folder / "recording.pcap")
    replayed, = replay(folder / "recording.pcap", "-c", host.config)["ports"]
    for key in ("name", "state", "dialect", "pfc", "ets", "app", "roce", "settings", "nic", "findings"):
        assert replayed[key] == live[key], (replayed[key], live[key])
    return folder / "recording.pcap"


class Daemon:
    def __init__(self, folder, policy, *args, prefix=(), env=None):
        folder.mkdir(exist_ok=True)
        self.config, self.socket = folder / "dcbxd.conf", folder / "socket"
        self.state_dir, self.log_path = folder / "state", folder / "log"
        self.kept_dir = folder / "kept"
        self.config.write_text(policy)
        self.command = [*prefix, DCBXD, "-c", self.config, "-S", self.socket,
                        "--state-dir", self.state_dir, "--persist-dir", self.kept_dir, *args]
        self.env = {**os.environ, **(env or {})}
        self.process = None

    def launch(self):
        with open(self.log_path, "a") as log:
            self.process = subprocess.Popen(self.command, stderr=log, env=self.env)

    def start(self):
        self.launch()
        until(self._answers)
        return self

    def _answers(self):
        assert self.process.poll() is None, self.log
        try:
            return self.ask(command="show", brief=True)
        except OSError:
            return False

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        status = self.process.wait(PATIENCE)
        assert status == (-how if how == signal.SIGKILL else 0), self.log

    def restart(self, how):
        self.stop(how)
        self.start()

    def close(self):
        if self.process and self.process.poll() is None:
            self.stop()
        print(self.log[-6000:])
        assert "Sanitizer" not in self.log and "runtime error" not in self.log

    @property
    def log(self):
        return self.log_path.read_text() if self.log_path.exists() else ""

    @property
    def nic_process(self):
        pid = self.process.pid
        return int(pathlib.Path(f"/proc/{pid}/task/{pid}/children").read_text())

    @contextlib.contextmanager
    def hushed(self):
        """Meanwhile it asks for no gateway, so all ARP on the cables is the test's own."""
        os.kill(self.nic_process, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(self.nic_process, signal.SIGCONT)

    def connect(self):
        client = socket.socket(socket.AF_UNIX)
        client.settimeout(PATIENCE)
        try:
            client.connect(str(self.socket))
        except OSError:
            client.close()
            raise
        return client

    def ask(self, **request):
        with self.connect() as client, client.makefile() as lines:
            client.sendall(json.dumps(request).encode() + b"\n")
            return json.loads(lines.readline())

    def ctl(self, *args, status=0):
        return run(DCBCTL, "-S", self.socket, *args, status=status)

    def reload(self, policy):
        self.config.write_text(policy)
        assert self.ask(command="reload").get("reloaded")

    def ports(self):
        return {p["name"]: p for p in self.ask(command="show")["ports"]}

    def names(self):
        return [p["name"] for p in self.ask(command="show", brief=True)["ports"]]

    def port(self):
        only, = self.ports().values()
        return only

    def state(self):
        return self.port()["state"]

    def pfc(self):
        return (self.port()["pfc"]["operational"] or {}).get("priorities")

    def findings(self):
        """Most tests give a NIC neither an RDMA device nor an address, and are not about that."""
        return [name for name in finding_ids(self.port()) if name not in ("rdma-missing", "no-address")]


class Switch:
    """Records the LLDP that arrives, and repeats its own frame as a switch does."""

    def __init__(self, interface, interval=0.5):
        self.socket = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
        self.socket.bind((interface, 0x88CC))
        group = socket.if_nametoindex(interface).to_bytes(4, "little") + b"\0\0\6\0"
        self.socket.setsockopt(SOL_PACKET, PACKET_ADD_MEMBERSHIP,
                               group + frames.octets(frames.NEAREST_BRIDGE) + b"\0\0")
        self.socket.settimeout(0.05)
        self.wake = os.eventfd(0)
        self.interval, self.current, self.due = interval, None, 0
        self.heard, self.on_frame, self.open = [], None, True
        self.lock = threading.RLock()
        self.thread = threading.Thread(target=self._serve, daemon=True)
        self.thread.start()

    def _serve(self):
        """Sleeps until there is work: on an emulated CPU, a few polling switches starve the daemon."""
        with selectors.DefaultSelector() as selector:
            selector.register(self.socket, selectors.EVENT_READ, self._hear)
            selector.register(self.wake, selectors.EVENT_READ, lambda: os.eventfd_read(self.wake))
            while self.open:
                for key, _ in selector.select(self._repeat()):
                    key.data()

    def _repeat(self):
        """Returns the seconds until the next repeat, or None while the switch is silent."""
        with self.lock:
            if not self.current:
                return None
            if time.monotonic() >= self.due:
                self.due = time.monotonic() + self.interval
                self.send(self.current)
            return self.due - time.monotonic()

    def _hear(self):
        with self.lock:
            try:
                self.heard.append(frames.Frame(self.socket.recv(9300), time.monotonic()))
            except OSError:
                return
            if self.on_frame:
                self.on_frame(self.heard[-1])

    def forget(self):
        """Drops what it has heard, and also what has arrived while its thread was kept waiting."""
        with self.lock:
            while select.select([self.socket], [], [], 0)[0]:
                self._hear()
            self.heard.clear()

    def send(self, frame):
        """Once. With the link down it is lost, as on a wire."""
        for _ in range(2):
            try:
                self.socket.send(frame)
                return
            except OSError:
                continue

    def say(self, frame):
        """Now, and at every interval from now on. None is silence."""
        with self.lock:
            self.current, self.due = frame, time.monotonic() + self.interval
            if frame:
                self.send(frame)
        os.eventfd_write(self.wake, 1)

    def offer(self, *tlvs, **options):
        self.say(frames.lldp(frames.name("leaf1"), *tlvs, **options))

    def offer_cee(self, *features, seq=1):
        """And acknowledges each sequence number that it hears from then on."""
        def answer(frame=None):
            numbers = frame and frame.cee_numbers
            data = frames.lldp(frames.cee(*features, seq=seq, ack=numbers[0] if numbers else 0))
            if data != self.current:
                self.say(data)
        self.on_frame = answer
        answer(self.heard[-1] if self.heard else None)

    def last(self):
        return until(lambda: self.heard)[-1]

    def close(self):
        if not self.open:
            return
        self.open = False
        os.eventfd_write(self.wake, 1)
        self.thread.join()
        self.socket.close()
        os.close(self.wake)
