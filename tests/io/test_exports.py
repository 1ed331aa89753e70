"""The result and every export, of a solution that is built here from known poses."""

import csv
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import trimesh
import yourdfpy
from PIL import Image
from scipy.spatial.transform import Rotation

from imagine_models.assembly.solution import Alternative, Checks, Edge, Node, Solution, StructureGraph
from imagine_models.errors import InputError
from imagine_models.export.assembly import Assembly
from imagine_models.export.formats import MEDIA_TYPES
from imagine_models.export.glb import posed_glb
from imagine_models.export.report import report
from imagine_models.geometry.camera import Camera
from imagine_models.geometry.mesh import Mesh, moved, rigid
from imagine_models.io.model import NO_FACES
from imagine_models.io.parts import read_parts
from imagine_models.io.picture import read_picture
from imagine_models.io.upload import Upload
from imagine_models.options import Options
from imagine_models.pipeline import preview, restore
from imagine_models.result import AssemblyResult

from . import forms

TOP, LEG, KNOB = forms.box(900, 30, 600, at=(5, 5, 5)), forms.box(40, 40, 700, at=(2e5, 0, 0)), forms.box(1, 2, 1)
UPLOADS = [
    Upload("knob.3mf", forms.threemf({"knob": KNOB}, "inch")),
    Upload("脚 <1>.3mf", forms.threemf({"leg": LEG})),
    Upload("=SUM(A1).3mf", forms.threemf({"top": TOP})),
    Upload("spare.3mf", forms.threemf({"spare": forms.box(99, 99, 99)})),
]
OPTIONS = Options(quantities={"脚 <1>": 4}, allow_spare=True)
LEGS = ["脚 <1>", "脚 <1>#2", "脚 <1>#3", "脚 <1>#4"]
LABELS = ("handle", "leg", "leg", "leg", "leg", "top", "other")
CENTRES = np.array([(0, 755.4, 0), *((x, 350, z) for x in (-400, 400) for z in (-250, 250)), (0, 715, 0), (0, 0, 0)])
IMAGE = Upload("photo.png", forms.saved(Image.new("RGB", (2400, 1800), "white"), "PNG"))


@pytest.fixture(scope="module")
def assembly():
    kit = read_parts(UPLOADS, OPTIONS)
    upright = Rotation.from_euler("x", 90, degrees=True).as_matrix()
    poses = rigid(np.array([upright if label == "leg" else np.eye(3) for label in LABELS]), CENTRES)
    nodes = [Node(10 + i, LABELS[i], CENTRES[i], np.ones(3), CENTRES[i, None], i, "matched") for i in range(6)]
    edges = [Edge(10 + i, 15, "contact") for i in range(5)] + [Edge(11 + i, 12 + i, "identical") for i in range(3)]
    shelf = Node(99, "shelf", np.array([0, 200.0, 0]), np.array([800, 20.0, 500]), np.zeros((1, 3)), None, "dropped")
    camera = Camera(0.5, 0.3, 0, 1 / 3000, 1, 0.6, 512, 384, (0, 365, 0))
    solution = Solution(
        poses=poses,
        labels=LABELS,
        confidences=np.linspace(0.9, 0.3, 7, dtype=np.float32),
        confidence=0.8,
        unplaced=(6,),
        missing=(99,),
        alternatives=(Alternative(rigid(np.eye(3), np.array([0, 0, 100])) @ poses, 0.1, replace(camera, yaw=-0.7)),),
        initial=StructureGraph((*nodes, shelf), ()),
        refined=StructureGraph(tuple(nodes), tuple(edges)),
        camera=camera,
        checks=Checks(0.9, 0.9, 0, 0, 0, 0, np.True_),
        warnings=(),
        timings={},
    )
    return Assembly(report(kit, solution, read_picture(IMAGE)[1], OPTIONS, None), kit, IMAGE, OPTIONS)


def posed(assembly, alternative=0):
    """Each part's triangles by name, from the JSON poses and the original files alone, in the result's unit."""
    originals = dict(zip((upload.name for upload in UPLOADS), (KNOB, LEG, TOP), strict=False))
    result = assembly.result
    poses = result.alternatives[alternative - 1].parts if alternative else result.parts
    return {
        part.name: moved(part.unit_scale * originals[part.file].triangles, np.array(pose.matrix))
        for part, pose in zip(result.parts, poses, strict=True)
    }


def triangles_of(scene, node):
    matrix, geometry = scene.graph[node]
    return moved(scene.geometry[geometry].triangles, matrix)


def test_the_result_speaks_of_the_users_files(assembly):
    result = assembly.result
    assert (result.unit, result.metres_per_unit, result.parts[0].unit_scale) == ("mm", 0.001, 25.4)
    np.testing.assert_allclose([one.mean((0, 1)) for one in posed(assembly).values()], CENTRES[:6], atol=1e-6)
    for part in result.parts:
        matrix = rigid(Rotation.from_quat(part.rotation_xyzw).as_matrix(), np.array(part.translation))
        np.testing.assert_allclose(matrix, part.matrix, atol=1e-9)
    assert [part.file for part in result.unplaced] == ["spare.3mf"]
    assert [(missing.node, missing.label) for missing in result.missing] == [(99, "shelf")]
    assert [node.part for node in result.graph.refined.nodes] == ["knob", *LEGS, "=SUM(A1)"]


def test_the_order_starts_with_what_holds_the_rest_and_ends_with_fittings(assembly):
    assert assembly.result.order == ["=SUM(A1)", *LEGS, "knob"]


@pytest.mark.parametrize("alternative", [0, 1])
@pytest.mark.parametrize("ending", ["glb", "gltf"])
def test_the_model_is_valid_and_is_the_json_poses_applied_to_the_files(assembly, ending, alternative, validate):
    data = assembly.export(f"model.{ending}", alternative)
    validate(data)
    scene = trimesh.load_scene(io.BytesIO(data), file_type=ending)
    assert sorted(scene.graph.nodes_geometry) == sorted(assembly.poses)
    assert len(scene.geometry) == 3
    for name, triangles in posed(assembly, alternative).items():
        np.testing.assert_allclose(triangles_of(scene, name), triangles / 1000, atol=1e-6)


def test_nodes_carry_their_facts_and_go_home_in_order(assembly):
    data = assembly.export("model.glb")
    tree = forms.tree_of(data)
    assert tree["nodes"][0]["extras"] == {
        "label": "handle",
        "confidence": pytest.approx(0.9),
        "file": "knob.3mf",
        "step": 6,
    }
    (animation,), arrivals = tree["animations"], {}
    for channel in animation["channels"]:
        node, sampler = tree["nodes"][channel["target"]["node"]], animation["samplers"][channel["sampler"]]
        offset = tree["bufferViews"][tree["accessors"][sampler["output"]]["bufferView"]]["byteOffset"]
        places = np.frombuffer(data[-tree["buffers"][0]["byteLength"] :], "f4", 12, offset).reshape(4, 3)
        assert np.isclose(places, node["translation"], atol=1e-6).all(1).tolist() == [True, False, False, True]
        arrivals[node["name"]] = tree["accessors"][sampler["input"]]["max"]
    assert sorted(arrivals, key=arrivals.get) == assembly.result.order


def test_an_obj_keeps_its_materials_and_its_texture_byte_for_byte():
    uploads = forms.textured_objs({"top": TOP, "leg": LEG})
    data = preview(uploads)
    assert [material["name"] for material in forms.tree_of(data)["materials"]] == ["oak", "paint"]
    assert data.count(uploads[0].data) == 1
    oak, paint = (mesh.visual for mesh in list(trimesh.load_scene(io.BytesIO(data), "glb").geometry.values())[:2])
    assert paint.material.baseColorFactor.tolist() == [255, 0, 0, 255]
    assert oak.uv[oak.mesh.faces[0]].tolist() == [[0, 0], [1, 0], [0, 1]]


def test_a_gltf_keeps_its_material_extensions_and_samplers(validate):
    def glaze(tree):
        tree["samplers"], tree["textures"][0]["sampler"] = [{"wrapS": 33071}], 0
        tree["materials"][0]["extensions"] = {"KHR_materials_transmission": {"transmissionFactor": 0.9}}
        texture = tree["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
        texture["extensions"] = {"KHR_texture_transform": {"scale": [2, 2]}}

    given = forms.edited(preview(forms.textured_objs({"top": TOP})), glaze)
    written = preview([Upload("top.glb", given)])
    validate(written)
    for kind in ("materials", "samplers", "textures"):
        assert forms.tree_of(written)[kind] == forms.tree_of(given)[kind]


def test_what_is_invalid_in_a_gltfs_material_is_put_right_or_left_out(validate):
    def spoil(tree):
        tree["samplers"], tree["textures"][0]["sampler"] = [{"magFilter": 9987, "wrapS": 33071}], 0
        tree["materials"][0] |= {"name": None, "alphaMode": "none", "alphaCutoff": 0.5, "doubleSided": 1, "shine": 3}
        tree["materials"][0] |= {"emissiveFactor": [1, 1, 1, 1], "occlusionTexture": {"index": 0, "strength": 2}}
        tree["materials"][0]["extensions"] = {"KHR_materials_ior": {"ior": 0.5}, "KHR_materials_sheen": None}

    written = preview([Upload("top.glb", forms.edited(preview(forms.textured_objs({"top": TOP})), spoil))])
    validate(written)
    material = forms.tree_of(written)["materials"][0]
    assert material.pop("pbrMetallicRoughness")["baseColorTexture"] == {"index": 0}
    assert material == {
        "doubleSided": True,
        "occlusionTexture": {"index": 0, "strength": 1},
        "extensions": {"KHR_materials_ior": {"ior": 1}},
    }


def test_a_cloud_is_written_as_the_users_own_points_and_colours():
    points = forms.cloud(TOP, 500)[:, :3]
    data = preview([Upload("top.npy", forms.npy(np.hstack([points, np.tile([255, 0, 0], (500, 1))])))])
    scene = trimesh.load_scene(io.BytesIO(data), "glb")
    matrix, name = scene.graph["top"]
    np.testing.assert_allclose(moved(scene.geometry[name].vertices, matrix), points / 1000, atol=1e-6)
    assert scene.geometry[name].colors[0].tolist() == [255, 0, 0, 255]


def test_the_parts_list_opens_as_text_in_a_spreadsheet(assembly):
    rows = list(csv.DictReader(io.StringIO(assembly.export("parts.csv").decode("utf-8-sig"))))
    assert [row["name"] for row in rows] == ["'=SUM(A1)", *LEGS, "knob", "spare", ""]
    assert [row["status"] for row in rows[-3:]] == ["placed", "unplaced", "missing"]
    assert rows[0]["file"] == rows[0]["same_as"] + ".3mf"
    wanted = {"same_as": LEGS[0], "quantity": "4", "height": "700.0", "center_x": "-400.0", "unit": "mm"}
    assert {column: rows[2][column] for column in wanted} == wanted


def test_a_urdf_library_loads_the_assembly_upright_with_its_mass(assembly, tmp_path):
    zipfile.ZipFile(io.BytesIO(assembly.export("urdf.zip"))).extractall(tmp_path)
    robot = yourdfpy.URDF.load(str(tmp_path / "assembly.urdf"))
    assert robot.validate()
    assert len(list((tmp_path / "meshes").iterdir())) == 3
    found = sorted(mesh.bounds.round(5).tolist() for mesh in robot.scene.dump())
    wanted = [one.reshape(-1, 3)[:, [2, 0, 1]] / 1000 for one in posed(assembly).values()]
    assert found == sorted(np.round([one.min(0), one.max(0)], 5).tolist() for one in wanted)
    assert robot.robot.links[-1].inertial.mass == pytest.approx(0.9 * 0.03 * 0.6 * 600)


def test_a_sheet_has_an_inertia_that_simulators_accept(assembly):
    sheet = forms.like([[0, 0, 0], [500, 0, 0], [500, 300, 0]], [[0, 1, 2]])
    kit = read_parts([*UPLOADS[:2], Upload("=SUM(A1).3mf", forms.threemf({"top": sheet})), UPLOADS[3]], OPTIONS)
    urdf = io.BytesIO(zipfile.ZipFile(io.BytesIO(replace(assembly, kit=kit).export("urdf.zip"))).read("assembly.urdf"))
    inertial = yourdfpy.URDF.load(urdf, load_meshes=False, build_scene_graph=False).robot.links[-1].inertial
    low, middle, high = np.linalg.eigvalsh(inertial.inertia)
    assert 0 < high - middle < low


@pytest.mark.parametrize("alternative", [0, 1])
def test_the_overlay_is_drawn_where_the_camera_says_in_the_users_picture(assembly, alternative):
    camera = (assembly.result, *assembly.result.alternatives)[alternative].camera
    overlay = Image.open(io.BytesIO(assembly.export("overlay.png", alternative)))
    assert camera.yaw == (0.5, -0.7)[alternative]
    assert (camera.width, camera.height, overlay.size) == (2400, 1800, (2048, 1536))
    corners = np.concatenate(list(posed(assembly, alternative).values())).reshape(-1, 3)
    projected = np.column_stack([corners, np.ones(len(corners))]) @ np.transpose(camera.projection)
    pixels = projected[:, :2] / projected[:, 3:] * 2048 / 2400
    drawn = np.argwhere(np.asarray(overlay).min(2) < 255)[:, ::-1]
    np.testing.assert_allclose([drawn.min(0), drawn.max(0)], [pixels.min(0), pixels.max(0)], atol=3)


@pytest.mark.parametrize("name", MEDIA_TYPES)
def test_every_export_can_be_made_later_from_the_uploads_and_the_json(assembly, name):
    result = AssemblyResult.model_validate(json.loads(assembly.result.model_dump_json()))
    options = Options.parse(OPTIONS.model_dump_json())
    assert restore(UPLOADS, IMAGE, options, result).export(name) == assembly.export(name)


def test_an_alternative_that_is_not_there_is_refused(assembly):
    with pytest.raises(InputError, match="has 0 to 1"):
        assembly.export("model.glb", 2)


def test_keeping_parts_pins_them_where_they_are(assembly):
    result, identity = assembly.result, np.eye(4).tolist()
    revised = OPTIONS.revised(result, keep=["knob", LEGS[0]], pinned={"knob": identity}, effort="fast")
    assert (revised.effort, revised.quantities) == ("fast", OPTIONS.quantities)
    assert revised.pinned == {"knob": tuple(map(tuple, identity)), LEGS[0]: result.parts[1].matrix}
    assert revised.revised(result).pinned == {}
    with pytest.raises(InputError, match="'spare' is not one of the placed parts"):
        OPTIONS.revised(result, keep=["spare"])


def test_pieces_are_written_at_their_poses_from_survey_coordinates(validate):
    far = TOP.vertices + 4e9
    motion = rigid(np.eye(3)[[1, 2, 0]], np.full(3, -4e9))
    data = posed_glb(["a.stl", "b.ply"], [Mesh(far, TOP.faces), Mesh(far, NO_FACES)], [motion, motion], 0.001)
    validate(data)
    found = triangles_of(trimesh.load_scene(io.BytesIO(data), "glb"), "a.stl")
    np.testing.assert_allclose(found, TOP.triangles[..., [1, 2, 0]] / 1000, atol=1e-6)
    validate(posed_glb([], [], []))
