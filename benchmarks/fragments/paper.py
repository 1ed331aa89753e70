"""The three experiments of Parikh et al. 2007, on cubes and spheres in four pieces each. Writes the docs' plot."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from imagine_models.fragments import spectral
from imagine_models.fragments.collection import Collection
from imagine_models.fragments.key_edges import KeyEdges, key_edges
from imagine_models.fragments.results import Placement
from imagine_models.fragments.surface import surface_of
from imagine_models.geometry.mesh import Array, Mesh
from imagine_training.data.fracture import Material, Pile, Scanner, broken, whole

JAGGED = Material(roughness=0.6, facet=25)
METHODS = ("verifier", "spectral score alone", "nearest neighbours")


def radius(piece: Mesh) -> float:
    """From the middle of a piece's box to its farthest corner."""
    middle = (piece.vertices.min(0) + piece.vertices.max(0)) / 2
    return float(np.linalg.norm(piece.vertices - middle, axis=1).max())


def paper_scores(a: KeyEdges, b: KeyEdges) -> tuple[float, float]:
    """The paper's xᵀMx, and its baseline: each key edge takes its best match, with no agreement."""
    found, nearest = spectral.correspondences(a, b), np.zeros(len(a.lengths))
    np.maximum.at(nearest, found.first, found.quality)
    sets = spectral.consistent_sets(spectral.agreement(a, b, found), 1)
    return sum(score for _, score in sets), float(nearest.sum())


def compared(pile: Pile, every: int, threads: int) -> tuple[Array, Array, float]:
    """Scores (method, query, piece), which pieces are a query's neighbours, and the share first in the right pose."""
    names, indices = list(pile.scans), pile.indices()
    collection, queries = Collection(indices, threads), names[::every]
    edges = {name: key_edges(index, surface_of(index)) for name, index in indices.items()}
    scores, posed = np.full((len(METHODS), len(queries), len(names)), -np.inf), []
    for row, query in enumerate(queries):
        candidates = collection.match([Placement(piece=query)], len(names)).candidates
        posed.append(pile.error(query, candidates[0].piece, candidates[0].matrix) < 1)
        for candidate in candidates:
            scores[0, row, names.index(candidate.piece)] = candidate.score
        for column, other in enumerate(names):
            if other != query:
                scores[1:, row, column] = paper_scores(edges[query], edges[other])
    return scores, np.array([[name in pile.joins[query] for name in names] for query in queries]), float(np.mean(posed))


def cmc(scores: Array, neighbours: Array) -> Array:
    """For each method, the share of queries with a true neighbour within each rank. Ties count against it."""
    best = np.where(neighbours, scores, -np.inf).max(-1, keepdims=True)
    ahead = ((scores >= best) & ~neighbours).sum(-1)
    return (ahead[..., None] <= np.arange(neighbours.shape[1] - 1)).mean(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--objects", type=int, default=25)
    parser.add_argument("--noise", type=float, nargs="+", default=[0, 1, 3], help="percent of each piece's radius")
    parser.add_argument("--every", type=int, default=1, help="query with every Nth piece")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()

    rng = np.random.default_rng(2007)
    objects = [broken(whole(("cube", "sphere")[n % 2], rng), 4, JAGGED, rng) for n in range(args.objects)]
    figure = Figure((13, 3.6), layout="constrained")
    by_rank, by_size, by_noise = figure.subplots(1, 3)
    areas = []
    for level, noise in enumerate(args.noise):
        pile = Pile()
        for number, pieces in enumerate(objects):
            scanners = [Scanner(noise=noise / 100 * radius(piece), normals=False) for piece in pieces]
            pile.add(str(number), pieces, scanners, rng)
        scores, neighbours, posed = compared(pile, args.every, args.threads)
        curves, count = cmc(scores, neighbours), len(pile.scans)
        areas.append(curves.mean(1))
        print(f"noise {noise}%, {count} pieces, {len(neighbours)} queries: first and rightly posed {posed:.0%}")
        for name, curve in zip(METHODS, curves, strict=True):
            print(f"  {name:22} rank-1 {curve[0]:.0%}, CMC area {curve.mean():.3f}", flush=True)
        # A smaller collection is the first pieces of the large one, with the scores that they had there.
        sizes = np.arange(4, count + 1, 8)
        parts = [(slice(-(-size // args.every)), slice(size)) for size in sizes]
        firsts = np.array([cmc(scores[:, *part], neighbours[part])[:, 0] for part in parts])
        for method, name in enumerate(METHODS):
            style = {"color": f"C{method}", "linestyle": ("-", "--", ":", "-.")[level % 4]}
            by_rank.semilogx(np.arange(1, count), curves[method], label=f"{name}, {noise:g}%", **style)
            by_size.plot(sizes, firsts[:, method], **style)
    by_noise.plot(args.noise, areas, marker="o")
    by_rank.set(title="CMC", xlabel="rank", ylabel="queries with a neighbour")
    by_size.set(title="Collection size", xlabel="pieces", ylabel="rank-1")
    by_noise.set(title="Noise", xlabel="percent of a piece's radius", ylabel="CMC area")
    figure.legend(loc="outside right center", fontsize="small")
    if args.plot:
        figure.savefig(args.plot, dpi=90)


if __name__ == "__main__":
    main()
