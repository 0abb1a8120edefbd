# The stored problems, which every pod reads and any may replace. The volume must keep file locks
# across pods, and let root give a folder away.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: squashbox-problems
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 20Gi
