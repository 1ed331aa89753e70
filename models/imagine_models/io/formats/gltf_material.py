"""What a glTF material may say. Exporters do write other things, for which a strict loader refuses the whole file."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from imagine_models.io.model import Material, Texture
from imagine_models.io.names import printable


@dataclass(frozen=True)
class Numbers:
    low: float = -math.inf
    high: float = math.inf
    shape: tuple[int, ...] = ()


# A rule is `Numbers`, a tuple of the allowed values, `str`, `Texture` for a texture's index, or rules by key.
ANY, SHARE, AMOUNT = Numbers(), Numbers(0, 1), Numbers(0)
PAIR, RGB, RGBA = Numbers(shape=(2,)), Numbers(0, 1, (3,)), Numbers(0, 1, (4,))
UV_SET = (0, 1)  # those that are kept
TRANSFORM = {"offset": PAIR, "rotation": ANY, "scale": PAIR, "texCoord": UV_SET}
MAP = {"index": Texture, "texCoord": UV_SET, "extensions": {"KHR_texture_transform": TRANSFORM}}
NORMAL_MAP = MAP | {"scale": ANY}
WRAPS = (33071, 33648, 10497)
SAMPLER = {"magFilter": (9728, 9729), "minFilter": (9728, 9729, 9984, 9985, 9986, 9987), "wrapS": WRAPS, "wrapT": WRAPS}


def _mapped(**factors: Numbers) -> dict[str, Any]:
    """Properties that each have a factor and a texture."""
    return {f"{name}Factor": rule for name, rule in factors.items()} | {f"{name}Texture": MAP for name in factors}


# Anisotropy is left out: it needs tangents, which are not kept.
EXTENSIONS = {
    "clearcoat": _mapped(clearcoat=SHARE, clearcoatRoughness=SHARE) | {"clearcoatNormalTexture": NORMAL_MAP},
    "diffuse_transmission": _mapped(diffuseTransmission=SHARE, diffuseTransmissionColor=RGB),
    "dispersion": {"dispersion": AMOUNT},
    "emissive_strength": {"emissiveStrength": AMOUNT},
    "ior": {"ior": Numbers(1)},
    "iridescence": _mapped(iridescence=SHARE)
    | {"iridescenceIor": Numbers(1), "iridescenceThicknessTexture": MAP}
    | {"iridescenceThicknessMinimum": AMOUNT, "iridescenceThicknessMaximum": AMOUNT},
    "pbrSpecularGlossiness": _mapped(diffuse=RGBA)
    | {"specularFactor": RGB, "glossinessFactor": SHARE, "specularGlossinessTexture": MAP},
    "sheen": _mapped(sheenColor=RGB, sheenRoughness=SHARE),
    "specular": _mapped(specular=SHARE, specularColor=Numbers(0, shape=(3,))),
    "transmission": _mapped(transmission=SHARE),
    "unlit": {},
    "volume": _mapped(thickness=AMOUNT) | {"attenuationDistance": Numbers(1e-9), "attenuationColor": RGB},
}
MATERIAL = _mapped(emissive=RGB) | {
    "name": str,
    "pbrMetallicRoughness": _mapped(baseColor=RGBA)
    | {"metallicFactor": SHARE, "roughnessFactor": SHARE, "metallicRoughnessTexture": MAP},
    "normalTexture": NORMAL_MAP,
    "occlusionTexture": MAP | {"strength": SHARE},
    "alphaMode": ("OPAQUE", "MASK", "BLEND"),
    "alphaCutoff": AMOUNT,
    "doubleSided": (False, True),
    "extensions": {f"KHR_materials_{name}": rules for name, rules in EXTENSIONS.items()},
}


def valid_material(given: Any, texture: Callable[[int], Texture | None]) -> Material:
    """With its textures inlined and its numbers within their ranges, less whatever else glTF does not allow."""

    def kept(value: Any, rule: Any) -> Any:
        if rule is Texture:
            return texture(value)
        if rule is str:
            return printable(value) if isinstance(value, str) else None
        if isinstance(rule, Numbers):
            return _clipped(value, rule)
        if isinstance(rule, tuple):
            return rule[rule.index(value)] if value in rule else None
        if not isinstance(value, dict) or ("texCoord" in rule and value.get("texCoord", 0) not in UV_SET):
            return None
        items = {key: kept(item, rule[key]) for key, item in value.items() if key in rule}
        items = {key: item for key, item in items.items() if item is not None and (item or key != "extensions")}
        return None if "index" in rule and "index" not in items else items

    material = kept(given, MATERIAL) or {}
    if material.get("alphaMode") != "MASK":
        material.pop("alphaCutoff", None)
    return material


def valid_sampler(given: dict[str, Any]) -> tuple[tuple[str, int], ...]:
    return tuple((key, int(given[key])) for key, allowed in SAMPLER.items() if given.get(key) in allowed)


def _clipped(value: Any, rule: Numbers) -> Any:
    try:
        numbers = np.array(value, float).reshape(rule.shape)
    except (TypeError, ValueError):
        return None
    return numbers.clip(rule.low, rule.high).tolist() if np.isfinite(numbers).all() else None
