apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef: { name: worker }
  minReplicaCount: 2 # one stays free for queries, and /readyz needs one
  maxReplicaCount: 50
  triggers: # `listLength` is the number of waiting jobs for each pod
    - type: redis
      metadata: { address: "redis.imagine:6379", listName: "rq:queue:imagine-interactive", listLength: "4" }
      authenticationRef: { name: redis }
    - type: redis
      metadata: { address: "redis.imagine:6379", listName: "rq:queue:imagine-standard", listLength: "2" }
      authenticationRef: { name: redis }
    - type: redis
      metadata: { address: "redis.imagine:6379", listName: "rq:queue:imagine-bulk", listLength: "1" }
      authenticationRef: { name: redis }
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: redis
spec:
  secretTargetRef:
    - { parameter: password, name: imagine-backend, key: REDIS_PASSWORD }
