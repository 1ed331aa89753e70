apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  template:
    spec:
      tolerations:
        - { key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }
      containers:
        - name: worker
          image: imagine-gpu-worker:0.1.0
          env:
            # The search between the networks' calls runs on the CPU, so one process alone would leave the GPU idle.
            - { name: IMAGINE_WORKERS, value: "4" }
          resources:
            requests: { cpu: "8", memory: 8Gi }
            limits: { nvidia.com/gpu: 1, memory: 24Gi }
