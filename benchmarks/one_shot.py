"""The paper's one-shot pose head as a baseline: one translation and one quaternion for each part, and no search.

It is trained with the paper's four losses on the same cards as the shipped networks, whose extractor it reads and whose
relations it starts from. Then it is scored on a folder, as `imagine evaluate` would.
"""

import argparse
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import torch
from scipy.spatial.transform import Rotation
from torch import Tensor, nn
from torch.nn import functional

from imagine_models.assembly.describe import describe_kit
from imagine_models.assembly.placement import upright_boxes
from imagine_models.assembly.proposer import Proposer
from imagine_models.assembly.reading import extract
from imagine_models.geometry.mesh import rigid
from imagine_models.geometry.turns import CELLS, NODES
from imagine_models.metrics.truth import Score, Truth
from imagine_models.runtime import SHIPPED, Models
from imagine_training.data.source import Source
from imagine_training.evaluation.cases import Case, folder_cases
from imagine_training.evaluation.trial import scrambled
from imagine_training.export import restore
from imagine_training.fit import fit
from imagine_training.lessons.cards import PICTURES
from imagine_training.lessons.pairing import pair_up
from imagine_training.lessons.posing import varied
from imagine_training.lessons.supply import Batch, Deck, Supply
from imagine_training.networks.layers import mlp, pick
from imagine_training.networks.relations import TURN_WIDTH, WIDTH, Question, Relations
from imagine_training.networks.together import Networks
from imagine_training.train import RATE, settle

POINTS, SHAPE_POINTS = 48, 8  # of a part: for its rotation, and for the whole shape


class OneShot(nn.Module):
    def __init__(self, relations: Relations) -> None:
        super().__init__()
        self.relations = relations
        nn.ModuleList([relations.slot, relations.name]).requires_grad_(False)
        self.head = nn.Sequential(*mlp(WIDTH + TURN_WIDTH, 512, 512), nn.ReLU(), nn.Linear(512, 7))
        self.register_buffer("nodes", torch.tensor(NODES / np.ptp(NODES), dtype=torch.float32), persistent=False)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Centres, unit quaternions with the scalar last, and the initialiser's centres."""
        related = self.relations(Question(*(batch[name] for name in Question._fields)))
        centres, spins = self.head(torch.cat([related.parts, related.turns[:, :, 0]], -1)).float().split([3, 4], -1)
        return 0.2 * centres, functional.normalize(spins, dim=-1), related.starts

    def points(self, outlines: Tensor) -> Tensor:
        """Drawn from each part's occupancy grid, (B, N, POINTS, 3)."""
        passed = outlines[..., :CELLS].square().cumsum(-1)
        cells = torch.searchsorted(passed, torch.rand_like(passed[..., :POINTS]) * passed[..., -1:])
        return self.nodes[cells.clamp(max=CELLS - 1)] * outlines[..., None, CELLS:]


def _spun(quaternions: Tensor, points: Tensor) -> Tensor:
    axis, scalar = quaternions[..., None, :].split([3, 1], -1)
    return points + 2 * torch.linalg.cross(axis, torch.linalg.cross(axis, points) + scalar * points)


def _nearest(ones: Tensor, others: Tensor) -> Tensor:
    """Squared distances both ways, added, for each point of two clouds of one size."""
    squared = (ones[..., :, None, :] - others[..., None, :, :]).square().sum(-1)
    return squared.amin(-1) + squared.amin(-2)


def _deck_losses(model: OneShot, networks: Networks, cards: Batch) -> Tensor:
    with torch.no_grad():
        seen = networks.extractor(cards["pixels"])
    batch = varied(cards | {"features": seen.features, "patches": seen.patches})
    centres, spins, starts = model(batch)
    with torch.autocast(centres.device.type, enabled=False):
        (tilts, places), real = batch["values"].chunk(2, -1), (batch["group"] >= 0).float()
        alike, points = batch["group"][:, :, None] == batch["group"][:, None], model.points(batch["outlines"])
        angles = tilts.norm(dim=-1, keepdim=True) / 2
        leans = torch.cat([tilts / 2 * (angles / torch.pi).sinc(), angles.cos()], -1)
        true, posed = _spun(leans, points @ networks.poser.rotations[batch["turn"]].mT), _spun(spins, points)
        slot, paired = pair_up((centres[:, :, None] - places[:, None]).square().sum(-1).masked_fill(~alike, torch.inf))
        clouds = [
            (cloud[:, :, :SHAPE_POINTS] + (centre + 9 * (1 - real[..., None]))[:, :, None]).flatten(1, 2)
            for cloud, centre in ((posed, centres), (true, places))
        ]
        middles = (alike[..., None] * places[:, None]).sum(2) / alike.sum(2, keepdim=True)
        each = [
            (centres - pick(places, slot)).square().sum(-1) * paired,
            10 * _nearest(posed, pick(true, slot)).mean(-1) * paired,
            _nearest(*clouds).unflatten(1, (-1, SHAPE_POINTS)).mean(-1),
            (starts - middles).square().sum(-1),
        ]
        return (torch.stack(each) * real / real.sum(1, keepdim=True)).sum((1, 2))


def losses(model: OneShot, networks: Networks, decks: dict[int, Deck]) -> dict[str, Tensor]:
    total = torch.stack([_deck_losses(model, networks, decks[count].draw()) for count in PICTURES]).sum(0)
    share = 10 / sum(decks[count].size for count in PICTURES)
    return dict(zip(("translation", "rotation", "shape", "start"), share * total, strict=True))


@torch.no_grad()
def score(model: OneShot, models: Models, case: Case) -> Score:
    parts, scatter, meshes = scrambled(case, 0)
    kit = describe_kit(meshes)
    question = Proposer(models, kit, extract(case.picture, models.extractor).prior).context
    centres, spins, _ = (out[0].numpy() for out in model({name: torch.tensor(question[name]) for name in question}))
    turns = Rotation.from_quat(spins).as_matrix()
    poses = rigid(turns, (centres - upright_boxes(kit, turns)[0]) * kit.unit)
    return Truth(parts).score(poses @ [shape.frame_from_mesh for shape in kit.shapes] @ scatter)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--checkpoint", type=Path, default=Path("runs/one-shot.pt"))
    args = parser.parse_args()

    restore(networks := Networks(), SHIPPED)
    scale = settle(networks, "auto")
    model = OneShot(networks.relations).to(networks.extractor.queries.device)
    args.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    with closing(Supply(Source(), networks.extractor, scale)) as supply:
        fit(model, partial(losses, model, networks, supply.decks), supply.refresh, args.checkpoint, args.minutes, RATE)
    scores = map(partial(score, model.cpu(), Models.load()), folder_cases(args.folder))
    figures = 100 * np.mean([(each.pa, each.sr, each.tight, each.exact) for each in scores], 0)
    print("PA {:.1f}, SR {:.1f}, tight {:.1f}, exact {:.1f}".format(*figures))


if __name__ == "__main__":
    main()
