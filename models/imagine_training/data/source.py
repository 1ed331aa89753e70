"""Where training items come from."""

from dataclasses import dataclass, field

import numpy as np

from imagine_training.data import furniture, partnet
from imagine_training.data.item import Item

LAYOUT_SHARE = 0.15  # PartNet brings real layouts but no real shapes, so it is the smaller part of the diet
OWN_SHARE = 0.3  # enough to learn a user's products without forgetting the rest


@dataclass(frozen=True)
class Source:
    """The generator, less the families `left_out`, mixed with PartNet `layouts` and the user's `own` items."""

    layouts: list[partnet.Layout] = field(default_factory=list)
    own: list[Item] = field(default_factory=list)
    left_out: tuple[str, ...] = ()

    def draw(self, rng: np.random.Generator) -> Item:
        if self.own and rng.random() < OWN_SHARE:
            return self.own[rng.integers(len(self.own))]
        if self.layouts and rng.random() < LAYOUT_SHARE:
            return partnet.dress(self.layouts[rng.integers(len(self.layouts))], rng)
        while (item := furniture.generate(rng)).family in self.left_out:
            pass
        return item
