"""Where a piece's surface folds: the rims of its breaks, and the ridges and valleys within them."""

import numpy as np

from imagine_models.fragments.relief import spread_order
from imagine_models.fragments.vectors import apart, dot, kernel, minus, normalised, plus, put, row, scaled
from imagine_models.geometry.mesh import Array

# An edge is a row of: a point on it, the normal of each side, and the roughness of each side.
SIDES = (3, 6)
SIDE_ROUGHNESS = (9, 10)
EDGE_COLUMNS = 11
FOLD = 0.8  # the cosine of the least angle (37 degrees) between the sides of an edge
MOST_EDGES = 500  # with two sides each, they fit the ten bits that a vote has for them


@kernel
def _folds(points: Array, normals: Array, roughness: Array, around: Array, spacing: float) -> tuple[Array, Array]:
    """Split each point's neighbours in two by their normals; the edge is where the two planes meet.

    Returns an edge for each point, and its strength: positive if convex, and zero where there is none.
    """
    edges, strengths = np.zeros((len(points), EDGE_COLUMNS), np.float32), np.zeros(len(points))
    zero = (0.0, 0.0, 0.0)
    for i in range(len(points)):
        here, first, second, least = row(points, i), row(normals, i), zero, FOLD
        for j in around[i, : around.shape[1] // 2]:
            if -0.9 < dot(first, row(normals, j)) < least:
                second, least = row(normals, j), dot(first, row(normals, j))
        if least == FOLD:
            continue
        for _ in range(3):
            normal1 = normal2 = centre1 = centre2 = zero
            weight1 = weight2 = rough1 = rough2 = 1e-9
            for j in around[i]:
                normal, offset = row(normals, j), minus(row(points, j), here)
                like1, like2 = dot(normal, first), dot(normal, second)
                # Normals halfway between the sides lie on a rounded edge, and say little about either.
                weight = min(abs(like1 - like2) / (1.001 - dot(first, second)), 1.0) * max(like1, like2, 0.0) ** 4
                if like1 > like2:
                    normal1, centre1 = plus(normal1, normal, weight), plus(centre1, offset, weight)
                    weight1, rough1 = weight1 + weight, rough1 + weight * roughness[j]
                else:
                    normal2, centre2 = plus(normal2, normal, weight), plus(centre2, offset, weight)
                    weight2, rough2 = weight2 + weight, rough2 + weight * roughness[j]
            first, second = normalised(normal1), normalised(normal2)
        cosine = dot(first, second)
        if min(weight1, weight2) < 2 or not -0.95 < cosine < FOLD:
            continue
        centre1, centre2 = scaled(centre1, 1 / weight1), scaled(centre2, 1 / weight2)
        height1, height2 = dot(centre1, first), dot(centre2, second)
        shift = plus(scaled(first, height1 - cosine * height2), second, height2 - cosine * height1)
        shift = scaled(shift, 1 / (1 - cosine**2))
        if apart(shift, zero) < (1.5 * spacing) ** 2 / min(1 + cosine, 1.0):
            put(edges, i, 0, plus(here, shift, 1.0))
            put(edges, i, SIDES[0], first)
            put(edges, i, SIDES[1], second)
            edges[i, SIDE_ROUGHNESS[0]], edges[i, SIDE_ROUGHNESS[1]] = rough1 / weight1, rough2 / weight2
            convex = dot(minus(centre2, centre1), minus(second, first)) > 0
            strengths[i] = min(1 - cosine, 0.8) * weight1 * weight2 * (1 if convex else -1)
    return edges, strengths


@kernel
def _spaced(edges: Array, gap: float) -> Array:
    """The first edges that keep a gap from all kept before them."""
    kept, count = np.empty(MOST_EDGES, np.int64), 0
    for i in range(len(edges)):
        clear = count < MOST_EDGES
        for k in range(count):
            clear = clear and apart(row(edges, i), row(edges, kept[k])) > gap**2
        if clear:
            kept[count], count = i, count + 1
    return kept[:count]


def found_edges(points: Array, normals: Array, roughness: Array, around: Array, spacing: float) -> tuple[Array, Array]:
    """Convex edges and concave ones, about `spacing` apart. Every prefix of the convex ones is spread out."""
    edges, strengths = _folds(points, normals, roughness, around, spacing)
    order = np.argsort(-np.abs(strengths))
    ridges, valleys = edges[order[strengths[order] > 0]], edges[order[strengths[order] < 0]]
    ridges, valleys = ridges[_spaced(ridges, 0.9 * spacing)], valleys[_spaced(valleys, 0.9 * spacing)]
    return ridges[
        spread_order(ridges[:, :3], 1.2 - np.abs(np.vecdot(ridges[:, 3:6], ridges[:, 6:9])), MOST_EDGES)
    ], valleys
