# Name your image here, then `kubectl apply -k` this folder. docs/reference/install/kubernetes.md has the steps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: squashbox
resources:
  - base
# components:
#   - autoscaling
images:
  - name: squashbox
    newName: registry.example.com/squashbox
    newTag: latest
