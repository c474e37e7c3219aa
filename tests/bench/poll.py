"""In the VM: the CPU time of one poll of a NIC with 3,000 statistics, beside one ethtool -S."""
import pathlib
import resource
import sys
import tempfile
import time

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "lib"))

from harness import Daemon, run  # noqa: E402
from nics import Nic  # noqa: E402

PORTS, SECONDS, POLL_INTERVAL = 8, 30, 5


def cpu_seconds(host):
    return sum(int(path.read_text().split()[0]) for pid in (host.process.pid, host.nic_process)
               for path in pathlib.Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def poll_cost(folder):
    host = Daemon(folder, 'port "nic*" { willing = false  pfc { priorities = {3} } }').start()
    time.sleep(3 * POLL_INTERVAL)
    before = cpu_seconds(host)
    time.sleep(SECONDS)
    spent = cpu_seconds(host) - before
    assert all(port["counters"] for port in host.ports().values())
    host.stop()
    return spent / (PORTS * SECONDS / POLL_INTERVAL)


def ethtool_cost(*args, count=20):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for _ in range(count):
        run("ethtool", *args)
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / count


if __name__ == "__main__":
    for n in range(PORTS):
        Nic(f"nic{n}", f"sw{n}", "mlx5").load().set(stat_names=3000)
    with tempfile.TemporaryDirectory() as scratch:
        ours = poll_cost(pathlib.Path(scratch))
    theirs = ethtool_cost("-S", "nic0") - ethtool_cost("--version")
    print(f"CPU per poll of 3,000 statistics, emulated (ms): dcbxd {ours * 1e3:.3g}, "
          f"ethtool -S without its start {theirs * 1e3:.3g}; {ours / theirs:.3g} of ethtool")
