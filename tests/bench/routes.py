"""In the VM: the CPU time of a move and of an idle minute, beside 100,000 unrelated routes and beside none.

The two hosts are namespaces that take turns, so that a slow spell of the machine falls on both.
"""
import pathlib
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "lib"))

import frames as f  # noqa: E402
from goals import GOALS, against_goal  # noqa: E402
from harness import Daemon, Switch, run, sh, until  # noqa: E402
from nics import RealNic  # noqa: E402
from poll import cpu_seconds  # noqa: E402

ROUTES = {"bare": 0, "routed": 100000}
DRIVERS = ("mlx5", "ice")
MOVES = (4, 5, 3) * 3


def make_namespace(name):
    sh(f"ip netns add {name}; ip -n {name} link add other up type veth; ip -n {name} link set veth0 up")
    run("ip", "-n", name, "-batch", "-", input="".join(
        f"route add 10.{n >> 16}.{n >> 8 & 255}.{n & 255} dev other\n" for n in range(ROUTES[name])))


class Port:
    def __init__(self, driver, namespace, folder):
        name = driver + namespace
        RealNic(name, f"sw{name}", driver).load().set(flap_ms=0)
        sh(f"ip link set {name} netns {namespace}; ip -n {namespace} link set {name} up")
        self.switch = Switch(f"sw{name}", interval=1)
        self.switch.offer(*f.roce_offer())
        self.host = Daemon(folder / name, f'port "{name}" {{ profile = roce }}',
                           prefix=("ip", "netns", "exec", namespace)).start()
        until(lambda: self.host.state() == "agreed")

    def move_cost(self, priority):
        # A reload gives the port back its allowance of interruptions.
        self.host.ask(command="reload")
        time.sleep(1)
        before = cpu_seconds(self.host)
        self.switch.offer(*f.roce_offer(priority))
        # Asking whether it is done would cost more than the move.
        time.sleep(3)
        spent = cpu_seconds(self.host) - before
        assert (self.host.state(), self.host.pfc()) == ("agreed", [priority]), self.host.log
        return spent


def report(measure, costs):
    for driver in DRIVERS:
        bare, routed = costs[driver, "bare"], costs[driver, "routed"]
        print(f"{measure} on {driver}, emulated (ms): {routed * 1e3:.0f} beside 100,000 routes, "
              f"{bare * 1e3:.0f} beside none; {routed / bare:.3g} of that, "
              f"{against_goal(routed / bare, GOALS[measure])}", flush=True)


def measure(folder):
    ports = {(driver, name): Port(driver, name, folder) for driver in DRIVERS for name in ROUTES}
    moves = [{key: port.move_cost(priority) for key, port in ports.items()} for priority in MOVES]
    report("CPU for a move", {key: statistics.median(move[key] for move in moves) for key in ports})
    for port in ports.values():
        port.switch.interval = 30
    before = {key: cpu_seconds(port.host) for key, port in ports.items()}
    time.sleep(60)
    report("CPU for an idle minute",
           {key: cpu_seconds(port.host) - before[key] for key, port in ports.items()})
    for port in ports.values():
        port.host.stop()


if __name__ == "__main__":
    for namespace in ROUTES:
        make_namespace(namespace)
    with tempfile.TemporaryDirectory() as scratch:
        measure(pathlib.Path(scratch))
