"""What particular tools write, and what a reference inside a file may reach."""

import json
import unicodedata

import numpy as np
import pytest
import trimesh

from imagine_models.errors import InputError
from imagine_models.geometry.welding import distinct_rows
from imagine_models.io.objects import part_uploads
from imagine_models.io.parts import read_parts
from imagine_models.io.paths import uploads_from
from imagine_models.io.pieces import read_pieces
from imagine_models.io.upload import Upload
from imagine_models.options import Options

from . import forms

CUBE = forms.box(1, 1, 1)
PNG = forms.saved(np.zeros((2, 2, 3), np.uint8), "PNG")
# A U, whose fan from the first corner would cover the gap, and a triangle.
OUTLINE = [(0, 0, 0), (3, 0, 0), (3, 3, 0), (2, 3, 0), (2, 1, 0), (1, 1, 0), (1, 3, 0), (0, 3, 0), (0, -2, 0)]
POLYGONS = [list(range(8)), [0, 8, 1]]


def piece(name, data, *others):
    (found,) = read_pieces([Upload(name, data), *others])
    return found


def kit(files, **options):
    return read_parts([Upload(*file) for file in files.items()], Options(**options))


def colours(part):
    return [patch.material["pbrMetallicRoughness"]["baseColorFactor"] for patch in part.shape.patches]


def textured(library):
    return f"mtllib {library}\nusemtl m\n".encode() + forms.obj({"cube": CUBE})


def test_distinct_rows_agrees_with_a_dictionary():
    rows = np.random.default_rng(0).integers(-3, 3, (500, 3))
    seen = list(dict.fromkeys(map(tuple, rows)))
    firsts, kinds = distinct_rows(rows)
    assert list(map(tuple, rows[firsts])) == seen
    assert kinds.tolist() == [seen.index(tuple(row)) for row in rows]


@pytest.mark.parametrize("axes", [(0, 1, 2), (1, 0, 2), (2, 0, 1), (0, 2, 1)])
@pytest.mark.parametrize("ending", ["obj", "ply", "off"])
def test_concave_polygons_keep_their_outline_and_their_side(ending, axes):
    points = np.array(OUTLINE)[:, axes]
    data = {
        "obj": (forms.rows("v ", points) + "f 1 2 3 4 5 6 7 8\nf 1 9 2\n").encode(),
        "ply": forms.ply(points, POLYGONS, "binary_little_endian"),
        "off": (f"OFF9 2 0\n{forms.rows('', points)}8 0 1 2 3 4 5 6 7 255 0 0\n3 0 8 1\n").encode(),
    }[ending]
    mesh = piece(f"u.{ending}", data).mesh
    found = forms.like(mesh.vertices, mesh.faces)
    assert found.area == pytest.approx(7 + 3)
    np.testing.assert_allclose(found.face_normals @ np.cross(points[1], points[7]) / 9, 1)


def test_obj_faces_may_mix_their_styles():
    text = "v 0 0 0\nv 1 0 0 # end\nv 0 1 0\nv 0 0 1\nvn 0 0 1\nvt 0 0\n"
    text += "f 1//1 2//1 3//1\nf 1/1 2/1 \\\n4/1\nl 1 2\nf -3 -2 -1"
    mesh = piece("a.obj", text.encode()).mesh
    np.testing.assert_array_equal(mesh.vertices[mesh.faces], np.eye(4)[:, 1:][[[0, 1, 2], [0, 1, 3], [1, 2, 3]]])


def test_a_scan_keeps_the_texture_of_its_ply():
    text = (
        "ply\nformat ascii 1.0\ncomment TextureFile scan.png\nelement vertex 4\nproperty float x\nproperty float y\n"
        "property float z\nelement face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n"
        "end_header\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2 6 0 0 1 0 1 1\n3 0 2 3 6 .5 .25 1 1 0 1\n"
    )
    (patch,) = kit({"scan.ply": text.encode(), "scan.png": PNG}).parts[0].shape.patches
    assert patch.material["pbrMetallicRoughness"]["baseColorTexture"]["index"].data == PNG
    assert patch.attributes["TEXCOORD_0"][patch.mesh.faces[:, 0]].tolist() == [[0, 1], [0.5, 0.75]]


@pytest.mark.parametrize(
    "text",
    [
        "1.5 2 -3\n4 5.25 6\n",
        "2\n1.5\t2\t-3\n4\t5.25\t6\nnan\tnan\tnan\n",
        "Scan of 3 May\n\nx,y,z\n1.5,2,-3\n4,5.25,6\n",
        "//X Y Z Intensity\n1.5, 2, -3, 17\n4, 5.25, 6, 18\n",
        "X;Y;Z\n1,5;2;-3\n4;5,25;6\n",
        "x,y,z,note\n1.5,2,\u22123,first one\n,,,\n4,5.25,6,\n",
        "1,5 2 -3\n4 5,25 6\n",
        '"id","z (mm)","y (mm)","x (mm)"\n"1","-3","2","1.5"\n"2","6","5.25","4"\n',
    ],
)
def test_xyz_is_read_as_scanners_and_spreadsheets_write_it(text):
    assert piece("a.xyz", text.encode()).mesh.vertices.tolist() == [[1.5, 2, -3], [4, 5.25, 6]]


@pytest.mark.parametrize("form", ["PLY points", "NPY"])
def test_pieces_bring_their_normals(form):
    (found,) = read_pieces(forms.CLOUDS[form]({"shard": CUBE}))
    np.testing.assert_allclose(np.hstack([found.mesh.vertices, found.normals]), forms.cloud(CUBE))


def test_colours_are_not_taken_for_normals():
    table = np.hstack([forms.cloud(CUBE, 20)[:, :3], np.full((20, 3), 200)])
    assert piece("a.xyz", forms.rows("", table).encode()).normals is None


def test_pieces_are_named_by_their_files_and_state_their_unit():
    uploads = [Upload("a.stl", forms.stl(CUBE))] * 2 + [
        Upload("b.zip", forms.zipped({"c/d.3mf": forms.threemf({"d": CUBE})}))
    ]
    found = [(piece.name, piece.metres_per_unit) for piece in read_pieces(uploads)]
    assert found == [("a.stl", None), ("a.stl#2", None), ("c/d.3mf", 0.001)]


def test_gltf_nodes_may_nest_scale_mirror_and_instance():
    def nest(tree):
        tree["nodes"] = [
            {"name": "kit", "translation": [10, 0, 0], "children": [1, 2, 4]},
            {"name": "leg", "mesh": 0, "rotation": [0, 0, 0.5**0.5, 0.5**0.5]},
            {"name": "top", "scale": [-2, 1, 1], "children": [3]},
            {"mesh": 0, "translation": [1, 0, 0]},
            {"name": "leg", "mesh": 0},
        ]
        tree["scenes"] = [{"nodes": [0]}]

    found = kit({"kit.glb": forms.edited(forms.glb({"a": forms.box(1, 2, 3)}), nest)}).parts
    assert [part.name for part in found] == ["leg", "top", "leg#2"]
    assert found[0].shape is found[2].shape
    meshes = [part.shape.mesh.moved(part.file_from_shape) for part in found]
    solids = [forms.like(mesh.vertices, mesh.faces) for mesh in meshes]
    np.testing.assert_allclose([solid.extents for solid in solids], [[2, 1, 3], [2, 2, 3], [1, 2, 3]], atol=1e-6)
    np.testing.assert_allclose([(solid.centroid[0], solid.volume) for solid in solids], [(10, 6), (8, 12), (10, 6)])


def test_a_slicer_project_gives_its_named_and_coloured_objects():
    paints = '<basematerials id="9"><base name="red" displaycolor="#FF0000"/></basematerials>'
    inner = forms.model_xml(f'{paints}<object id="1" pid="9" pindex="0">{forms.mesh_xml(CUBE)}</object>')
    link = '<component p:path="/3D/Objects/o.model" objectid="1" transform="1 0 0 0 1 0 0 0 1 {} 0 0"/>'
    objects = f'<object id="2"><components>{link.format(0)}{link.format(5)}</components></object>'
    build = '<item objectid="2"/><item objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 7"/>'
    settings = '<config><object id="2"><metadata key="name" value="foot.stl"/></object></config>'
    files = {
        "3D/3dmodel.model": forms.model_xml(objects, build),
        "3D/Objects/o.model": inner,
        "Metadata/model_settings.config": settings,
    }
    first, second = kit({"plate.3mf": forms.zipped(files)}).parts
    assert (first.name, second.name, colours(first)) == ("foot", "foot#2", [[1, 0, 0, 1]] * 2)
    np.testing.assert_allclose(second.file_from_shape[:3, 3], [0, 2.5, 7], atol=1e-9)


def test_each_model_finds_its_own_materials_among_namesakes():
    red, blue = (("m.mtl", f"newmtl m\nKd {rgb}".encode()) for rgb in ("1 0 0", "0 0 1"))
    model = ("m.obj", textured("m.mtl"))
    flat = [Upload(*file) for file in (model, red, model, blue)]
    folders = {
        f"{folder}/{name}": data for folder, library in (("a", red), ("b", blue)) for name, data in (library, model)
    }
    archives = [Upload("m.zip", forms.zipped(dict([model, library]))) for library in (red, blue)]
    for uploads in (flat, [Upload("m.zip", forms.zipped(folders))], archives):
        assert list(map(colours, read_parts(uploads, Options()).parts)) == [[[1, 0, 0, 1]], [[0, 0, 1, 1]]]


def test_names_in_a_zip_from_macos_keep_their_script():
    name = unicodedata.normalize("NFD", "脚 é.stl").encode()
    archive = forms.zipped({"x" * len(name): forms.stl(CUBE)}).replace(b"x" * len(name), name)
    found = kit({"a.zip": archive}, quantities={"脚 É.STL": 2}).parts
    assert [part.file for part in found] == [name.decode()] * 2


@pytest.fixture
def outside(tmp_path, monkeypatch):
    """A working directory that holds files which no upload may reach."""
    (tmp_path / "private.mtl").write_text("newmtl m\nKd 1 0 0\n")
    (tmp_path / "private.png").write_bytes(PNG)
    (tmp_path / "private.step").write_bytes(forms.step({"private": forms.box(77, 77, 77)}))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_obj_and_mtl_reach_nothing_outside_the_upload(outside):
    for prefix in ("", f"{outside}/", f"../{outside.name}/"):
        files = {"a.obj": textured(f"{prefix}private.mtl"), "b.obj": textured("b.mtl")}
        found = kit(files | {"b.mtl": f"newmtl m\nmap_Kd {prefix}private.png".encode()})
        first, second = (part.shape.patches[0].material for part in found.parts)
        assert first is None
        assert "baseColorTexture" not in second["pbrMetallicRoughness"]
        assert [notice.code for notice in found.notices] == ["missing_file"] * 2


def test_a_gltf_uri_reaches_nothing_outside_the_upload(outside):
    files = trimesh.exchange.gltf.export_gltf(forms.scene({"cube": CUBE}), merge_buffers=True)
    tree = json.loads(files.pop("model.gltf"))
    (outside / "private.bin").write_bytes(*files.values())
    for uri in ("private.bin", str(outside / "private.bin"), (outside / "private.bin").as_uri()):
        tree["buffers"][0]["uri"] = uri
        with pytest.raises(InputError, match=r"a\.gltf.*private\.bin"):
            kit({"a.gltf": json.dumps(tree).encode()})


def test_an_xml_entity_is_refused(outside):
    doctype = f'<!DOCTYPE model [<!ENTITY e SYSTEM "{(outside / "private.mtl").as_uri()}">]>'
    with pytest.raises(InputError, match="DOCTYPE"):
        kit({"a.3mf": forms.zipped({"3D/3dmodel.model": forms.model_xml("&e;", doctype=doctype)})})


def test_a_step_file_reaches_nothing_outside_the_upload(outside):
    def refer(add, definition):
        kind = add("DOCUMENT_TYPE('')")
        document = add(f"DOCUMENT_FILE('{outside}/private.step','','',{kind},'',$)")
        add(f"DOCUMENT_REPRESENTATION_TYPE('digital',{document})")
        add(f"APPLIED_DOCUMENT_REFERENCE({document},'',({definition}))")

    found = kit({"a.step": forms.step({"cube": CUBE}, more=refer)})
    assert [np.ptp(part.shape.mesh.vertices) for part in found.parts] == pytest.approx([1])
    assert [notice.code for notice in found.notices] == ["missing_file"]


def test_a_path_in_a_zip_is_only_a_name(outside):
    before = set(outside.parent.rglob("*"))
    found = kit({"a.zip": forms.zipped({"../escape.stl": forms.stl(CUBE), f"{outside}/b.stl": forms.stl(CUBE)})})
    assert [part.name for part in found.parts] == ["escape", "b"]
    assert set(outside.parent.rglob("*")) == before


def test_a_model_on_disk_brings_what_it_names_from_its_own_folder(outside):
    folder = outside / "kit"
    (folder / "maps").mkdir(parents=True)
    (folder / "a.obj").write_bytes(textured("Fine Wood.mtl"))
    (folder / "fine wood.mtl").write_text("newmtl m\nmap_Kd -s 1 1 1 maps\\oak.png\nnorm ../private.png\n")
    for name in ("maps/oak.png", "unused.png"):
        (folder / name).write_bytes(PNG)
    for given in (folder, folder / "a.obj"):
        uploads = uploads_from([given])
        assert [upload.name for upload in uploads] == ["a.obj", "fine wood.mtl", "maps/oak.png"]
    material = read_parts(uploads, Options()).parts[0].shape.patches[0].material
    assert material["pbrMetallicRoughness"]["baseColorTexture"]["index"].data == PNG
    with pytest.raises(InputError, match=r"b\.stl: No such file"):
        uploads_from([folder / "b.stl"])


def test_models_from_several_folders_keep_their_own_buffers_of_one_name(tmp_path):
    for name, height in (("top", 1), ("leg", 2)):
        (tmp_path / name).mkdir()
        for file, data in trimesh.exchange.gltf.export_gltf(trimesh.Scene(forms.box(1, height, 1))).items():
            (tmp_path / name / file.replace("model", name)).write_bytes(data)
    for given in ([tmp_path / "top", tmp_path / "leg"], [tmp_path / "top/top.gltf", tmp_path / "leg/leg.gltf"]):
        uploads = part_uploads(given)
        parts = read_parts(uploads, Options()).parts
        assert {part.name: np.ptp(part.shape.mesh.vertices[:, 1]) for part in parts} == {"top": 1, "leg": 2}
    with pytest.raises(InputError, match=r"'top\.gltf' uses .* several different files"):
        read_parts([Upload(upload.name.split("/")[1], upload.data) for upload in uploads], Options())


def test_a_file_that_is_left_out_of_a_folder_is_named(tmp_path, caplog):
    for name in ("top.stl", "shelf.fbx", "README", "notes.txt", ".gitignore"):
        (tmp_path / name).write_bytes(forms.stl(CUBE))
    assert [upload.name for upload in uploads_from([tmp_path])] == ["top.stl"]
    assert caplog.messages == ["1 of the files are left out, being in no format that is read: shelf.fbx."]


def test_the_numbers_of_a_points_rows_are_no_coordinate():
    points = forms.cloud(CUBE, 20)[:, :3]
    numbered = forms.rows("", np.column_stack([np.arange(1, 21), points])).encode()
    np.testing.assert_allclose(piece("a.xyz", numbered).mesh.vertices, points, atol=1e-5)


def test_a_library_that_could_be_either_of_two_is_left_out_with_a_warning():
    files = [("a.obj", textured("m.mtl")), ("m.mtl", b"newmtl m\nKd 1 0 0"), ("m.mtl", b"newmtl m\nKd 0 0 1")]
    found = read_parts([Upload(*file) for file in files], Options())
    assert [notice.code for notice in found.notices] == ["ambiguous_file"]
    assert found.parts[0].shape.patches[0].material is None


def test_the_objects_of_a_lone_file_are_a_piece_each():
    pile = Upload("pile.glb", forms.glb({"rim": CUBE, "foot": CUBE}))
    assert {piece.name for piece in read_pieces([pile])} == {"rim", "foot"}
    assert [piece.name for piece in read_pieces([pile, Upload("a.stl", forms.stl(CUBE))])] == ["pile.glb", "a.stl"]


def test_a_streamed_stl_that_states_no_triangles_is_read_if_it_holds_whole_ones():
    stated = forms.stl(CUBE)
    streamed = stated[:80] + bytes(4) + stated[84:]
    found, expected = piece("a.stl", streamed).mesh, piece("a.stl", stated).mesh
    assert np.array_equal(found.vertices[found.faces], expected.vertices[expected.faces])
    for cut_short in (streamed[:-30], streamed[:84], streamed[:34]):
        with pytest.raises(InputError, match="cannot be read as STL"):
            piece("a.stl", cut_short)
