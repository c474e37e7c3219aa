"""The manifests, as a real API server, DaemonSet controller and scheduler take them."""
import json
import re
import shutil

import pytest
import yaml

import manual
from cluster import MANIFESTS, staged_pools, unstaged_base
from harness import DCBXD, ROOT, becomes, run, stays, until

PAGE = "".join((ROOT / "docs" / name).read_text() for name in ("set-up.md", "health.md"))


def from_the_page(first_key):
    return re.search(f"```yaml\n({first_key}:.*?)```", PAGE, re.S)[1]


def apply(cluster, path):
    assert cluster.kubectl("apply", "--validate=strict", "-k", path).stderr == ""


@pytest.fixture
def shell(cluster, folder):
    """In a copy of the source tree's manifests."""
    shutil.copytree(MANIFESTS, folder / "conf/kubernetes")
    (folder / "conf/kubernetes/site").mkdir()
    return manual.Shell(folder, KUBECONFIG=str(cluster.config))


def policies(cluster):
    """For each node with a pod, the policy that the pod would mount."""
    maps = {item["metadata"]["name"]: item["data"] for item in cluster.get("configmaps")}
    return {pod["spec"].get("nodeName"): maps[pod["spec"]["volumes"][0]["configMap"]["name"]]
            for pod in cluster.get("pods")}


def test_the_base_runs_on_every_node_and_an_unstaged_policy_replaces_no_pod(cluster, folder):
    cluster.kubectl("taint", "node", "gpu", "nvidia.com/gpu=present:NoSchedule")
    apply(cluster, unstaged_base(folder))
    becomes(lambda: set(policies(cluster)), {"gpu", "storage", "other"})
    service, = cluster.get("services")
    selector = ",".join(f"{key}={value}" for key, value in service["spec"]["selector"].items())
    pods = {pod["metadata"]["uid"] for pod in cluster.get("pods", "-l", selector)}
    assert len(pods) == 3

    (folder / "base/agent/policy.conf").write_text('port "rail*" { profile = roce }')
    apply(cluster, folder / "base")
    assert policies(cluster)["gpu"]["policy.conf"] == 'port "rail*" { profile = roce }'
    assert cluster.get("daemonsets")[0]["metadata"]["generation"] == 1


def test_the_image_has_the_programs_version():
    version = run(DCBXD, "--version").stdout.split()[1]
    manifest = (MANIFESTS / "base/agent/daemonset.yaml").read_text()
    assert set(re.findall("image: (.*)", manifest)) == {f"dcbxd:{version}"}


def test_each_pool_gets_its_own_policy(cluster):
    apply(cluster, MANIFESTS / "pools")
    becomes(lambda: set(policies(cluster)), {"gpu", "storage"})
    for pool, files in policies(cluster).items():
        assert files == {"policy.conf": (MANIFESTS / "pools" / pool / "policy.conf").read_text(),
                         "dcbxd.conf": (MANIFESTS / "base/agent/dcbxd.conf").read_text()}


def test_a_pool_is_added_as_the_page_says(cluster, folder):
    pools = shutil.copytree(MANIFESTS, folder / "kubernetes") / "pools"
    own = shutil.copytree(pools / "gpu", pools / "other") / "kustomization.yaml"
    own.write_text(own.read_text().replace("gpu", "other"))
    listing = pools / "kustomization.yaml"
    listing.write_text(listing.read_text().replace("gpu,", "gpu, other,"))
    apply(cluster, pools)
    becomes(lambda: set(policies(cluster)), {"gpu", "storage", "other"})
    assert all("observe = true" in files["policy.conf"] for files in policies(cluster).values())


def report_ready(cluster, pod):
    """As its kubelet would, and longer ago than minReadySeconds."""
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": "2020-01-01T00:00:00Z"}
    cluster.kubectl("patch", "pod", pod["metadata"]["name"], "--subresource=status", "--type=merge",
                    "-p", json.dumps({"status": {"phase": "Running", "conditions": [ready]}}))


@pytest.mark.parametrize("top, own", [("base", "agent"), ("pools", "gpu")])
def test_a_new_policy_reaches_one_node_and_waits_for_it(cluster, folder, top, own):
    def changed():
        return sum(files["policy.conf"] == policy for files in policies(cluster).values())

    def leaving():
        pods = [pod["metadata"] for pod in cluster.get("pods")]
        return [pod["name"] for pod in pods if "deletionTimestamp" in pod]

    policy = 'port "rail*" { profile = roce }'
    shipped = shutil.copytree(MANIFESTS, folder / "kubernetes") / top
    cluster.kubectl("label", "--overwrite", "nodes", "--all", "dcbxd-pool=gpu")
    apply(cluster, shipped)
    becomes(lambda: set(policies(cluster)), {"gpu", "storage", "other"})
    for pod in cluster.get("pods"):
        report_ready(cluster, pod)
    (shipped / own / "policy.conf").write_text(policy)
    apply(cluster, shipped)
    for done in (1, 2, 3):
        name, = until(leaving)
        cluster.kubectl("delete", "pod", name, "--force", "--grace-period=0")
        becomes(lambda: (changed(), None in policies(cluster)), (done, False))
        stays(lambda: (changed(), leaving()), (done, []), 2)
        for pod in cluster.get("pods"):
            report_ready(cluster, pod)


def test_the_pages_lines_follow_a_staged_policy_and_undo_it(cluster, folder, shell):
    def replace_the_pod():
        """As its kubelet would."""
        old, = until(lambda: [pod for pod in cluster.get("pods") if "deletionTimestamp" in pod["metadata"]])
        cluster.kubectl("delete", "pod", old["metadata"]["name"], "--force", "--grace-period=0")
        return start_the_pod()

    def start_the_pod():
        becomes(lambda: set(policies(cluster)), {"gpu"})
        report_ready(cluster, *cluster.get("pods"))
        assert "successfully rolled out" in shell(follow)
        return policies(cluster)["gpu"]["policy.conf"]

    load, follow, undo = manual.block("docs/change.md", "kubectl apply")
    policy = staged_pools(folder) / "gpu/policy.conf"
    (folder / "conf/kubernetes/site/kustomization.yaml").write_text("resources: [../../../kubernetes/pools]")
    cluster.kubectl("label", "node", "storage", "dcbxd-pool-")
    shell(load)
    first = start_the_pod()
    policy.write_text('port "rail*" { profile = roce }')
    shell(load)
    assert replace_the_pod() == policy.read_text() != first
    shell(undo)
    assert replace_the_pod() == first


def define(cluster, group, kind, scope):
    """Only the name of another project's resource: its fields are not checked."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    plural = kind.lower().removesuffix("s") + "s"
    name = f"{plural}.{group}"
    cluster.create("apiextensions.k8s.io/v1", "CustomResourceDefinition", {"name": name}, spec={
        "group": group, "scope": scope, "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}]})
    cluster.kubectl("wait", "--for=condition=Established", f"crd/{name}")


def test_the_openshift_overlay_may_use_constraints_that_cover_its_pod(cluster):
    define(cluster, "security.openshift.io", "SecurityContextConstraints", "Cluster")
    define(cluster, "monitoring.coreos.com", "ServiceMonitor", "Namespaced")
    apply(cluster, MANIFESTS / "openshift")
    pod = until(lambda: cluster.get("pods"))[0]["spec"]
    constraints, = cluster.get("securitycontextconstraints")
    required = cluster.get("pods")[0]["metadata"]["annotations"]["openshift.io/required-scc"]
    assert constraints["metadata"]["name"] == required
    capabilities = pod["containers"][0]["securityContext"]["capabilities"]
    assert capabilities["add"] == constraints["allowedCapabilities"]
    assert {kind for volume in pod["volumes"] for kind in volume} - {"name"} == set(constraints["volumes"])
    for name, answer in ((required, "yes"), ("privileged", "no")):
        assert cluster.kubectl("auth", "can-i", "use", f"securitycontextconstraints/{name}", "-n", "dcbxd",
                               "--as=system:serviceaccount:dcbxd:dcbxd", status=None).stdout.strip() == answer


def test_the_pages_overlay_names_another_image(cluster, folder, shell):
    (folder / "conf/kubernetes/site/kustomization.yaml").write_text(from_the_page("resources"))
    policy = folder / "conf/kubernetes/site/policy.conf"
    policy.write_text(re.search("```\n(port .*?)```", PAGE, re.S)[1])
    assert "valid" in shell(*manual.block("docs/set-up.md", "dcbxd -t -c"))
    apply(cluster, policy.parent)
    becomes(lambda: len(policies(cluster)), 3)
    containers = cluster.get("pods")[0]["spec"]["containers"]
    assert {container["image"].split(":")[0] for container in containers} == {"registry.example.org/dcbxd"}
    assert policies(cluster)["other"]["policy.conf"] == policy.read_text()
    policy.write_text('port "rail*" { profile = roce }')
    apply(cluster, policy.parent)
    assert cluster.get("daemonsets")[0]["metadata"]["generation"] == 2


def test_the_pages_job_waits_for_a_node_with_the_labels(cluster, shell):
    apply(cluster, MANIFESTS / "base/shared")
    until(lambda: len(cluster.get("serviceaccounts")) == 2)
    wishes = yaml.safe_load(from_the_page("nodeSelector"))
    cluster.create("v1", "Pod", {"name": "job"},
                   spec={"containers": [{"name": "job", "image": "job"}], **wishes})

    def label(node, lossless, ports):
        cluster.kubectl("label", "--overwrite", "node", node,
                        f"feature.node.kubernetes.io/dcbxd.lossless={lossless}",
                        f"feature.node.kubernetes.io/dcbxd.lossless-ports={ports}")
    label("other", "false", 8)
    label("gpu", "true", 7)
    stays(lambda: cluster.get("pods")[0]["spec"].get("nodeName"), None, 2)
    label("gpu", "true", 8)
    becomes(lambda: cluster.get("pods")[0]["spec"].get("nodeName"), "gpu")
    listed = shell(manual.command("docs/health.md", "kubectl get nodes"))
    assert re.search("gpu .* true 8 other .* false 8 storage", listed)
