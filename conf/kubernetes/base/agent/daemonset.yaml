apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: dcbxd
  labels: {app.kubernetes.io/name: dcbxd}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: dcbxd}
  # No surge: a port must have one agent at a time.
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}
  minReadySeconds: 10
  template:
    metadata:
      labels: {app.kubernetes.io/name: dcbxd}
      annotations: {kubectl.kubernetes.io/default-container: dcbxd}
    spec:
      hostNetwork: true
      serviceAccountName: dcbxd
      automountServiceAccountToken: false
      priorityClassName: system-node-critical
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{operator: Exists}]
      securityContext:
        # The files in sysfs, configfs and the host's folders are root's.
        runAsUser: 0
        runAsGroup: 0
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: dcbxd
          image: dcbxd:0.3.0
          command: [/usr/sbin/dcbxd, --config, /etc/dcbxd/dcbxd.conf, --auto-reload]
          ports: [{name: metrics, containerPort: 9841}]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            # The last two only let the process that parses frames give up root.
            capabilities: {drop: [ALL], add: [NET_ADMIN, NET_RAW, SETUID, SETGID]}
            # The runtimes' default profile forbids writing under /sys.
            appArmorProfile: {type: Unconfined}
          # Both ask only whether the daemon answers. A restart cannot mend a switch.
          readinessProbe:
            exec: {command: [/usr/sbin/dcbctl, show]}
            timeoutSeconds: 5
          livenessProbe:
            exec: {command: [/usr/sbin/dcbctl, show]}
            initialDelaySeconds: 60
            periodSeconds: 30
            timeoutSeconds: 10
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 128Mi}
          volumeMounts:
            # No subPath, which would never see a change.
            - {name: policy, mountPath: /etc/dcbxd, readOnly: true}
            - {name: state, mountPath: /run/dcbxd}
            - {name: kept, mountPath: /var/lib/dcbxd}
            - {name: ecn, mountPath: /sys/devices}
            - {name: rdma-cm, mountPath: /sys/kernel/config}
            - {name: debugfs, mountPath: /sys/kernel/debug}
        - name: labels
          image: dcbxd:0.3.0
          command: [/usr/sbin/dcbctl, export, nfd, --watch, --write, /features.d/dcbxd]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          resources:
            requests: {cpu: 1m, memory: 8Mi}
            limits: {memory: 64Mi}
          volumeMounts:
            - {name: state, mountPath: /run/dcbxd, readOnly: true}
            - {name: features, mountPath: /features.d}
      volumes:
        - name: policy
          configMap:
            name: dcbxd
            items:
              - {key: dcbxd.conf, path: dcbxd.conf}
              - {key: policy.conf, path: dcbxd.conf.d/policy.conf}
        # It outlives the pod, so that the next one writes nothing, and not a reboot.
        - name: state
          hostPath: {path: /run/dcbxd, type: DirectoryOrCreate}
        # It outlives a reboot too.
        - name: kept
          hostPath: {path: /var/lib/dcbxd, type: DirectoryOrCreate}
        - name: ecn
          hostPath: {path: /sys/devices, type: Directory}
        - name: rdma-cm
          hostPath: {path: /sys/kernel/config, type: Directory}
        - name: debugfs
          hostPath: {path: /sys/kernel/debug, type: Directory}
        - name: features
          hostPath: {path: /etc/kubernetes/node-feature-discovery/features.d, type: DirectoryOrCreate}
