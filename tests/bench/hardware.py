"""In the VM: the time from a changed offer until the real drivers' code has told the fake firmware."""
import pathlib
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "lib"))

import frames as f  # noqa: E402
from harness import Daemon, Switch, until  # noqa: E402
from nics import RealNic  # noqa: E402

MOVES = (4, 5, 3) * 2


def move_time(card, switch, host, priority):
    # A reload gives the port back its allowance of interruptions.
    host.ask(command="reload")
    time.sleep(2)
    began = time.monotonic()
    switch.offer(*f.roce_offer(priority))
    while (card.pfc(), card.priority_of(priority * 8 + 2)) != ([priority], priority):
        assert time.monotonic() < began + 30, host.log
        time.sleep(0.005)
    spent = time.monotonic() - began
    until(lambda: host.state() == "agreed" and card.carrier())
    return spent


def median_time(driver, folder):
    card = RealNic("nic0", "sw0", driver).load()
    card.set(flap_ms=0)
    switch = Switch("sw0", interval=1)
    switch.offer(*f.roce_offer())
    host = Daemon(folder, 'port "nic0" { profile = roce }').start()
    until(lambda: host.state() == "agreed" and card.carrier())
    times = [move_time(card, switch, host, priority) for priority in MOVES]
    host.stop()
    switch.close()
    card.unload()
    return statistics.median(times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print("offer that moves RoCE to the fake firmware, emulated (ms): " + ", ".join(
            f"{driver} {median_time(driver, pathlib.Path(scratch, driver)) * 1e3:.0f}"
            for driver in ("mlx5", "ice", "bnxt")))
