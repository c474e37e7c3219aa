"""Prints each measure for each program, dcbxd's figure as a share of its best peer's, and the goal."""
import contextlib
import json
import pathlib
import random
import statistics
import subprocess
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "lib"))

import fleets  # noqa: E402
import frames as f  # noqa: E402
import goals  # noqa: E402
from agents import ENV, Dcbxd, Echo, Lldpad, Lldpd, Rig, Sink, make_private  # noqa: E402
from harness import BUILD, DCBCTL  # noqa: E402

OFFER = f.lldp(f.name("leaf1"), *f.roce_offer())
IN_VM = ("poll", "hardware", "routes", "functions")


def describe(measure, unit, figures, peer):
    """The line without its verdict, and dcbxd's share."""
    ratio = figures["dcbxd"] / figures[peer]
    listed = ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
    return f"{measure} ({unit}): {listed}; {ratio:.3g} of {peer}", ratio


def report(measure, unit, figures, peer):
    line, ratio = describe(measure, unit, figures, peer)
    print(f"{line}, {goals.against_goal(ratio, goals.GOALS[measure])}", flush=True)


def each(kinds, measure, *args):
    return {kind.name: measure(kind(), *args) for kind in kinds}


@contextlib.contextmanager
def running(agent, rig):
    """At rest, with a DCBX neighbour on every port."""
    agent.prepare(rig)
    rig.drain()
    agent.started = agent.start()
    agent.all_sent = time.sleep(0.1) if isinstance(agent, Echo) else rig.expect_all()
    for port in range(rig.ports):
        rig.send(OFFER, port)
    time.sleep(1.5)
    yield agent
    agent.stop_time = agent.stop()


def echo_time(agent, rig):
    times = []
    with running(agent, rig):
        time.sleep(3 * isinstance(agent, Dcbxd))
        for priority in (4, 5) * 3:
            time.sleep(1 + random.random() / 2)
            rig.drain()
            frame = f.lldp(f.pfc(priority))
            sent = time.time()
            rig.send(frame)
            times.append(rig.expect(lambda frame, _: frame.pfc == [priority]) - sent)
    return statistics.median(times) * 1e3


def link_up_time(agent, rig):
    times = []
    with running(agent, rig), subprocess.Popen("ip -n far -batch -".split(), stdin=subprocess.PIPE,
                                               bufsize=0) as ip:
        for _ in range(5):
            ip.stdin.write(b"link set s0 down\n")
            time.sleep(1.1 + random.random())
            rig.drain()
            raised = time.time()
            ip.stdin.write(b"link set s0 up\n")
            times.append(rig.expect() - raised)
    return statistics.median(times) * 1e3


def start_times(agent, rig):
    times = []
    for _ in range(5 if agent.name != "lldpad" else 1):
        agent.prepare(rig)
        rig.drain()
        started = agent.start()
        first = rig.expect()
        rig.send(OFFER)
        agreed = first if agent.name == "lldpd" else rig.expect(lambda frame, _: frame.pfc == [3])
        times.append(((first - started) * 1e3, (agreed - started) * 1e3))
        agent.stop()
    return [statistics.median(column) for column in zip(*times)]


def reaction():
    with Rig(1) as rig:
        report("changed offer to echo", "ms", each([Dcbxd, Lldpad, Echo], echo_time, rig), "lldpad")
        report("link-up to first frame", "ms", each([Dcbxd, Lldpad], link_up_time, rig), "lldpad")
        times = each([Dcbxd, Lldpd, Lldpad], start_times, rig)
    report("start to first frame", "ms", {k: v[0] for k, v in times.items()}, "lldpd")
    report("start to agreement", "ms", {k: v[1] for k, v in times.items() if k != "lldpd"}, "lldpad")


def frame_cost(agent, rig, count=10000):
    before, due = agent.cpu_seconds(), time.perf_counter()
    for _ in range(count):
        due += 1 / 5000
        while time.perf_counter() < due:
            pass
        rig.send(OFFER)
    return (agent.cpu_seconds() - before) / count * 1e6


def show_time(agent):
    times = []
    for _ in range(300):
        started = time.perf_counter()
        subprocess.run(agent.show, env=agent.env, stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1e3


def at_scale(agent, rig):
    with running(agent, rig):
        time.sleep(3)
        found = {"memory": agent.status("Pss_Anon", "smaps_rollup"), "cpu": frame_cost(agent, rig)}
        if rig.ports == 64 and agent.show:
            found["show"] = show_time(agent)
    return {**found, "start": agent.all_sent and agent.all_sent - agent.started, "stop": agent.stop_time}


def scale():
    cpu = {}
    for ports in (1, 8, 64, 512):
        with Rig(ports) as rig:
            found = each([Dcbxd, Lldpd] + {1: [Sink], 8: [Lldpad]}.get(ports, []), at_scale, rig)

        def figures(key):
            return {name: values[key] for name, values in found.items()}
        cpu[ports] = found["dcbxd"]["cpu"]
        if ports != 8:
            report(f"CPU per unchanged frame, {ports} port{'s' * (ports > 1)}", "us", figures("cpu"), "lldpd")
        if ports != 1:
            report(f"private memory, {ports} ports", "KiB", figures("memory"), "lldpd")
        if ports == 64:
            report("show, 64 ports", "ms", figures("show"), "lldpd")
    report("growth of the CPU per unchanged frame", "us on 512 ports",
           {"dcbxd": cpu[512], "itself on 1 port": cpu[1]}, "itself on 1 port")
    report("start on 512 ports", "s", figures("start"), "lldpd")
    report("stop on 512 ports", "s", figures("stop"), "lldpd")


def wake_ups(agent, rig):
    with running(agent, rig):
        time.sleep(6)
        before = agent.status("voluntary_ctxt_switches", "task/*/status")
        time.sleep(30)
        return (agent.status("voluntary_ctxt_switches", "task/*/status") - before) / 30


def idle():
    with Rig(8) as rig:
        found = each([Dcbxd, Lldpd], wake_ups, rig)
    print(f"idle wake-ups, 8 ports (per s): dcbxd {found['dcbxd']:.3f}, lldpd {found['lldpd']:.3f}; "
          f"{goals.against_earlier(found['dcbxd'], goals.IDLE_WAKE_UPS)}", flush=True)


def elapsed(*command):
    started = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True, env=ENV)
    return time.perf_counter() - started


def in_vm(name):
    here = pathlib.Path(__file__).parent
    subprocess.run([here.parent / "rig/vm", "env", f"DCBXD_BUILD={BUILD}", sys.executable, "-B",
                    here / f"{name}.py"], check=True)


def replay():
    """No frame repeats the one before it, so each has to be decoded."""
    frames = [f.lldp(f.name(f"leaf{n}"), *f.roce_offer()) for n in range(1000)]
    pathlib.Path("/run/million.pcap").write_bytes(f.pcap(enumerate(frames * 1000)))
    readers = {"dcbxd": [DCBCTL, "replay"], "tcpdump": ["tcpdump", "-nvr"]}
    # In turns, so that a slow spell of the machine falls on both.
    runs = [{name: elapsed(*command, "/run/million.pcap") for name, command in readers.items()}
            for _ in range(7)]
    times = {name: statistics.median(run[name] for run in runs) for name in readers}
    line, ratio = describe("replay of a million frames", "s", times, "tcpdump")
    print(f"{line}, {goals.against_earlier(ratio, goals.REPLAY_SHARE)}", flush=True)


def measured(*command):
    """Seconds, and the peak of memory in MiB."""
    seconds = elapsed("/usr/bin/time", "-f", "%M", "-o", "/run/peak", *command)
    return seconds, int(pathlib.Path("/run/peak").read_text()) / 1024


def compare():
    with tempfile.TemporaryDirectory() as folder:
        paths = [pathlib.Path(folder, f"gpu{n}.json") for n in range(10000)]
        for n, path in enumerate(paths):
            path.write_text(json.dumps(fleets.report(n), indent=2))
        tenth, _ = measured(DCBCTL, "compare", *paths[:1000])
        ours, memory = measured(DCBCTL, "compare", folder)
        theirs, _ = measured("jq", "empty", *paths)
    report("compare of 10,000 hosts with 8 ports", "s", {"dcbxd": ours, "jq": theirs}, "jq")
    print(f"its memory: {memory:.0f} MiB, {goals.against_goal(memory, goals.COMPARE_MIB)}; "
          f"1,000 hosts take {tenth:.3g} s", flush=True)


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (reaction, scale, idle, replay, compare)}
    names = sys.argv[1:] or [*IN_VM, *measures]
    # The VM needs apt's lists, which the private folders hide.
    for name in IN_VM:
        if name in names:
            names.remove(name)
            in_vm(name)
    make_private()
    for name in names:
        measures[name]()
