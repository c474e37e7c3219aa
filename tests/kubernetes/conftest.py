"""A control plane with no kubelet, on the loopback of the namespace that run-layer made."""
import contextlib
import os

import pytest

from cluster import Cluster

if not os.environ.get("DCBXD_PRIVATE_NETWORK"):
    pytest.exit("these tests start servers: run them with make check-kubernetes")


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack).start()


@pytest.fixture
def cluster(control_plane):
    """With a node in each pool, and one in none."""
    room = {"cpu": "8", "memory": "8Gi", "pods": "10"}
    for name in ("gpu", "storage", "other"):
        labels = {"kubernetes.io/os": "linux", "dcbxd-pool": name}
        control_plane.create("v1", "Node", {"name": name, "labels": labels},
                             status={"capacity": room, "allocatable": room})
        control_plane.kubectl("taint", "node", name, "node.kubernetes.io/not-ready-")
    yield control_plane
    control_plane.kubectl("delete", "daemonsets,configmaps,nodes", "--all")
    control_plane.kubectl("delete", "pods", "--all", "--force", "--grace-period=0")
