"""STEP, meshed by OpenCASCADE, which the `step` extra installs."""

import re
import subprocess
import sys
from importlib.util import find_spec

import numpy as np

from imagine_models.errors import InputError
from imagine_models.geometry.mesh import rigid
from imagine_models.io.formats import gltf, step_mesher
from imagine_models.io.model import Body, Model
from imagine_models.io.source import Source
from imagine_models.io.upload import decoded
from imagine_models.result import METRES, Unit

# OpenCASCADE can open the files that these entities name. Under another name it skips them.
EXTERNAL = re.compile(
    r"APPLIED_DOCUMENT_REFERENCE|APDCRF|PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS|PDWAD|DOCUMENT_FILE|DCMFL", re.I
)
# A file in inches also defines the millimetre, so the conversions come first.
UNITS: dict[str, Unit] = {
    r"CONVERSION_BASED_UNIT\s*\(\s*'INCH": "in",
    r"CONVERSION_BASED_UNIT\s*\(\s*'FOOT": "ft",
    r"\.MILLI\.\s*,\s*\.METRE": "mm",
    r"\.CENTI\.\s*,\s*\.METRE": "cm",
    r"\.MICRO\.\s*,\s*\.METRE": "um",
    r"\$\s*,\s*\.METRE": "m",
}


def read(data: bytes, source: Source) -> Model:
    if not find_spec("cascadio"):
        detail = f"{source.file.title} is STEP, which needs `pip install '.[step]'` where the job runs."
        raise InputError("unsupported_format", detail)
    text = decoded(data).strip()
    if not text.startswith("ISO-10303-21") or "END-ISO-10303-21" not in text:
        raise ValueError("it does not start and end with ISO-10303-21, so it is something else or was cut short")
    meshing = subprocess.run(
        [sys.executable, "-P", step_mesher.__file__], input=EXTERNAL.sub("SKIPPED", text).encode(), capture_output=True
    )
    if meshing.returncode:
        limits = f"{step_mesher.MOST_SECONDS} s or {step_mesher.MOST_BYTES >> 30} GiB"
        raise ValueError(f"it is damaged, or needs more than {limits} to mesh")
    bodies = _bodies(meshing.stdout, source) if meshing.stdout else []
    if re.search("DOCUMENT_FILE|DCMFL", text):
        detail = f"{source.file.title} refers to other files, which are not followed. Upload those as parts."
        if not bodies:
            raise InputError("missing_file", detail)
        source.bundle.warn("missing_file", detail)
    if not bodies:
        raise ValueError("it holds no solid or surface that can be meshed")
    unit: Unit = next((unit for pattern, unit in UNITS.items() if re.search(pattern, text, re.IGNORECASE)), "mm")
    from_metres = rigid(np.eye(3) / METRES[unit], np.zeros(3))
    return Model(
        tuple(Body(body.name, tuple(patch.moved(from_metres) for patch in body.patches)) for body in bodies), unit
    )


def _bodies(glb: bytes, source: Source) -> list[Body]:
    """Named after their products. The names of instances are mostly serial numbers, such as NAUO7."""
    document = gltf.Document(glb, source)
    for node in document.tree.get("nodes", ()):
        node.pop("name", None)
    return document.bodies()
