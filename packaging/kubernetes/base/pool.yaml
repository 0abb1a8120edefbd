# The pods that run jobs. As a StatefulSet, each has a name in DNS, by which a session or a stored
# job finds it, and a volume that outlives it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: squashbox
spec:
  replicas: 2
  serviceName: squashbox-pods
  podManagementPolicy: Parallel
  # Longer than cluster DNS keeps an answer, so the router knows a new pod before the next one leaves.
  minReadySeconds: 35
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: squashbox
      app.kubernetes.io/component: pool
  template:
    metadata:
      labels: *labels
      annotations:
        kubectl.kubernetes.io/default-container: squashbox
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # drain_notice_ms, drain_timeout_ms, 20 seconds to unmount, and io_timeout_ms.
      terminationGracePeriodSeconds: 400
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      initContainers:
        - name: copy-keys
          image: squashbox
          args: [squashbox-copy-keys, /mnt/keys]
          envFrom: &settings
            - configMapRef:
                name: squashbox-settings
          securityContext: &unprivileged
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
              add: [CHOWN] # for the group of a web server's include
            seccompProfile:
              type: RuntimeDefault
          resources: &small
            requests: {cpu: 10m, memory: 32Mi}
            limits: {memory: 128Mi}
          volumeMounts: &keys
            - {name: home, mountPath: /var/lib/squashbox}
            - {name: keys, mountPath: /mnt/keys, readOnly: true}
      containers:
        - name: squashbox
          image: squashbox
          args: [squashbox, serve]
          envFrom: *settings
          env:
            - name: SQUASHBOX_NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - {name: SQUASHBOX_BUNDLES_DIR, value: /mnt/bundles}
            - {name: SQUASHBOX_STORE_DIR, value: /mnt/store/squashbox}
            - {name: SQUASHBOX_PROBLEMS_DIR, value: /mnt/problems/squashbox}
            # These pods build nothing; see bundles.yaml.
            - {name: SQUASHBOX_LANGUAGES, value: ""}
          ports:
            - {name: http, containerPort: 3000}
          # Kubernetes has no other way to open loop devices to a container.
          securityContext:
            privileged: true
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {cpu: "2", memory: 4Gi}
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          volumeMounts:
            - {name: home, mountPath: /var/lib/squashbox}
            - {name: bundles, mountPath: /mnt/bundles, readOnly: true}
            - {name: problems, mountPath: /mnt/problems}
            - {name: store, mountPath: /mnt/store}
        - name: follow-keys
          image: squashbox
          args: [squashbox-copy-keys, --follow, /mnt/keys]
          envFrom: *settings
          securityContext: *unprivileged
          resources: *small
          volumeMounts: *keys
      volumes:
        - name: home
          emptyDir: {}
        - name: keys
          secret:
            secretName: squashbox-keys
            defaultMode: 256 # 0400
        - name: bundles
          persistentVolumeClaim:
            claimName: squashbox-bundles
            readOnly: true
        - name: problems
          persistentVolumeClaim:
            claimName: squashbox-problems
  # The stored jobs and the keys' usage. SQLite needs a local or block volume, not NFS.
  volumeClaimTemplates:
    - metadata:
        name: store
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
---
# Names every pod, so that a session or a poll still reaches one that drains.
apiVersion: v1
kind: Service
metadata:
  name: squashbox-pods
spec:
  clusterIP: None
  ipFamilies: [IPv4]
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: squashbox
    app.kubernetes.io/component: pool
  ports:
    - {name: http, port: 3000, targetPort: http}
---
# Lists the pods that take jobs. With their own addresses, the router can try one after another.
apiVersion: v1
kind: Service
metadata:
  name: squashbox-ready
spec:
  clusterIP: None
  ipFamilies: [IPv4]
  selector:
    app.kubernetes.io/name: squashbox
    app.kubernetes.io/component: pool
  ports:
    - {name: http, port: 3000, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: squashbox
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: squashbox
      app.kubernetes.io/component: pool
