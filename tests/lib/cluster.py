"""A Kubernetes control plane on the loopback of a private network."""
import json
import shutil
import subprocess

from harness import ROOT, run, until

MANIFESTS = ROOT / "conf/kubernetes"
ETCD, SERVER = "http://127.0.0.1:2379", "https://127.0.0.1:6443"


def staged_pools(folder):
    """A copy of the pools, which take a new policy by a rolling update."""
    return shutil.copytree(MANIFESTS, folder / "kubernetes") / "pools"


def unstaged_base(folder):
    """A copy of the base, whose running pods all take a new policy at once."""
    base = shutil.copytree(MANIFESTS / "base", folder / "base")
    with open(base / "kustomization.yaml", "a") as own:
        own.write("configMapGenerator: [{name: dcbxd, namespace: dcbxd, behavior: merge,"
                  " options: {disableNameSuffixHash: true}}]\n")
    return base


class Cluster:
    def __init__(self, folder, cleanup):
        self.folder, self.cleanup, self.config = folder, cleanup, folder / "kubeconfig"
        self.config.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": SERVER, "insecure-skip-tls-verify": True}}],
            "users": [{"name": "test", "user": {"token": "test"}}],
            "contexts": [{"name": "test",
                          "context": {"cluster": "test", "user": "test", "namespace": "dcbxd"}}]}))
        self.command = ["kubectl", "--kubeconfig", self.config, "--cache-dir", folder / "cache"]

    def kubectl(self, *args, **options):
        return run(*self.command, *args, **options)

    def create(self, api_version, kind, metadata, **rest):
        self.kubectl("create", "-f-", input=json.dumps(
            {"apiVersion": api_version, "kind": kind, "metadata": metadata, **rest}))

    def get(self, kind, *args):
        return json.loads(self.kubectl("get", kind, *args, "-o", "json").stdout)["items"]

    def serve(self, program, *args):
        log = self.cleanup.enter_context(open(self.folder / f"{program}.log", "w"))
        process = subprocess.Popen([program, *args], cwd=self.folder, stdout=log, stderr=log)
        self.cleanup.enter_context(process)
        self.cleanup.callback(process.kill)

    def start(self):
        (self.folder / "tokens").write_text("test,admin,1,system:masters\n")
        run("openssl", "genrsa", "-out", self.folder / "key", "2048")
        self.serve("etcd", "--listen-client-urls", ETCD, "--advertise-client-urls", ETCD,
                   "--listen-peer-urls", "http://127.0.0.1:2380")
        self.serve("kube-apiserver", "--etcd-servers", ETCD, "--bind-address=127.0.0.1", "--cert-dir=.",
                   "--advertise-address=192.0.2.1", "--endpoint-reconciler-type=none",
                   "--token-auth-file=tokens", "--authorization-mode=RBAC",
                   "--service-cluster-ip-range=198.51.100.0/24", "--service-account-issuer", SERVER,
                   "--service-account-key-file=key", "--service-account-signing-key-file=key",
                   "--kubelet-preferred-address-types=InternalIP")
        until(lambda: self.kubectl("get", "--raw", "/readyz", status=None).stdout == "ok", 300)
        client = [f"--kubeconfig={self.config}", "--leader-elect=false", "--secure-port=0"]
        self.serve("kube-controller-manager", *client,
                   "--controllers=daemonset,serviceaccount,garbagecollector")
        self.serve("kube-scheduler", *client)
        return self
