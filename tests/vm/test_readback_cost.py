"""What the NIC process reads, counted in calls of read(). Each file takes two."""
import pathlib
import re

import pytest

import frames as f
from harness import becomes, sh, stays, until
from host import mtu_of, tos


def reads(host):
    return int(re.search(r"syscr: (\d+)", pathlib.Path(f"/proc/{host.nic_process}/io").read_text())[1])


def reads_for(host, action):
    before = reads(host)
    action()
    return reads(host) - before


def has_gid(host):
    return host.port()["path"]["has_gid"]


@pytest.fixture
def pod(cleanup):
    sh("ip netns add pod")
    cleanup.callback(sh, "ip netns del pod")


def test_neither_a_readback_nor_a_poll_walks_an_empty_gid_table(bench, rxe, pod):
    card, _, host = bench("mlx5", "observe = true")
    rxe("rxe0", "nic0")
    slots = len([*pathlib.Path("/sys/class/infiniband/rxe0/ports/1/gids").iterdir()])

    def set_up():
        host.reload('port "nic0" { profile = roce  willing = false  ignore = no-address }')
        becomes(lambda: (tos("rxe0"), card.pfc(), card.carrier()), (106, [3], 1))
        host.ctl("wait")

    def find_a_pods_address():
        """No event tells of it, so only a poll can."""
        sh("modprobe macvlan; ip link add link nic0 name net1 netns pod type macvlan"
           "; ip -n pod link set net1 up; ip -n pod address add 192.0.2.1/24 dev net1")
        until(lambda: has_gid(host))

    assert reads_for(host, set_up) < 2 * slots
    assert reads_for(host, find_a_pods_address) < slots


def test_a_gid_beyond_many_empty_slots_is_found(bench, rxe):
    _, _, host = bench("mlx5", "observe = true")
    rxe("rxe0", "nic0")
    each = "for n in $(seq %d); do echo address %s 192.0.2.$n/32 dev nic0; done | ip -batch -"
    sh(each % (20, "add"))
    until(lambda: has_gid(host))
    sh(each % (19, "del"))
    stays(lambda: has_gid(host), True, 1)
    sh("ip address flush dev nic0")
    becomes(lambda: has_gid(host), False)


@pytest.mark.slow
def test_functions_that_go_to_a_pod_and_return_cost_the_same_beside_many(bench, pod):
    _, _, host = bench("mlx5", "profile = roce  mtu = 4200  functions = true  ignore = rdma-missing",
                       f.roce_offer())

    def here():
        return len(host.port()["functions"]["here"])

    def lend(number, count):
        name = f"nic0v{number}"
        sh(f"ip link set {name} netns pod mtu 1400")
        becomes(here, count - 1)
        sh(f"ip -n pod link set {name} netns 1")
        becomes(lambda: mtu_of(name), 4200)

    def cost(count):
        """The median, since the periodic reading of everything falls on some turn."""
        sh(f"simnic functions nic0 {count}")
        becomes(lambda: {mtu_of(f"nic0v{n}") for n in range(count)}, {4200})
        host.ctl("wait")
        return sorted(reads_for(host, lambda: lend(n, count)) for n in range(8))[3]

    few = cost(8 + 16)
    assert cost(8 + 160) <= 1.2 * few
