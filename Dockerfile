# Targets: api, cpu-worker and gpu-worker. docker/rehearse.sh runs the same steps without Docker.

FROM python:3.11-slim-bookworm AS base
RUN useradd --uid 10001 --user-group --no-create-home imagine \
    && install --directory --owner imagine --group imagine /data
ENV PATH=/opt/imagine/bin:$PATH \
    HOME=/tmp \
    IMAGINE_DATA_DIR=/data \
    ORT_DISABLE_TELEMETRY=1

FROM base AS source
WORKDIR /source
COPY . .

FROM source AS api-build
RUN docker/install.sh api /opt/imagine

FROM source AS cpu-worker-build
RUN docker/install.sh cpu-worker /opt/imagine

FROM source AS gpu-worker-build
RUN docker/install.sh gpu-worker /opt/imagine

FROM base AS worker
USER 10001:10001
HEALTHCHECK --start-period=5m CMD ["sh", "-c", "test -n \"$(find /tmp/pulse -mmin -1)\""]
CMD ["imagine-worker", "--pulse-file", "/tmp/pulse"]

FROM worker AS cpu-worker
COPY --from=cpu-worker-build /opt/imagine /opt/imagine
ENV IMAGINE_DEVICE=cpu

FROM worker AS gpu-worker
COPY --from=gpu-worker-build /opt/imagine /opt/imagine
ENV IMAGINE_DEVICE=cuda \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility

FROM base AS api
COPY --from=api-build /opt/imagine /opt/imagine
USER 10001:10001
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["imagine", "serve", "--host", "0.0.0.0"]
