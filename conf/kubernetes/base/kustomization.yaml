# One policy for every node.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [shared, agent]
configMapGenerator:
  - name: dcbxd
    namespace: dcbxd
    behavior: merge
    # The name stays, so that a change reaches the running pods and replaces none.
    options: {disableNameSuffixHash: true}
