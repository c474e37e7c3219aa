apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dcbxd
resources: [daemonset.yaml]
configMapGenerator:
  - name: dcbxd
    files: [dcbxd.conf, policy.conf]
