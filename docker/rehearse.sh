#!/usr/bin/env bash
# Runs the install steps and the commands of the api and cpu-worker images in clean virtual environments, with no
# Docker engine, and assembles the bundled example through them and Redis. Needs redis-server and curl.
set -euo pipefail
cd "$(dirname "$0")/.."
example=$PWD/examples/chair port=${PORT:-18000} work=$(mktemp --directory)
trap 'jobs -p | xargs --no-run-if-empty kill; wait; rm -rf "$work"' EXIT
export TMPDIR=$work IMAGINE_DATA_DIR=$work/data

for target in api cpu-worker; do docker/install.sh "$target" "$work/$target"; done

cd "$work"
export IMAGINE_REDIS_URL=unix://$work/redis.sock IMAGINE_API_KEYS=rehearsal
redis-server --port 0 --unixsocket redis.sock --dir "$work" --appendonly yes --appendfsync always --logfile redis.log &
api/bin/imagine serve --port "$port" &
"$work/cpu-worker/bin/imagine-worker" --pulse-file pulse &

started=$SECONDS
curl --silent --fail --retry 300 --retry-delay 1 --retry-all-errors --output /dev/null "http://127.0.0.1:$port/readyz"
echo "Ready after $((SECONDS - started)) s."
parts=()
for part in "$example"/parts/*; do parts+=(--form "parts=@$part"); done
curl --silent --show-error --fail --header "Authorization: Bearer rehearsal" --header "Prefer: wait=50" \
  "${parts[@]}" --form "image=@$example/picture.png" --output job.json "http://127.0.0.1:$port/v1/assemblies"
grep --quiet '"status":"succeeded"' job.json
test -n "$(find pulse -mmin -1)"
echo "The images' commands assembled the example."
