apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dcbxd
resources: [daemonset.yaml]
# Each policy gets a ConfigMap of its own, so a new one reaches a tenth of the nodes at a time.
configMapGenerator:
  - name: dcbxd
    files: [dcbxd.conf, policy.conf]
