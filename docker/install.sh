#!/bin/sh
# install.sh api|cpu-worker|gpu-worker VENV: everything that an image installs. Run it in the project's root.
set -eu
target=$1 venv=$2

python3 -m venv "$venv"
pip_install() { "$venv/bin/pip" install --quiet --no-cache-dir --disable-pip-version-check "$@"; }
case $target in
  api) pip_install --constraint requirements/pins.txt . ;;
  cpu-worker) pip_install --constraint requirements/pins.txt ".[step]" ;;
  # The CPU and GPU builds of onnxruntime overwrite each other, so this image has a list of its own.
  gpu-worker) pip_install --no-deps --requirement requirements/gpu.txt . ;;
  *) echo "unknown target: $target" >&2 && exit 2 ;;
esac

if [ "$target" != api ]; then
  # Compile the kernels now, so that a new worker is ready in seconds. No GPU is at hand while an image is built.
  install docker/imagine-worker "$venv/bin"
  mkdir "$venv/kernels"
  IMAGINE_DEVICE=cpu KERNELS="$venv/kernels" "$venv/bin/imagine-worker" --check
  chmod -R a+rX "$venv/kernels"
fi
