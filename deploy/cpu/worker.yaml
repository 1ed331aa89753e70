apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: { app: worker }
  template:
    metadata:
      labels: { app: worker }
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 120 # more than IMAGINE_DRAIN_SECONDS
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: imagine-cpu-worker:0.1.0
          envFrom:
            - configMapRef: { name: imagine-settings }
            - secretRef: { name: imagine-backend }
          env:
            - { name: IMAGINE_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis:6379" }
            - { name: IMAGINE_THREADS, value: "2" } # a pod sees all the cores of its node
          startupProbe:
            exec: { command: [test, -e, /tmp/pulse] }
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            exec: { command: [sh, -c, 'test -n "$(find /tmp/pulse -mmin -2)"'] }
            periodSeconds: 30
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { memory: 8Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: scratch, emptyDir: {} }
