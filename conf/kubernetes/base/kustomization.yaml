# One policy for every node.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [shared, agent]
