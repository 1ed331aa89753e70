"""Where training items come from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from imagine_models.errors import InputError
from imagine_training.data import furniture, partnet
from imagine_training.data.folders import find_products
from imagine_training.data.item import Item

LAYOUT_SHARE = 0.15  # PartNet brings real layouts but no real shapes, so it is the smaller part of the diet
OWN_SHARE = 0.3  # enough to learn a user's products without forgetting the rest


def check_families(names: Sequence[str]) -> None:
    if unknown := sorted(set(names) - set(furniture.FAMILIES)):
        raise InputError("invalid_options", f"There is no family {unknown[0]!r}; try {', '.join(furniture.FAMILIES)}.")


@dataclass(frozen=True)
class Source:
    """The generator, less the families `left_out`, mixed with PartNet `layouts` and the user's `own` items."""

    layouts: list[partnet.Layout] = field(default_factory=list)
    own: list[Item] = field(default_factory=list)
    left_out: tuple[str, ...] = ()

    @classmethod
    def gather(cls, boxes: Path | None, own: Path | None, left_out: Sequence[str]) -> "Source":
        check_families(left_out)
        if set(left_out) == set(furniture.FAMILIES):
            raise InputError("invalid_options", "Leave at least one family in.")
        items = [product.read() for product in find_products(own)] if own else []
        return cls(partnet.read_boxes(boxes, "train") if boxes else [], items, tuple(left_out))

    def draw(self, rng: np.random.Generator) -> Item:
        if self.own and rng.random() < OWN_SHARE:
            return self.own[rng.integers(len(self.own))]
        if self.layouts and rng.random() < LAYOUT_SHARE:
            return partnet.dress(self.layouts[rng.integers(len(self.layouts))], rng)
        while (item := furniture.generate(rng)).family in self.left_out:
            pass
        return item
