"""How indexing and queries grow with a collection, on simulated pieces. With Open3D installed, a baseline per pair."""

import argparse
import resource
import time
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from imagine_models.fragments.collection import Collection, warm_up
from imagine_models.fragments.index import PieceIndex, index_piece
from imagine_models.fragments.results import Placement
from imagine_models.geometry.mesh import Array
from imagine_training.data.fracture import Pile, random_pile

FIRST_SEED = 30_000
BASELINE_PAIRS = 30


def timed(function: Callable[[], Any]) -> tuple[Any, Array]:
    """The result, and the seconds that it took on the wall and on all cores."""
    start = np.array([time.perf_counter(), time.process_time()])
    return function(), np.array([time.perf_counter(), time.process_time()]) - start


def shown(seconds: Array) -> str:
    return "{:.1f} ms ({:.1f} ms of CPU)".format(*seconds * 1000)


def open3d_pose(fixed: PieceIndex, moving: PieceIndex) -> tuple[Array, Array]:
    """FPFH, RANSAC and ICP at the usual multiples of a voxel, and the time taken after describing the pieces."""
    import open3d

    steps, voxel = open3d.pipelines.registration, 1.5 * max(fixed.spacing, moving.spacing)
    clouds, features = [], []
    for index, sign in ((moving, -1), (fixed, 1)):
        points, normals = index.cloud()
        cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points))
        cloud.normals = open3d.utility.Vector3dVector(sign * normals)
        clouds.append(cloud.voxel_down_sample(voxel).normalize_normals())
        features.append(steps.compute_fpfh_feature(clouds[-1], open3d.geometry.KDTreeSearchParamHybrid(5 * voxel, 100)))

    def register() -> Array:
        checks = [
            steps.CorrespondenceCheckerBasedOnEdgeLength(0.9),
            steps.CorrespondenceCheckerBasedOnDistance(1.5 * voxel),
        ]
        rough = steps.registration_ransac_based_on_feature_matching(
            *clouds,
            *features,
            True,
            1.5 * voxel,
            checkers=checks,
            criteria=steps.RANSACConvergenceCriteria(100_000, 0.999),
        )
        method = steps.TransformationEstimationPointToPlane()
        return np.array(steps.registration_icp(*clouds, 0.4 * voxel, rough.transformation, method).transformation)

    open3d.utility.set_verbosity_level(open3d.utility.VerbosityLevel.Error)
    return timed(register)


def baseline(pile: Pile, indices: dict[str, PieceIndex]) -> None:
    pairs = [(a, b) for a in indices for b, share in pile.joins[a].items() if share > 0.05 and a < b and b in indices]
    pairs = pairs[:: len(pairs) // BASELINE_PAIRS][:BASELINE_PAIRS]
    solved, ours, seconds = 0, 0, []
    for a, b in pairs:
        pose, taken = open3d_pose(indices[a], indices[b])
        solved += pile.error(a, b, pose) < 1
        seconds.append(taken)
        candidates = Collection({name: indices[name] for name in (a, b)}).match([Placement(piece=a)]).candidates
        ours += any(pile.error(a, b, candidate.matrix) < 1 for candidate in candidates)
    print(f"of {len(pairs)} true joins we solve {ours} and Open3D {solved}, in {shown(np.mean(seconds, 0))} a pair")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[125, 1250])
    parser.add_argument("--queries", type=int, default=20)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()

    warm_up()
    pile, seed = Pile(), FIRST_SEED
    while len(pile.scans) < max(args.sizes):
        more, seed = random_pile([seed]), seed + 1
        pile = Pile(pile.scans | more.scans, pile.joins | more.joins)
    names = list(pile.scans)
    indices: dict[str, PieceIndex] = {}
    queries = [names[i] for i in np.linspace(0, 0.9 * min(args.sizes), args.queries, dtype=int)]
    for size in sorted(args.sizes):
        seconds = []
        for name in names[len(indices) : size]:
            indices[name], taken = timed(partial(index_piece, name, pile.scans[name].mesh, pile.scans[name].normals))
            seconds.append(taken)
        collection, loading = timed(partial(Collection, indices, args.threads))
        print(f"{size} pieces: indexing {shown(np.mean(seconds, 0))} and loading {shown(loading / size)} a piece")
        first, again, right = [], [], 0
        for name in queries:
            ask = partial(collection.match, [Placement(piece=name)])
            matches, taken = timed(ask)
            first.append(taken)
            again.append(timed(ask)[1])
            best = matches.candidates[0]
            if pile.error(name, best.piece, best.matrix) < 1:
                right += 1
            else:
                print(f"  {name} is wrongly given {best.piece}, with a confidence of {best.confidence:.2f}")
            collection.add(name, indices[name])  # forgets its pairs, so that the next query starts cold
        print(f"  median first query {shown(np.median(first, 0))}, {shown(np.median(first, 0) / (size - 1))} a pair")
        print(f"  repeated {shown(np.median(again, 0))}; first and rightly posed in {right} of {len(queries)}")
        print(f"  peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GiB", flush=True)
        if size == min(args.sizes) and find_spec("open3d"):
            baseline(pile, indices)
        del collection, ask


if __name__ == "__main__":
    main()
