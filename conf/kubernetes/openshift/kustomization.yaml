apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base, constraints.yaml]
components: [../prometheus-operator]
patches:
  - target: {kind: Namespace}
    patch: |
      - {op: add, path: /metadata/labels/security.openshift.io~1scc.podSecurityLabelSync, value: "false"}
      - {op: add, path: /metadata/annotations, value: {openshift.io/node-selector: ""}}
  # Its nodes have SELinux and no AppArmor. The usual container type may not write host paths.
  - target: {kind: DaemonSet}
    patch: |
      - {op: remove, path: /spec/template/spec/containers/0/securityContext/appArmorProfile}
      - {op: add, path: /spec/template/spec/securityContext/seLinuxOptions, value: {type: spc_t}}
      - {op: add, path: /spec/template/metadata/annotations/openshift.io~1required-scc, value: dcbxd-agent}
