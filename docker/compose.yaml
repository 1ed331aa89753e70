# One machine: the API, Redis and workers, which share a volume for files.
#   IMAGINE_API_KEYS=... REDIS_PASSWORD=... docker compose -f docker/compose.yaml up --build
# For a GPU worker instead of the CPU one, add `--profile gpu` and, after `up`, `--scale worker=0`.
name: imagine

x-environment: &environment
  IMAGINE_REDIS_URL: redis://:${REDIS_PASSWORD:?set it to the output of openssl rand -hex 24}@redis:6379

x-service: &service
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s # more than IMAGINE_DRAIN_SECONDS
  volumes:
    - files:/data
    - /tmp # on disk, since large uploads are buffered there
  depends_on:
    redis:
      condition: service_healthy

services:
  api:
    <<: *service
    build: { context: .., target: api }
    environment:
      <<: *environment
      IMAGINE_API_KEYS: ${IMAGINE_API_KEYS:?set it to one or more keys, separated by commas}
    ports:
      - 127.0.0.1:8000:8000 # put a proxy that speaks TLS in front of it

  worker:
    <<: *service
    build: { context: .., target: cpu-worker }
    environment:
      <<: *environment
      IMAGINE_WORKERS: ${IMAGINE_WORKERS:-2}

  gpu-worker:
    <<: *service
    profiles: [gpu]
    build: { context: .., target: gpu-worker }
    environment:
      <<: *environment
      IMAGINE_WORKERS: ${IMAGINE_WORKERS:-4}
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    # A write is on disk before a job's 202, and a full Redis refuses new jobs instead of forgetting old ones.
    command: [--appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s
    volumes:
      - redis:/data

volumes:
  files:
  redis:
