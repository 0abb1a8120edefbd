# What callers use.
apiVersion: v1
kind: Service
metadata:
  name: squashbox
spec:
  ipFamilies: [IPv4]
  selector:
    app.kubernetes.io/name: squashbox
    app.kubernetes.io/component: router
  ports:
    - {name: http, port: 80, targetPort: http}
---
# The image's nginx, which sends the calls for a session or a stored job to its pod, and any other to
# a ready one.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: squashbox-router
spec:
  replicas: 2
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: squashbox
      app.kubernetes.io/component: router
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # It has to deliver the replies of the longest jobs.
      terminationGracePeriodSeconds: 400
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: router
          image: squashbox
          args: [bash, /mnt/router/start-router]
          env:
            # Time for the Service to stop sending connections to a router that is leaving.
            - {name: NOTICE_SECONDS, value: "10"}
            # Idempotency keys are hashed over this many pods. The pool must never have fewer.
            - {name: HASHED_PODS, value: "2"}
            # Whether to keep all of a key's Judge0 submissions on one of those pods.
            - {name: JUDGE0_BY_KEY, value: "false"}
          ports:
            - {name: http, containerPort: 8080}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            runAsGroup: 65534
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 512Mi}
          readinessProbe:
            httpGet: {path: /router-healthz, port: http}
            periodSeconds: 3
          livenessProbe:
            httpGet: {path: /router-healthz, port: http}
            timeoutSeconds: 5
          volumeMounts:
            - {name: config, mountPath: /mnt/router, readOnly: true}
            - {name: scratch, mountPath: /mnt/scratch}
      volumes:
        - name: config
          configMap:
            name: squashbox-router
        - name: scratch
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: squashbox-router
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: squashbox
      app.kubernetes.io/component: router
