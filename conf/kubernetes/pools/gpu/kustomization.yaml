apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: dcbxd
resources: [../../base/agent]
nameSuffix: -gpu
labels:
  - pairs: {app.kubernetes.io/instance: gpu}
    includeSelectors: true
configMapGenerator:
  - name: dcbxd
    behavior: merge
    files: [policy.conf]
patches:
  - target: {kind: DaemonSet}
    patch: |
      - {op: add, path: /spec/template/spec/nodeSelector/dcbxd-pool, value: gpu}
