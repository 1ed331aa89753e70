import io

import numpy as np
import pytest
from scipy.spatial import KDTree

from imagine_models.errors import InputError
from imagine_models.fragments.cloud import surface_samples
from imagine_models.fragments.collection import Collection
from imagine_models.fragments.index import PieceIndex, index_piece
from imagine_models.fragments.results import Placement
from imagine_models.geometry.mesh import Mesh

NO_FACES = np.empty((0, 3), np.int64)


def cloud(points):
    return Mesh(np.asarray(points, float), NO_FACES)


def as_mesh(mesh, rng):
    return mesh, None


def inside_out(mesh, rng):
    return Mesh(mesh.vertices, mesh.faces[:, ::-1]), None


def wound_at_random(mesh, rng):
    return Mesh(mesh.vertices, np.where(rng.random((len(mesh.faces), 1)) < 0.5, mesh.faces, mesh.faces[:, ::-1])), None


def one_side_wound_backwards(mesh, rng):
    height = mesh.vertices[mesh.faces[:, 0], :1]
    return Mesh(mesh.vertices, np.where(height < np.quantile(height, 0.8), mesh.faces, mesh.faces[:, ::-1])), None


def bare_points(mesh, rng):
    return cloud(surface_samples(mesh, 8000)[0]), None


def zero_normals(mesh, rng):
    return cloud(surface_samples(mesh, 8000)[0]), np.zeros((8000, 3))


def repeated_points(mesh, rng):
    points, normals, _ = surface_samples(mesh, 4000)
    return cloud(np.repeat(points, 15, 0)), np.repeat(normals, 15, 0)


def with_dust_and_missed_readings(mesh, rng):
    points = surface_samples(mesh, 8000)[0]
    return cloud(np.vstack([points, rng.uniform(-3000, 3000, (80, 3)), [(np.nan, 0, 0), (1e30, 1e30, 1e30)]])), None


def dense_and_uneven(mesh, rng):
    points, normals, _ = surface_samples(mesh, 600_000)
    kept = (points[:, 0] > np.median(points[:, 0])) | (rng.random(len(points)) < 0.02)
    return cloud(points[kept]), normals[kept]


@pytest.mark.parametrize(
    "form",
    [
        as_mesh,
        inside_out,
        wound_at_random,
        one_side_wound_backwards,
        bare_points,
        zero_normals,
        repeated_points,
        with_dust_and_missed_readings,
        dense_and_uneven,
    ],
)
def test_every_form_of_a_piece_gives_its_surface_with_outward_normals(pieces, form):
    mesh = pieces["block"][0]
    true_points, true_normals, area = surface_samples(mesh, 30_000)
    index = index_piece("piece", *form(mesh, np.random.default_rng(0)))
    points, normals = index.cloud()
    distances, nearest = KDTree(true_points).query(points)
    assert distances.max() < 2 * index.spacing
    assert np.quantile(KDTree(points).query(true_points)[0], 0.99) < 2 * index.spacing
    assert np.mean(np.vecdot(normals, true_normals[nearest]) > 0.5) > 0.95
    assert index.summary()["area"] == pytest.approx(area, rel=0.2)


def test_heavy_noise_is_smoothed_away(pieces):
    true_points, true_normals, _ = surface_samples(pieces["block"][0], 30_000)
    noisy = true_points + np.random.default_rng(0).normal(0, 3, true_points.shape)
    points, normals = index_piece("piece", cloud(noisy)).cloud()
    nearest = KDTree(true_points).query(points)[1]
    assert np.median(np.abs(np.vecdot(points - true_points[nearest], true_normals[nearest]))) < 1
    assert np.mean(np.vecdot(normals, true_normals[nearest]) > 0.5) > 0.9


def test_an_open_sheet_gets_one_side():
    x, y = np.random.default_rng(0).uniform(0, 100, (2, 3000))
    normals = index_piece("sheet", cloud(np.c_[x, y, 3 * np.sin(x / 9) * np.cos(y / 7)])).cloud()[1]
    assert abs(np.sign(normals[:, 2]).mean()) > 0.99


@pytest.mark.parametrize(
    ("mesh", "reason"),
    [
        (cloud(np.empty((0, 3))), "0 distinct points"),
        (cloud(np.ones((500, 3))), "1 distinct points"),
        (cloud(np.full((500, 3), np.nan)), "0 distinct points"),
        (cloud(np.outer(np.arange(500), (1, 2, 3))), "a line"),
        (cloud(np.repeat(np.eye(3), 100, 0) + np.random.default_rng(0).normal(0, 1e-6, (300, 3))), "clumps"),
        (Mesh(np.outer(np.arange(3.0), (1, 1, 1)), np.array([[0, 1, 2]])), "no face with an area"),
    ],
)
def test_what_is_no_surface_is_refused_by_name(mesh, reason):
    with pytest.raises(InputError, match=f"odd.ply .*{reason}") as refusal:
        index_piece("odd.ply", mesh)
    assert refusal.value.code == "piece_unusable"


def test_shapes_that_are_no_fragments_fit_nothing(indices):
    rng = np.random.default_rng(0)
    ball = rng.normal(size=(2000, 3))
    shapes = {
        "ball": cloud(50 * ball / np.linalg.norm(ball, axis=1, keepdims=True)),
        "plane": cloud(rng.uniform(0, 100, (2000, 3)) * (1, 1, 0)),
        "fog": cloud(rng.uniform(0, 100, (20_000, 3))),
        "few": cloud(rng.uniform(0, 100, (60, 3))),
        "speck": Mesh(np.eye(3) * 1e-4, np.array([[0, 1, 2]])),
    }
    collection = Collection({name: index_piece(name, mesh) for name, mesh in shapes.items()})
    collection.add("vase-0", indices["vase-0"])
    assert not any(collection.match([Placement(piece=name)]).fits for name in collection.names)


def test_an_index_survives_storage(indices):
    index = indices["vase-0"]
    restored = PieceIndex.from_bytes(index.to_bytes())
    assert all(np.array_equal(value, getattr(restored, name)) for name, value in vars(index).items())


def test_a_damaged_or_foreign_index_is_refused(indices):
    later = io.BytesIO()
    np.savez(later, format=99)
    stored = indices["vase-0"].to_bytes()
    for data, code in [(later.getvalue(), "index_outdated"), (stored[:999], "index_damaged"), (b"", "index_damaged")]:
        with pytest.raises(InputError) as refusal:
            PieceIndex.from_bytes(data)
        assert refusal.value.code == code
