"""STEP, meshed by OpenCASCADE, which the `step` extra installs."""

import re

import numpy as np

from imagine_models.errors import InputError
from imagine_models.io.formats import gltf
from imagine_models.io.model import Body, Model
from imagine_models.io.source import Source
from imagine_models.io.upload import decoded
from imagine_models.result import METRES, Unit

# OpenCASCADE would open the files that these entities name. Under another name it skips them.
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
SAG = 0.02  # of an edge's length: how far its chords may stray from it
BEND = 0.3  # radians between neighbouring facets


def read(data: bytes, source: Source) -> Model:
    try:
        import cascadio
    except ImportError:
        detail = f"{source.file.title} is STEP, which needs `pip install imagine-assembly[step]` where the job runs."
        raise InputError("unsupported_format", detail) from None
    text = decoded(data).strip()
    if not text.startswith("ISO-10303-21") or "END-ISO-10303-21" not in text:
        raise ValueError("it does not start and end with ISO-10303-21, so it is something else or was cut short")
    if re.search("DOCUMENT_FILE|DCMFL", text):
        detail = f"{source.file.title} refers to other files, which are not followed. Upload them as parts."
        source.bundle.warn("missing_file", detail)
    glb = cascadio.load(
        EXTERNAL.sub("SKIPPED", text).encode(), tol_linear=SAG, tol_angular=BEND, tol_relative=True, use_parallel=False
    )
    if not glb:
        raise ValueError("it holds no solid or surface that can be meshed")
    unit = next((unit for pattern, unit in UNITS.items() if re.search(pattern, text, re.IGNORECASE)), "mm")
    from_metres = np.diag([1 / METRES[unit]] * 3 + [1])
    bodies = gltf.read(glb, source).bodies
    return Model(
        tuple(Body(body.name, tuple(patch.moved(from_metres) for patch in body.patches)) for body in bodies), unit
    )
