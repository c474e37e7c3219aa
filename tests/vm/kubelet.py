"""The DaemonSet on a real kubelet and containerd. tests/kubernetes/run gathers the programs and images."""
import json
import os
import time

import pytest

import frames as f
import manual
from cluster import Cluster, staged_pools, unstaged_base
from harness import BUILD, run, sh, stays, until
from pod import POD

NODE = BUILD / "packages/node"
ADDRESS, SOCKET = "192.0.2.1", "/run/containerd/containerd.sock"
# The servers share two emulated processors, and the kubelet passes a ConfigMap on at its leisure.
PATIENCE = 300
POLICY = 'port "nic0" { profile = roce-training  mtu = %d }'

CONTAINERD = """version = 2
root = "/var/lib/containerd"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
"""
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
    "containerRuntimeEndpoint": f"unix://{SOCKET}", "address": ADDRESS, "resolvConf": "",
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"}, "makeIPTablesUtilChains": False,
    "localStorageCapacityIsolation": False, "syncFrequency": "15s"}


def eventually(condition):
    """Each look starts kubectl, which takes the emulated processors from the servers."""
    return until(lambda: condition() or time.sleep(3), PATIENCE)


class Node(Cluster):
    def start(self):
        # The VM's root is an overlay already, and cannot carry the containers' overlays.
        sh("for folder in /var/lib/containerd /var/lib/kubelet; do"
           " mkdir -p $folder; mount -t tmpfs none $folder; done; mount --make-rshared /; hostname gpu1"
           f"; ip link add node type dummy; ip address add {ADDRESS}/24 dev node; ip link set node up")
        (self.folder / "containerd.toml").write_text(CONTAINERD)
        (self.folder / "kubelet.json").write_text(json.dumps(KUBELET))
        self.serve("containerd", "--config=containerd.toml")
        until(lambda: os.path.exists(SOCKET), PATIENCE)
        for image in NODE.glob("*.tar"):
            run("ctr", "-n", "k8s.io", "images", "import", image)
        super().start()
        self.serve("kubelet", "--config=kubelet.json", f"--kubeconfig={self.config}", f"--node-ip={ADDRESS}",
                   "--node-labels=dcbxd-pool=gpu", "--cert-dir=kubelet")
        eventually(lambda: self.get("nodes"))
        return self

    def ready_pod(self, other_than=None):
        def find():
            for pod in self.get("pods"):
                name, statuses = pod["metadata"]["name"], pod["status"].get("containerStatuses", [])
                if [each["ready"] for each in statuses] == [True, True] and name != other_than:
                    assert not any(each["restartCount"] for each in statuses)
                    return name
        return eventually(find)

    def type(self, line):
        return run("bash", "-o", "pipefail", "-c", line, status=None, env={
            **os.environ, "KUBECONFIG": str(self.config), "PATH": f"{BUILD}:{os.environ['PATH']}"})

    def print_logs(self):
        print(self.kubectl("get", "events", status=None).stdout)
        print(sh(f"tail -n 30 {self.folder}/kubelet.log /var/log/pods/*/*/*.log || true"))


@pytest.fixture
def node(folder, cleanup, monkeypatch):
    monkeypatch.setenv("PATH", f"{NODE}/bin:{os.environ['PATH']}")
    made = Node(folder, cleanup)
    try:
        yield made.start()
    finally:
        made.print_logs()


def test_the_daemonset_takes_a_policy_and_rolls_over_without_a_write(nic, switch_on, rxe, node, folder):
    def is_labelled(lossless):
        labels = sh("cat /etc/kubernetes/node-feature-discovery/*/dcbxd || true")
        return f"dcbxd.lossless={lossless}" in labels

    card, switch = nic("mlx5"), switch_on("sw0", interval=2)
    rxe("rxe0", "nic0")
    sh("ip address add 198.18.0.1/24 dev nic0")
    switch.offer(f.pfc(4), f.app((f.UDP, 4791, 4)))
    base = unstaged_base(folder)
    node.kubectl("apply", "-k", base)
    first = node.ready_pod()
    eventually(lambda: is_labelled("false"))
    assert card.writes() == 0 and switch.heard == []

    (base / "agent/policy.conf").write_text(POLICY % 9000)
    node.kubectl("apply", "-k", base)
    eventually(lambda: is_labelled("true"))
    assert (card.pfc(), card.number("mtu")) == ([4], 9000)
    node.kubectl("exec", first, "--", "dcbctl", "wait")
    assert card.shares()[:2] == [20, 80]
    assert node.ready_pod() == first
    checked = node.type(manual.command("docs/health.md", "kubectl -n dcbxd get pods"))
    assert checked.stdout.startswith("gpu1 nic0: ")
    compared = node.type(manual.command("docs/slow-job.md", "kubectl"))
    assert compared.returncode == 0 and "1 host" in compared.stdout + compared.stderr

    writes, heard = card.writes(), len(switch.heard)
    run("ctr", "-n", "k8s.io", "images", "tag", f"docker.io/library/{POD['containers'][0]['image']}",
        "docker.io/library/dcbxd:next")
    node.kubectl("set", "image", "daemonset/dcbxd", "*=dcbxd:next")
    second = node.ready_pod(other_than=first)
    stays(lambda: (card.writes(), is_labelled("true")), (writes, True), 10)

    # Moving to a staged pool is one more replacement, and its next policy comes with a new pod.
    node.kubectl("delete", "daemonset/dcbxd", "--cascade=foreground")
    pools = staged_pools(folder)
    (pools / "gpu/policy.conf").write_text(POLICY % 9000)
    node.kubectl("apply", "-k", pools)
    third = node.ready_pod(other_than=second)
    assert card.writes() == writes
    (pools / "gpu/policy.conf").write_text(POLICY % 4200)
    node.kubectl("apply", "-k", pools)
    fourth = node.ready_pod(other_than=third)
    eventually(lambda: card.number("mtu") == 4200)
    node.kubectl("rollout", "undo", "daemonset/dcbxd-gpu")
    node.ready_pod(other_than=fourth)
    eventually(lambda: card.number("mtu") == 9000)
    assert {(frame.ttl, *frame.pfc) for frame in switch.heard[heard:]} == {(121, 4)}
