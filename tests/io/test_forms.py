"""One generated item, in every form that is read, reaches the solver as the same parts."""

import numpy as np
import pytest
import trimesh

from imagine_models.geometry.mesh import Mesh
from imagine_models.io.parts import read_parts
from imagine_models.io.upload import Upload
from imagine_models.metrics.surface import Surface
from imagine_models.options import Options
from imagine_models.pipeline import preview
from imagine_models.result import METRES

from . import forms


def in_millimetres(kit):
    scale = np.diag([METRES[kit.units.unit] * 1000] * 3 + [1])
    return [mesh.moved(scale @ part.file_from_shape) for part, mesh in zip(kit.parts, kit.surfaces(), strict=True)]


def apart(one, other):
    """How far the furthest of either surface's samples lies from the other surface."""
    one, other = (Surface(Mesh(np.array(mesh.vertices), np.array(mesh.faces))) for mesh in (one, other))
    return max(one.distances(other.points).max(), other.distances(one.points).max())


@pytest.mark.parametrize("form", forms.EXACT)
def test_the_same_triangles_arrive_under_the_same_names(parts, form):
    kit = read_parts(forms.EXACT[form](parts), Options())
    assert [part.name for part in kit.parts] == list(parts)
    for found, wanted in zip(in_millimetres(kit), parts.values(), strict=True):
        np.testing.assert_allclose(found.vertices[found.faces], wanted.triangles, atol=0.01)
    assert [notice.code for notice in kit.notices] == (["unit_inferred"] if form == "different units" else [])


@pytest.mark.parametrize("form", forms.CLOSE)
def test_the_same_surfaces_arrive(parts, form):
    kit = read_parts(forms.CLOSE[form](parts), Options())
    for found, wanted in zip(in_millimetres(kit), parts.values(), strict=True):
        assert apart(found, wanted) < (40 if form == "open" else 0.2)
        np.testing.assert_allclose(forms.like(found.vertices, found.faces).bounds, wanted.bounds, atol=0.2)


@pytest.mark.parametrize("form", forms.CLOUDS)
def test_a_point_cloud_becomes_the_surface_that_it_was_taken_from(parts, form):
    two = dict(list(parts.items())[:: len(parts) - 1])
    kit = read_parts(forms.CLOUDS[form](two), Options())
    for found, wanted in zip(in_millimetres(kit), two.values(), strict=True):
        assert apart(found, wanted) < 0.025 * np.linalg.norm(wanted.extents)
    assert [len(part.shape.mesh.vertices) for part in kit.parts] == [4000, 4000]


def test_the_surface_of_a_cloud_keeps_holes_and_hollows_open():
    ring = trimesh.creation.annulus(r_min=150, r_max=200, height=60)
    (found,) = in_millimetres(
        read_parts([Upload("ring.npy", forms.npy(forms.cloud(ring, 30_000)))], Options(unit="mm"))
    )
    assert apart(found, ring) < 12
    assert forms.like(found.vertices, found.faces).volume == pytest.approx(ring.volume, rel=0.1)


@pytest.mark.parametrize("form", forms.EXACT | forms.CLOSE | forms.CLOUDS)
def test_every_form_is_written_as_a_valid_glb(parts, form, validate):
    validate(preview((forms.EXACT | forms.CLOSE | forms.CLOUDS)[form](parts)))


@pytest.mark.parametrize(
    "heavy", [forms.box(900, 3, 600), trimesh.creation.torus(400, 5, 96, 8)], ids=["board", "hoop"]
)
def test_a_heavy_part_is_solved_light_and_exported_whole(heavy):
    while len(heavy.faces) < 90_000:
        heavy = heavy.subdivide()
    kit = read_parts([Upload("heavy.stl", forms.stl(heavy))], Options(split="files"))
    (light,) = in_millimetres(kit)
    assert len(light.faces) < len(heavy.faces) / 3 < len(kit.parts[0].shape.mesh.faces)
    assert apart(light, heavy) < 1.5
    assert forms.like(light.vertices, light.faces).volume == pytest.approx(heavy.volume, rel=0.1)


def test_parts_far_from_the_origin_lose_nothing(parts):
    far = {name: forms.like(mesh.vertices + 5e9, mesh.faces) for name, mesh in parts.items()}
    kit = read_parts(forms.EXACT["OBJ"](far), Options())
    for found, wanted in zip(in_millimetres(kit), parts.values(), strict=True):
        np.testing.assert_allclose(found.vertices[found.faces] - 5e9, wanted.triangles, atol=0.01)


BOARD = forms.box(500, 18.5, 300, at=(-0.25, 0, 1e-5))
TEXTS = {
    "stl": forms.ascii_stl(BOARD, "Rückwand") + forms.ascii_stl(BOARD, "côté"),
    "obj": forms.obj({"Rückwand": BOARD, "côté": BOARD}),
    "ply": forms.ply(BOARD.vertices, BOARD.faces).replace(b"a part", "Rückwand".encode()),
    "off": "# Rückwand\n".encode() + forms.off(BOARD),
    "xyz": "# Rückwand\n".encode() + forms.rows("", forms.cloud(BOARD, 50)).encode(),
    "gltf": forms.gltf_from_glb(preview([Upload("kit.obj", forms.obj({"Rückwand": BOARD, "côté": BOARD}))])).replace(
        b"},", b"},\n"
    ),
    "step": forms.step({"Rückwand": BOARD, "côté": BOARD}),
}


@pytest.mark.parametrize("way", forms.SAVED_AS)
@pytest.mark.parametrize("ending", TEXTS)
def test_text_reads_the_same_however_it_was_saved(ending, way):
    clean, found = (
        read_parts([Upload(f"kit.{ending}", data)], Options()).parts
        for data in (TEXTS[ending], forms.SAVED_AS[way](TEXTS[ending].decode()))
    )
    assert [part.name for part in found] == (["kit"] if len(clean) == 1 else ["Rückwand", "côté"])
    for one, other in zip(clean, found, strict=True):
        np.testing.assert_array_equal(one.shape.mesh.vertices, other.shape.mesh.vertices)
        np.testing.assert_array_equal(one.shape.mesh.faces, other.shape.mesh.faces)


@pytest.mark.parametrize("way", forms.SAVED_AS)
def test_options_read_the_same_however_they_were_saved(way):
    text = '{\n "effort": "fast",\n "quantities": {"côté.stl": 2}\n}\n'
    assert Options.parse(forms.SAVED_AS[way](text)) == Options(effort="fast", quantities={"côté.stl": 2})
