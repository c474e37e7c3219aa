"""Veth pairs, in the network namespace that run-layer made for this run."""
import os
import pathlib

import pytest

import frames
from harness import run, sh

if not os.environ.get("DCBXD_PRIVATE_NETWORK"):
    pytest.exit("these tests make interfaces: run them with tests/run-layer netns")


def pytest_runtest_setup(item):
    one_user = pathlib.Path("/proc/self/uid_map").read_text().split()[2] == "1"
    if one_user and item.get_closest_marker("several_users"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs real root")


@pytest.fixture
def veth(cleanup):
    def make(near, far, address=None):
        sh(f"ip link add {near} {f'address {address}' if address else ''} type veth peer name {far}"
           f"; ip link set {near} up; ip link set {far} up")
        cleanup.callback(run, "ip", "link", "del", far, status=None)
    return make


@pytest.fixture
def switch(veth, switch_on):
    """A scripted switch at the far end of h0."""
    veth("h0", "s0", frames.HOST)
    return switch_on("s0")


@pytest.fixture
def cabled(veth, switch_on):
    def make(*names, priority=3):
        switches = []
        for name in names:
            veth(name, f"far-{name}")
            switches.append(switch_on(f"far-{name}"))
            switches[-1].offer(*frames.roce_offer(priority))
        return switches
    return make
