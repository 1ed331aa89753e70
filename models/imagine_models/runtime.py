"""The exported networks as ONNX Runtime sessions."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from imagine_models.cores import usable_cores
from imagine_models.geometry.mesh import Array

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # read once, on import
import onnxruntime

SHIPPED = Path(__file__).parent / "weights"
MANIFEST, CALIBRATION = "manifest.json", "calibration.json"
FORMAT_VERSION = 3
NETWORKS = ("extractor", "relations", "poser")
CUDA = "CUDAExecutionProvider"
MOST_THREADS = 4  # a job's batches are too small to keep more busy


class Network:
    """One session, called with named arrays; it takes those that it needs."""

    def __init__(self, model: bytes, device: str) -> None:
        options = onnxruntime.SessionOptions()
        # The solver splits batches over its own threads, so an answer does not depend on how many there are.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # shapes change at every step
        options.log_severity_level = 3
        providers = []
        if device != "cpu" and CUDA in onnxruntime.get_available_providers():
            onnxruntime.preload_dlls(directory="")  # CUDA and cuDNN may have come as Python packages
            providers = [(CUDA, {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": 0})]
        self.session = onnxruntime.InferenceSession(model, options, [*providers, "CPUExecutionProvider"])
        self.session.disable_fallback()
        self.inputs = [node.name for node in self.session.get_inputs()]
        self.outputs = [node.name for node in self.session.get_outputs()]

    def __call__(self, arrays: Mapping[str, Array]) -> dict[str, Array]:
        results = self.session.run(None, {name: arrays[name] for name in self.inputs})
        return dict(zip(self.outputs, results, strict=True))


@dataclass(frozen=True)
class Models:
    extractor: Network
    relations: Network
    poser: Network
    calibration: dict[str, list[float]]
    device: str
    threads: int
    info: dict[str, Any]

    @classmethod
    def load(cls, directory: Path | None = None, device: str = "auto", threads: int | None = None) -> "Models":
        """Load a model folder, by default the one that ships with the package."""
        directory = directory or SHIPPED
        if not (directory / MANIFEST).is_file():
            raise RuntimeError(f"{directory} has no {MANIFEST}: give a folder that `imagine export` wrote.")
        manifest = json.loads((directory / MANIFEST).read_text())
        if manifest["format_version"] != FORMAT_VERSION:
            raise RuntimeError(f"{directory} holds model format {manifest['format_version']}, not {FORMAT_VERSION}.")
        networks = {}
        for name in NETWORKS:
            model = (directory / f"{name}.onnx").read_bytes()
            if hashlib.sha256(model).hexdigest() != manifest["sha256"][name]:
                raise RuntimeError(f"{directory / name}.onnx does not match its checksum: install or export it again.")
            networks[name] = Network(model, device)
        on_cuda = all(CUDA in network.session.get_providers() for network in networks.values())
        if device == "cuda" and not on_cuda:
            raise RuntimeError("CUDA was asked for but is not in use: it needs onnxruntime-gpu, a GPU and its driver.")
        used = "cuda" if on_cuda else "cpu"
        version = hashlib.sha256("".join(manifest["sha256"][name] for name in NETWORKS).encode()).hexdigest()[:12]
        threads = threads or min(usable_cores(), MOST_THREADS)
        calibration = json.loads((directory / CALIBRATION).read_text())
        info = {"version": version, "device": used}
        return cls(**networks, calibration=calibration, device=used, threads=threads, info=info)
