"""In the VM: the CPU time for eight functions that go to a pod and return, beside 16 and 160 others."""
import pathlib
import statistics
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "lib"))

from goals import GOALS, against_goal  # noqa: E402
from harness import Daemon, sh, until  # noqa: E402
from host import mtu_of  # noqa: E402
from nics import Nic  # noqa: E402
from poll import cpu_seconds  # noqa: E402

LENT, TURNS = 8, 7
MEASURE = "CPU for eight functions that go to a pod and return"


def turn_cost(host):
    before = cpu_seconds(host)
    for command in ("ip link set nic0v%d netns pod", "ip -n pod link set nic0v%d netns 1"):
        for n in range(LENT):
            sh(command % n)
            time.sleep(0.1)
    return cpu_seconds(host) - before


def cost(host, others):
    sh(f"simnic functions nic0 {LENT + others}")
    until(lambda: mtu_of(f"nic0v{LENT + others - 1}") == 4200)
    host.ctl("wait")
    return statistics.median(turn_cost(host) for _ in range(TURNS))


if __name__ == "__main__":
    Nic("nic0", "sw0", "mlx5").load()
    sh("ip netns add pod")
    with tempfile.TemporaryDirectory() as scratch:
        host = Daemon(pathlib.Path(scratch), 'port "nic0" { profile = roce  willing = false  mtu = 4200'
                      "  functions = true  disruptive = allow  ignore = rdma-missing }").start()
        few, many = cost(host, 16), cost(host, 160)
        host.stop()
    print(f"{MEASURE}, emulated (ms): {many * 1e3:.0f} beside 160, "
          f"{few * 1e3:.0f} beside 16; {many / few:.3g} of that, "
          f"{against_goal(many / few, GOALS[MEASURE])}")
