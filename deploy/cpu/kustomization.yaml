# The API, CPU workers that scale on the queue's depth, and Redis. It needs KEDA, an S3 bucket, and the Secrets that
# docs/deployment.md describes.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: imagine
resources:
  - api.yaml
  - worker.yaml
  - scaling.yaml
  - redis.yaml
labels:
  - pairs:
      app.kubernetes.io/part-of: imagine-assembly
configMapGenerator:
  - name: imagine-settings
    literals:
      - IMAGINE_STORAGE_URL=s3://imagine/service
      - AWS_REGION=us-east-1
      - IMAGINE_DRAIN_SECONDS=110
