"""Bad input gets an error that names the file and the cause; input past a limit gets it before the memory is spent."""

import contextlib
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imagine_models.errors import InputError
from imagine_models.io.parts import read_parts
from imagine_models.io.picture import read_picture
from imagine_models.io.upload import Upload
from imagine_models.options import Options
from imagine_models.pipeline import preview

from . import forms
from .test_pictures import FORMS as PICTURES
from .test_pictures import claiming

CUBE = forms.box(100, 200, 300)
STL, GLB = forms.stl(CUBE), forms.glb({"cube": CUBE})
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def with_node_cycle(tree):
    tree["nodes"][-1]["children"] = [len(tree["nodes"]) - 1]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.stl", b"", "empty"),
        ("a.stl", STL[:-30], "do not hold the 12 triangles"),
        ("a.stl", forms.stl(CUBE, b"solid a\n")[:-30], "do not hold the 12 triangles"),
        ("a.stl", forms.ascii_stl(CUBE)[:-200], "cut short"),
        ("a.stl", forms.ascii_stl(CUBE).replace(b".", b","), "decimals with a point"),
        ("a.stl", b"<html>" + b"Please sign in. " * 9, "neither binary STL nor text that starts with `solid`"),
        ("a.stl", forms.stl(forms.like(CUBE.vertices * 0, CUBE.faces)), "no size"),
        ("a.stl", forms.stl(forms.like(CUBE.vertices * [1, 0, 0], CUBE.faces)), "no surface"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3", "not a number"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nf 1 2 3", "names a vertex that is not among its 2"),
        ("a.obj", b"v 0 0 0\nv 1 0", "'1 0' should be 3 numbers"),
        ("a.obj", b"version https://git-lfs.github.com/spec/v1\n", "no triangles"),
        ("a.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 1\nsurf 0 1 0 1 1 2 3 4", "only lines or NURBS"),
        ("a.ply", CUBE.export(file_type="ply")[:-9], "cut short"),
        ("a.off", forms.off(CUBE)[:-20], "cut short"),
        ("a.glb", GLB[:-9], "cut short"),
        ("a.glb", forms.edited(GLB, with_node_cycle), "objects"),
        ("a.gltf", b"{,}", "JSON"),
        ("a.3mf", forms.zipped({"a.txt": b""}), "no 3D model"),
        ("a.step", forms.step({"cube": CUBE})[:-99], "cut short"),
        ("a.step", forms.step({}), "no solid"),
        ("a.step", forms.step({"cube": CUBE}).replace(b"CARTESIAN_POINT", b"CARTESIAN", 1), "damaged"),
        ("a.xyz", b'"1,200.5",2,3\n4,5,6', "'1,200.5'"),
        ("a.xyz", b"N/A;2;3\n4;5;6", "'N/A'"),
        ("a.xyz", b"1 2 3\n4 5 7\n", "too few points"),
        ("a.npy", forms.npy(np.array([[{}] * 3] * 3)), "holds object"),
        ("a.zip", STL, "ZIP"),
        ("a.zip", forms.zipped({"b.stl": b"junk"}), "'b.stl' in"),
        ("a.zip", forms.zipped({"b.stl": STL}, zipfile.ZIP_BZIP2), "another method"),
        ("a.zip", forms.zipped({"b.fbx": b"junk"}), "'b.fbx' in .* Send STL"),
        ("a.fbx", b"Kaydara", "Send STL"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(name, data, words):
    with pytest.raises(InputError, match=words) as refusal:
        read_parts([Upload(name, data)], Options()).surfaces()
    assert repr(name) in refusal.value.detail


@st.composite
def damaged(draw, data):
    """The bytes with a few stretches cut out, repeated or overwritten."""
    patches = st.binary(max_size=4) | st.sampled_from(
        [b"-1", b"0", b"9" * 12, b"1e999", b"nan", b"\n", b"\xff" * 4, b"[]"]
    )
    for _ in range(draw(st.integers(1, 3))):
        start, patch = draw(st.integers(0, len(data))), draw(patches)
        data = data[:start] + patch + data[max(start + draw(st.sampled_from([len(patch), 0, 1, -9, 99])), 0) :]
    return data


def survives(uploads, options=None):
    """The only way to fail is a clear refusal, and what is read can be written."""
    try:
        surfaces = read_parts(uploads, options or Options()).surfaces()
    except InputError as refusal:
        assert refusal.detail.encode()
        return None
    assert all(np.isfinite(surface.vertices[surface.faces]).all() for surface in surfaces)
    return preview(uploads, options)


WRITERS = forms.EXACT | forms.CLOSE
WRITERS["XYZ"] = forms.each("xyz", lambda mesh: forms.rows("", forms.cloud(mesh, 30)).encode())
WRITERS["NPY"] = forms.each("npy", lambda mesh: forms.npy(forms.cloud(mesh, 30)))
WRITERS["3MF"] = forms.each("3mf", lambda mesh: forms.threemf({"body": mesh}, method=zipfile.ZIP_STORED))


@pytest.mark.parametrize("form", WRITERS)
def test_a_damaged_model_is_read_or_refused(form, validate):
    uploads = WRITERS[form]({"a": CUBE})

    @settings(SEEDED, max_examples=8 if "STEP" in form else 60)
    @given(st.integers(0, len(uploads) - 1).flatmap(lambda i: st.tuples(st.just(i), damaged(uploads[i].data))))
    def check(change):
        index, data = change
        if glb := survives([*uploads[:index], Upload(uploads[index].name, data), *uploads[index + 1 :]]):
            validate(glb, allowed={"IMAGE_FEATURES_UNSUPPORTED"})

    check()


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


JSON = st.sampled_from([None, -1, 0, 1, 2, 5, 10**12, 0.5, 1e308, "", "\ud800", [], {}, [0], [[0]], {"index": 0}])


@settings(SEEDED, max_examples=300)
@given(place=st.integers(0, 10**6), value=JSON)
def test_a_gltf_with_any_value_anywhere_is_read_or_refused(validate, place, value):
    tree = json.loads(forms.gltf_from_glb(preview(forms.textured_objs({"a": CUBE}))))
    holders = list(places(tree))
    holder, key = holders[place % len(holders)]
    holder[key] = value
    if glb := survives([Upload("a.gltf", json.dumps(tree).encode())]):
        validate(glb)


@SEEDED
@given(st.lists(st.text(st.characters(), max_size=8), min_size=2, max_size=4), st.text(max_size=4))
def test_any_names_give_distinct_parts(names, key):
    uploads = [Upload(f"{name}_.stl", STL) for name in names]
    assert len({node["name"] for node in forms.tree_of(survives(uploads))["nodes"]}) == len(names)
    survives(uploads, Options(quantities={key: 2}))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["JPEG, orientation 6", "PNG", "WEBP", "AVIF", "TIFF", "GIF", "HEIC, sideways", "PDF"])
def test_a_damaged_picture_is_read_or_refused(form):
    @settings(SEEDED, max_examples=10 if form == "PDF" else 40)
    @given(damaged(PICTURES.get(form) or forms.saved(np.zeros((40, 40), np.uint8), "PDF")))
    def check(data):
        with contextlib.suppress(InputError):
            pixels = read_picture(Upload("a", data), side=64)[0].pixels
            assert (pixels.dtype, pixels.shape[2], max(pixels.shape) <= 64) == (np.uint8, 3, True)

    check()


def stating(size):
    """A ZIP whose one member says that it unpacks to `size` bytes."""
    archive = forms.zipped({"3D/3dmodel.model": b"x"})
    at = archive.index(b"PK\1\2") + 24
    return archive[:at] + size.to_bytes(4, "little") + archive[at + 4 :]


def with_endless_points(tree):
    for accessor in tree["accessors"]:
        del accessor["bufferView"]
        accessor["count"] = 3 * 10**9


def with_doubling_nodes(tree):
    tree["nodes"] = [{"children": [i + 1, i + 1]} for i in range(60)] + [{"mesh": 0}]


def with_many_instances(tree):
    tree["nodes"] = [{"mesh": 0, "translation": [i, 0, 0]} for i in range(5000)]
    tree["scenes"] = [{"nodes": list(range(5000))}]


ONE_POLYGON = forms.ply([], [[]], "binary_little_endian")[:-1].replace(b"uchar int", b"uint uchar")


def over_limits():
    nest = '<object id="{}"><components><component objectid="{}"/><component objectid="{}"/></components></object>'
    doubling = (
        "".join(nest.format(i, i + 1, i + 1) for i in range(30)) + f'<object id="30">{forms.mesh_xml(CUBE)}</object>'
    )
    many = forms.like(CUBE.vertices, np.tile(CUBE.faces, (1000, 1)))
    files = {
        ("a.zip", "archive_too_large"): stating(2**31),
        ("a.3mf", "archive_too_large"): stating(2**31),
        ("a.zip", "too_many_files"): forms.zipped(dict.fromkeys((f"{i}.txt" for i in range(10_001)), b"")),
        ("a.zip", "too_many_parts"): forms.zipped({f"{i}.stl": STL for i in range(129)}),
        ("a.obj", "too_many_parts"): forms.obj({f"p{i}": CUBE for i in range(129)}),
        ("a.ply", "too_many_triangles"): forms.ply(CUBE.vertices, CUBE.faces).replace(b"face 12", b"face 4000000000"),
        ("b.ply", "too_many_triangles"): ONE_POLYGON + (2 * 10**7).to_bytes(4, "little") + bytes(2 * 10**7),
        ("a.obj", "too_many_triangles"): b"f 1\n" * 10_000_001,
        ("a.stl", "too_many_objects"): b"solid\nendsolid\n" * 10**6,
        ("a.gltf", "too_many_objects"): b"[" + b"[]," * 11_000_000,
        ("a.off", "too_many_points"): b"OFF\n4000000000 1 0\n",
        ("a.glb", "too_many_triangles"): forms.edited(GLB, with_endless_points),
        ("b.glb", "too_many_triangles"): forms.edited(forms.glb({"a": many}), with_many_instances),
        ("a.glb", "too_many_objects"): forms.edited(GLB, with_doubling_nodes),
        ("a.3mf", "too_many_objects"): forms.zipped(
            {"3D/3dmodel.model": forms.model_xml(doubling, '<item objectid="0"/>')}
        ),
        ("a.npy", "too_many_points"): forms.npy(np.zeros((4, 3))).replace(
            b"(4, 3), }" + b" " * 9, b"(4000000000, 3), }"
        ),
    }
    return [("parts", name, data, code) for (name, code), data in files.items()] + [
        ("pieces", "a.zip", forms.zipped({f"{i}.stl": STL for i in range(2001)}), "too_many_pieces"),
        ("picture", "a.png", claiming(11_000, 11_000), "image_too_large"),
        ("parts", "a.stl", 513 * 2**20, "request_too_large"),
        ("parts", "a.stl", 84 + 50 * 10_000_001, "too_many_triangles"),
    ]


UNDER_CAPS = """
import pickle, resource, sys, time
from imagine_models.errors import InputError
from imagine_models.io import parts, picture, pieces
from imagine_models.io.upload import Upload
from imagine_models.options import Options

readers = {
    "parts": lambda upload: parts.read_parts([upload], Options()),
    "pieces": lambda upload: list(pieces.read_pieces([upload])),
    "picture": picture.read_picture,
}
warm_up, cases = pickle.load(sys.stdin.buffer)
readers["parts"](Upload("a.obj", warm_up))
for kind, name, data, _ in cases:
    if isinstance(data, int):
        data = (bytes(80) + ((data - 84) // 50).to_bytes(4, "little")).ljust(data, bytes(1))
    used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 300 * 2**20, -1))
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 5, -1))
    try:
        readers[kind](Upload(name, data))
    except InputError as refusal:
        print(refusal.code)
    resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
    del data
"""


def test_each_limit_refuses_within_300_mb_and_5_cpu_seconds():
    cases = over_limits()
    given = pickle.dumps((forms.obj({"a": CUBE}), cases))
    done = subprocess.run([sys.executable, "-c", UNDER_CAPS], input=given, stdout=subprocess.PIPE, check=True)
    assert done.stdout.decode().split() == [code for *_, code in cases]


def test_the_limits_themselves_are_allowed():
    assert len(read_parts([Upload("a.stl", STL)], Options(quantities={"a": 128})).parts) == 128
    with pytest.raises(InputError, match="129 parts; the limit is 128"):
        read_parts([Upload("a.stl", STL), Upload("b.stl", STL)], Options(quantities={"a": 128}))
