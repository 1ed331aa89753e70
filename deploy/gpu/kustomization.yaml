# The same, with workers on NVIDIA GPUs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../cpu
patches:
  - path: worker.yaml
