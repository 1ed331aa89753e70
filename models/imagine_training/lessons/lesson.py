"""One step's losses. The networks learn together, so the pose network tells the extractor what to look for."""

import torch
from torch import Tensor

from imagine_training.lessons.cards import PICTURES, WHOLE
from imagine_training.lessons.posing import pose_losses, varied
from imagine_training.lessons.reading import TARGETS, map_losses, reading_losses, retouched
from imagine_training.lessons.supply import Deck
from imagine_training.networks.extractor import Extraction
from imagine_training.networks.together import Networks

POSING = 0.6  # the pose losses' weight beside the extractor's


def losses(networks: Networks, decks: dict[int, Deck]) -> dict[str, Tensor]:
    kits, whole = [decks[count].draw() for count in PICTURES], decks[WHOLE].draw()
    pixels, maps = (torch.cat([cards[name] for cards in (*kits, whole)]) for name in ("pixels", "maps"))
    seen = networks.extractor(retouched(pixels))
    sizes = [len(cards["pixels"]) for cards in kits]
    close = Extraction(*(output[: sum(sizes)] for output in seen))
    with torch.autocast(pixels.device.type, enabled=False):
        truth = {name: torch.cat([cards[name] for cards in kits]) for name in TARGETS}
        reading = map_losses(seen.maps, maps) | reading_losses(close, truth)

    batches = zip(kits, close.features.split(sizes), close.patches.split(sizes), strict=True)
    sums, parts = zip(*(
        pose_losses(networks.relations, networks.poser, varied(cards | {"features": features, "patches": patches}))
        for cards, features, patches in batches
    ), strict=True)  # fmt: skip
    share = POSING / torch.stack(parts).sum()
    return reading | {name: share * torch.stack([each[name] for each in sums]).sum() for name in sums[0]}
