"""The energy by which assemblies are compared, in nats: picture, joints, overlap, symmetry, footing, likelihood."""

from dataclasses import dataclass, fields, replace

import numpy as np

from imagine_models.assembly.alignment import LENS_DOUBT, LENS_LEAST, LENS_MOST, fit_lenses
from imagine_models.assembly.appearance import RELIEF, appearances, part_doubts
from imagine_models.assembly.evidence import Evidence
from imagine_models.assembly.painting import stretched
from imagine_models.assembly.physics import BURIED, GAP, SEATED, SKEW, TOUCHING, faults, newcomer_faults
from imagine_models.assembly.prior import LENS, YAW_BINS
from imagine_models.assembly.reading import Reading, bounding_box
from imagine_models.assembly.scene import Scene
from imagine_models.geometry.mesh import Array

# A rail in the wrong place spoils some 400 pixels and as much line, which should outweigh the network's preference.
PICTURE = np.array([0.018, 0.013, 0.033, 0, 0, 0])
# A picture that fits well is believed more, and one that differs from the meshes anyway less: see `_misfit`.
NOISE, SHARPNESS = 12.0, 70.0
SURFACE = 120.0  # for the relief, which tells a door from an opening where their lines are the same
LIKELIHOOD = 0.28  # the network is surer of itself than real products warrant
FLOATING, OVERLAP, ASYMMETRY, TOPPLING = 3.0, 3.0, 1.5, 4.0
SEATING = 0.9  # earned by each end of a part that rests on another
TRAIT = 5.0  # past this much overlap, or asymmetry, more of it costs ever less
DOUBTED = 12.0  # the blame on a part none of whose lines are in the picture
YAW = 0.7
YAWS = 2 * np.pi * np.arange(YAW_BINS) / YAW_BINS


@dataclass(frozen=True)
class Candidates:
    """Assemblies (B, N, 4, 4) with their lenses (B, 11), and what each was charged.

    `looks` (B, 6) is as `appearances` gives it; `strain` and `surprise` (B, N) are each part's physical faults and the
    network's; `view` (B,) is the cost of the picture and the camera.
    """

    poses: Array
    lenses: Array
    looks: Array
    view: Array
    strain: Array
    surprise: Array

    @property
    def energy(self) -> Array:
        return self.view + self.strain.sum(1) + LIKELIHOOD * self.surprise.sum(1)

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, rows: Array | slice | list[int]) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[rows] for field in fields(self)))

    def ranked(self) -> "Candidates":
        return self[np.argsort(self.energy, kind="stable")]

    def led_by(self, leader: "Candidates") -> "Candidates":
        return self[np.argsort((self.poses != leader.poses).any((1, 2, 3)), kind="stable")]

    @staticmethod
    def together(*batches: "Candidates") -> "Candidates":
        return Candidates(*(np.concatenate([getattr(b, field.name) for b in batches]) for field in fields(Candidates)))


def _misfit(error: Array) -> Array:
    """The cost of an error whose noise level is unknown, and so is taken from the error itself."""
    return SHARPNESS * np.log1p(error / NOISE)


def unrepeated(*columns: Array) -> tuple[Array, Array]:
    """The rows that equal no earlier one in all the columns, and for each row its equal among those."""
    seen, keys = dict[bytes, int](), np.hstack([column.reshape(len(column), -1) for column in columns])
    return np.unique([seen.setdefault(key.tobytes(), row) for row, key in enumerate(keys)], return_inverse=True)


def _together(costs: Array) -> Array:
    """Parts' costs (B, N) for what is often one trait of a product, such as nested legs: the more, the less each."""
    total = costs.sum(1, keepdims=True) / TRAIT + 1e-9
    return costs * np.log1p(total) / total


def _joint_costs(found: Array) -> Array:
    """Of the faults (B, N, ...) that `physics` finds."""
    gaps = np.maximum(found[..., GAP] - TOUCHING, 0)
    overlaps = _together(OVERLAP * np.tanh(np.maximum(found[..., BURIED] - 0.05, 0) / 0.4))
    return FLOATING * (np.minimum(gaps / 0.03, 1) + 3 * gaps) + overlaps - SEATING * found[..., SEATED]


@dataclass(frozen=True)
class Judge:
    """Holds assemblies of one scene against one picture, which counts with `trust` 1, or not at all with 0."""

    scene: Scene
    reading: Reading
    evidence: Evidence
    diagonal: float
    trust: float

    @property
    def guess(self) -> Array:
        """The extractor's lens, but for its yaw and framing."""
        pitch, _, perspective, keystone = self.reading.prior.view[LENS]
        return np.clip([0, pitch, 0, perspective / self.diagonal, keystone, 100, *[0] * 5], LENS_LEAST, LENS_MOST)

    def likely_yaws(self) -> Array:
        """The peaks of the extractor's belief, at most three."""
        belief = self.reading.yaw
        peaks = np.flatnonzero((belief >= np.roll(belief, 1)) & (belief >= np.roll(belief, -1)))
        peaks = peaks[np.argsort(-belief[peaks], kind="stable")][:3]
        return YAWS[peaks[belief[peaks] >= belief.max() - 3]]

    def view_costs(self, poses: Array, lenses: Array) -> tuple[Array, Array]:
        looks = appearances(self.scene.surfaces, self.evidence, poses, lenses)
        belief = np.interp(lenses[:, 0], YAWS, self.reading.yaw, period=2 * np.pi)
        strayed = np.log1p(((lenses - self.guess) / LENS_DOUBT)[:, [1, 3, 9, 10]] ** 2).sum(1)
        misfit = _misfit(looks @ PICTURE) + SURFACE * looks[:, RELIEF]
        return looks, self.trust * (misfit + YAW * np.minimum(-belief, 9) + strayed)

    def heed(self, looks: Array) -> float:
        """What a further error in the picture costs an assembly that has these looks."""
        return self.trust * SHARPNESS / (NOISE + looks @ PICTURE)

    def strain(self, poses: Array) -> Array:
        found, margins = faults(self.scene.bodies, poses)
        strain = _joint_costs(found) + _together(ASYMMETRY * np.minimum(found[..., SKEW] / 0.04, 1))
        return strain + TOPPLING * np.clip(0.4 - margins / 0.05, 0, 1)[:, None] / poses.shape[1]

    def guide(self, parent: Candidates, poses: Array, parts: Array) -> tuple[Array, Array]:
        """What half-built assemblies cost: their look through their parent's lens, and their new `parts`' joints."""
        first, equal = unrepeated(poses, parts)  # copies often make the same choice
        poses, parts = poses[first], parts[first]
        looks = appearances(self.scene.surfaces, self.evidence, poses, np.tile(parent.lenses[0], (len(poses), 1)))
        # Later parts may yet hide a line that the picture does not show, or close a gap.
        weights = self.heed(parent.looks[0]) * PICTURE * (1, 0.4, 1, 1, 1, 1)
        weights[RELIEF] = self.trust * SURFACE
        found = newcomer_faults(self.scene.bodies, poses, parts) * (0.5, 1, 0.7)
        return looks[equal] @ weights, _joint_costs(found[equal, None])[:, 0]

    def doubts(self, candidate: Candidates) -> Array:
        """The share (N,) of each part's lines, in the first candidate, that the picture lacks."""
        return part_doubts(self.scene.surfaces, self.evidence, candidate.poses[0], candidate.lenses[0])

    def blame(self, candidate: Candidates) -> Array:
        """Odds (N,) that each part of the first candidate is what is wrong with it."""
        costs = candidate.strain[0] + LIKELIHOOD * candidate.surprise[0] + DOUBTED * self.trust * self.doubts(candidate)
        return costs - costs.min() + 1.5

    def judge(self, poses: Array, lenses: Array, surprise: Array) -> Candidates:
        return Candidates(poses, lenses, *self.view_costs(poses, lenses), self.strain(poses), surprise)

    def refocused(self, candidates: Candidates, reaches: tuple[float, ...]) -> Candidates:
        """The candidates with their cameras fitted further, where that helps."""
        poses = candidates.poses
        lenses = fit_lenses(
            self.scene.surfaces, self.evidence, poses, candidates.lenses, self.guess, LENS_DOUBT, np.array(reaches)
        )
        looks, view = self.view_costs(poses, lenses)
        fitted = replace(candidates, lenses=lenses, looks=looks, view=view)
        return Candidates.together(candidates, fitted)[np.arange(len(poses)) + len(poses) * (view < candidates.view)]

    def camera(self, candidate: Candidates) -> Array:
        """A real camera's nine numbers for the first candidate: its lens, fitted again with no stretch."""
        doubt, reaches = np.append(LENS_DOUBT[:9], [1e-6, 1e-6]), np.array([3.0, 6.0, 4.0, 3.0, 2.0])
        poses, lenses = candidate.poses[:1], candidate.lenses[:1]
        return fit_lenses(self.scene.surfaces, self.evidence, poses, lenses, self.guess, doubt, reaches)[0, :9]

    def aim(self, poses: Array, yaws: Array) -> Array:
        """For each assembly, the lens from one of `yaws` that best lays it over the object's outline."""
        box = bounding_box(self.evidence.mask > 0.4)
        points = np.swapaxes(
            poses[..., :3, :3] @ np.swapaxes(self.scene.bodies.support, 1, 2) + poses[..., :3, 3:], 2, 3
        )
        points = points.reshape(len(poses), -1, 3)
        lenses = np.tile(self.guess, (len(yaws), len(poses), 1))
        for lens, yaw in zip(lenses, yaws, strict=True):
            lens[:, 0], lens[:, 5] = yaw, 1
            matrix = stretched(lens[0])
            screen = matrix[:2, :3] @ np.swapaxes(points, 1, 2) / np.maximum(points @ matrix[3, :3] + 1, 0.05)[:, None]
            low, high = screen.min(2), screen.max(2)
            lens[:, 5] = (box[2:] - box[:2]).sum() / (high - low).sum(1)
            lens[:, 6:8] = (box[:2] + box[2:] - lens[:, 5:6] * (low + high)) / 2
        best = np.argmin([self.view_costs(poses, lens)[1] for lens in lenses], 0) if len(yaws) > 1 else 0
        return lenses[best, np.arange(len(poses))]
