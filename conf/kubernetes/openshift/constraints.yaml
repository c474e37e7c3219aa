# Just what the pod asks for; the built-in "privileged" would allow far more.
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
# With the ConfigMap's name, kustomize would add that one's hash to it in the Role below.
metadata: {name: dcbxd-agent}
allowHostDirVolumePlugin: true
allowHostIPC: false
allowHostNetwork: true
allowHostPID: false
allowHostPorts: true
allowPrivilegeEscalation: false
allowPrivilegedContainer: false
allowedCapabilities: [NET_ADMIN, NET_RAW, SETUID, SETGID]
requiredDropCapabilities: [ALL]
readOnlyRootFilesystem: true
runAsUser: {type: RunAsAny}
seLinuxContext: {type: RunAsAny}
fsGroup: {type: RunAsAny}
supplementalGroups: {type: RunAsAny}
seccompProfiles: [runtime/default]
volumes: [configMap, hostPath]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: dcbxd-constraints, namespace: dcbxd}
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [dcbxd-agent]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: dcbxd-constraints, namespace: dcbxd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: dcbxd-constraints}
subjects: [{kind: ServiceAccount, name: dcbxd, namespace: dcbxd}]
