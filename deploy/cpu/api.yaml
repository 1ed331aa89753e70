apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  replicas: 2
  selector:
    matchLabels: { app: api }
  template:
    metadata:
      labels: { app: api }
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 120
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: api
          image: imagine-api:0.1.0
          ports:
            - { name: http, containerPort: 8000 }
          envFrom:
            - configMapRef: { name: imagine-settings }
            - secretRef: { name: imagine-backend }
          env:
            - name: IMAGINE_API_KEYS
              valueFrom:
                secretKeyRef: { name: imagine-keys, key: IMAGINE_API_KEYS }
            - { name: IMAGINE_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis:6379" }
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            initialDelaySeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 6 # outlasts a Redis restart, or a lone worker reloading its models
          lifecycle:
            preStop:
              exec: { command: [sleep, "5"] } # until the Service has stopped sending requests here
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: scratch, mountPath: /tmp }
      volumes:
        - { name: scratch, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: { app: api }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: api
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app: api }
