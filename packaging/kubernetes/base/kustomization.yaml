apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - pool.yaml
  - router.yaml
  - bundles.yaml
  - problems.yaml
# Their names end in a hash of the content, so a change restarts the pods, one at a time.
configMapGenerator:
  - name: squashbox-settings
    envs:
      - settings.env
  - name: squashbox-router
    files:
      - router.conf
      - start-router
