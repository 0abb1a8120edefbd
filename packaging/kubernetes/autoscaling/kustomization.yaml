# Scales the pool by its queue. It needs the Prometheus Operator, prometheus-adapter with the rule
# in docs/reference/install/kubernetes.md, and metrics-server.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - autoscaler.yaml
  - pod-monitor.yaml
patches:
  # Otherwise each `kubectl apply` would undo the autoscaler's choice.
  - target: {kind: StatefulSet, name: squashbox}
    patch: |
      - {op: remove, path: /spec/replicas}
