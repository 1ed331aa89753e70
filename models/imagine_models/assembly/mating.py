"""Making a nearly right assembly exact: clusters of parts grow, one part at a time, by the marks that they share."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from imagine_models.assembly.joints import Ties
from imagine_models.assembly.marks import PART, RIM_PLAY, TOLERANCE, by_size, coinciding, landmarks, posed
from imagine_models.assembly.scene import Scene
from imagine_models.assembly.standins import StandIns, stand_ins
from imagine_models.geometry.mesh import Array, moved, nearest_rotation, rigid

FAINT, ENOUGH = np.log(0.5), np.log(1.5)  # evidence that is worth a look, and for a joint: more than one plain edge
WHIM = 0.15  # noise on the evidence, by which tries differ
GROUNDED, STANCE, LEAN = 0.03, 0.12, 0.1  # a cluster this near the floor, on feet this wide, is righted by so much


@dataclass(frozen=True)
class Cluster:
    """Its `members` are stand-ins, at `poses` (k, 4, 4). Pairs of parts, `tied` (T, 2), meet at `points` (T, 3)."""

    members: list[int]
    poses: Array
    tied: Array
    points: Array
    evidence: float

    def moved(self, motion: Array) -> "Cluster":
        return Cluster(self.members, motion @ self.poses, self.tied, moved(self.points, motion), self.evidence)


@dataclass(frozen=True)
class Mating:
    poses: Array
    ties: Ties
    evidence: float


def _motion(points: Array, targets: Array, blur: float = 1e-3) -> Array:
    """The rigid motion of points onto targets. It makes no turn that they, within `blur`, do not ask for."""
    centre, target = points.mean(0), targets.mean(0)
    turn = nearest_rotation((targets - target).T @ (points - centre) + blur**2 * np.eye(3))
    return rigid(turn, target - turn @ centre)


def _joined(options: StandIns, cluster: Cluster, held: Array, guest: int) -> tuple[Cluster, Array] | None:
    """The cluster and its marks, `held`, with one more part.

    It then lies as near as it can to where its parts were, or exactly where its pinned ones are.
    """
    evidence, pairs = coinciding(held, options.marks[guest])
    if (gain := evidence - ENOUGH - options.cost[guest]) <= 0:
        return None
    hosts, own = held[pairs[:, 0]], options.marks[guest][pairs[:, 1]]
    points, targets = landmarks(own, hosts), landmarks(hosts, hosts)
    motion = _motion(points, targets, 3 * hosts[:, TOLERANCE].min())
    if np.abs(moved(points, motion) - targets).max() > 5 * hosts[:, TOLERANCE].max():
        return None
    members, poses = [*cluster.members, guest], np.append(cluster.poses, [motion @ options.poses[guest]], 0)
    tied = np.repeat(np.c_[hosts[:, PART], own[:, PART]].astype(np.int64), 3, 0)
    grown = Cluster(members, poses, np.r_[cluster.tied, tied], np.r_[cluster.points, targets], cluster.evidence + gain)
    shifts, support = poses @ np.linalg.inv(options.poses[members]), options.support[members]
    now = support @ shifts[:, :3, :3].transpose(0, 2, 1) + shifts[:, None, :3, 3]
    pinned = options.pinned[members]
    anchors = pinned | ~pinned.any()
    back = _motion(now[anchors].reshape(-1, 3), support[anchors].reshape(-1, 3))
    if np.abs(moved(now, back) - support)[pinned].max(initial=0) > RIM_PLAY:
        return None
    return grown.moved(back), posed(by_size(np.r_[held, posed(options.marks[guest], motion)]), back)


def _grown(options: StandIns, seed: int, free: Array, liking: Array) -> Cluster:
    cluster = Cluster([seed], options.poses[[seed]], np.empty((0, 2), np.int64), np.empty((0, 3)), -options.cost[seed])
    held, offers = options.marks[seed], np.full(len(free), -np.inf)
    while True:
        free = free & options.beside(cluster.members[-1])
        for guest in np.flatnonzero(free & (options.promise[cluster.members[-1]] > FAINT)):
            offers[guest] = coinciding(held, options.marks[guest])[0]
        guests = np.flatnonzero(free & (offers > ENOUGH))
        for guest in guests[np.argsort(-(offers + liking)[guests], kind="stable")].tolist():
            offers[guest] = -np.inf
            if joined := _joined(options, cluster, held, guest):
                cluster, held = joined
                break
        else:
            return cluster


def _clusters(options: StandIns, rng: np.random.Generator) -> list[Cluster]:
    """One try: each cluster grows from the most promising pair of stand-ins that is left."""
    liking, free = rng.normal(0, WHIM, len(options.cost)) - options.cost, np.ones(len(options.cost), bool)
    pairs, clusters = np.argwhere(options.promise > ENOUGH), []
    pairs = pairs[np.argsort(-options.promise[*pairs.T] - liking[pairs].sum(1), kind="stable")]
    while len(pairs):
        cluster = _grown(options, seed := pairs[0, 0], free, liking)
        if len(cluster.members) > 1:
            clusters.append(cluster)
            free &= np.all([options.beside(member) for member in cluster.members], 0)
        pairs = pairs[(pairs[:, 0] != seed) & free[pairs].all(1)]
    return clusters


def _righting(vertices: Array, centre: Array, floor: float) -> Array:
    """The motion by which a rigid body settles on its feet, if it nearly stands on them."""
    hull = ConvexHull(vertices, qhull_options="QJ")
    downward = -hull.equations[:, 1]
    below = np.where(downward > 0.01, hull.equations @ [*centre, 1] / downward.clip(0.01), -np.inf).argmax()
    turn, feet = np.cross(hull.equations[below, :3], (0, -1, 0)), vertices[hull.simplices[below]]
    sides = feet - np.roll(feet, 1, 0)
    wide = np.linalg.norm(np.cross(*sides[:2])) > STANCE * np.linalg.norm(sides, axis=1).max()
    stands = wide and np.linalg.norm(turn) < LEAN and vertices[:, 1].min() < floor + GROUNDED
    rotation = Rotation.from_rotvec(turn * stands).as_matrix()
    return rigid(rotation, centre - rotation @ centre)


def mate(
    scene: Scene, marks: list[Array], poses: Array, pinned: Array, tries: int, rng: np.random.Generator
) -> Mating | None:
    """The assembly near `poses` (N, 4, 4) in which most marks meet, if any do. `pinned` parts (N,) stay."""
    options = stand_ins(scene.kit, marks, poses, pinned)
    if not (options.promise > ENOUGH).any():
        return None

    def weighed(clusters: list[Cluster]) -> tuple[float, Array, list[Cluster]]:
        filled, cost = options.others([member for cluster in clusters for member in cluster.members], poses)
        return sum(cluster.evidence for cluster in clusters) - cost, filled, clusters

    evidence, mated, clusters = max((weighed(_clusters(options, rng)) for _ in range(tries)), key=lambda each: each[0])
    if evidence <= 0:
        return None
    own, area = np.split(scene.surfaces.vertices, scene.surfaces.first_vertex[1:-1]), scene.bodies.area
    floor = min(moved(vertices, pose)[:, 1].min() for vertices, pose in zip(own, poses, strict=True))
    for index, cluster in enumerate(clusters):
        parts = options.part[cluster.members]
        vertices = np.concatenate([moved(own[part], pose) for part, pose in zip(parts, cluster.poses, strict=True)])
        centre = np.average(cluster.poses[:, :3, 3], 0, area[parts])
        if not pinned[parts].any():
            clusters[index] = cluster.moved(_righting(vertices, centre, floor))
        mated[parts] = clusters[index].poses
    tied, points = np.concatenate([each.tied for each in clusters]), np.concatenate([each.points for each in clusters])
    local = np.einsum("tkab,tka->tkb", mated[tied, :3, :3], points[:, None] - mated[tied, :3, 3])
    return Mating(np.where(pinned[:, None, None], poses, mated), Ties(tied, np.ascontiguousarray(local)), evidence)
