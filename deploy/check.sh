#!/usr/bin/env bash
# Checks the Dockerfile, the Compose file and the Kubernetes manifests, with no Docker engine and no cluster.
set -euo pipefail
cd "$(dirname "$0")/.."

findings=$(dockerfile-utils lint Dockerfile)
[ -z "$findings" ] || { echo "$findings" >&2; exit 1; }

IMAGINE_API_KEYS=key REDIS_PASSWORD=password docker-compose --file docker/compose.yaml --profile gpu config --quiet

built=$(mktemp --directory)
trap 'rm -r "$built"' EXIT
for overlay in cpu gpu; do
  kustomize build "deploy/$overlay" --output "$built/$overlay.yaml"
  # KEDA's two resources have no schema here, and give a warning each.
  kubernetes-validate --strict "$built/$overlay.yaml"
done
