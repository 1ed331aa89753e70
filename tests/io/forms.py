"""The same parts, written as different tools write them. Lengths are in millimetres unless a form says otherwise."""

import io
import json
import struct
import zipfile

import numpy as np
import trimesh
from PIL import Image
from trimesh.exchange.gltf import export_glb, export_gltf

from imagine_models.export.gltf import gltf_from_glb, pack_glb
from imagine_models.io.upload import Upload


def box(*extents, at=(0, 0, 0)):
    return trimesh.creation.box(extents).apply_translation(at)


def like(vertices, faces):
    return trimesh.Trimesh(vertices, faces, process=False)


def scaled(parts, factor):
    return {name: like(mesh.vertices * factor, mesh.faces) for name, mesh in parts.items()}


def rows(prefix, table):
    return "".join(f"{prefix}{' '.join(map(repr, row))}\n" for row in np.asarray(table).tolist())


def stl(mesh, header=b""):
    return header.ljust(80) + mesh.export(file_type="stl")[80:]


def ascii_stl(mesh, name="part"):
    facets = (
        f" facet normal 0 0 0\n  outer loop\n{rows('   vertex ', one)}  endloop\n endfacet\n" for one in mesh.triangles
    )
    return f"solid {name}\n{''.join(facets)}endsolid {name}\n".encode()


def obj(parts, keyword="o", backwards=False):
    text, count = "# exported\n", 0
    for name, mesh in parts.items():
        faces = mesh.faces - len(mesh.vertices) if backwards else mesh.faces + count + 1
        text += f"{keyword} {name}\n{rows('v ', mesh.vertices)}{rows('f ', faces)}"
        count += len(mesh.vertices)
    return text.encode()


def ply(vertices, polygons=(), form="ascii", extra=()):
    """`extra` names the columns after x, y and z."""
    header = f"ply\nformat {form} 1.0\ncomment a part\nelement vertex {len(vertices)}\n"
    header += "".join(f"property double {name}\n" for name in ("x", "y", "z", *extra))
    header += f"element face {len(polygons)}\nproperty list uchar int vertex_indices\nend_header\n"
    if form == "ascii":
        return (header + rows("", vertices) + "".join(rows(f"{len(one)} ", [one]) for one in polygons)).encode()
    order = ">" if "big" in form else "<"
    faces = b"".join(struct.pack(f"{order}B{len(one)}i", len(one), *one) for one in polygons)
    return header.encode() + np.asarray(vertices, f"{order}f8").tobytes() + faces


def off(mesh):
    return f"OFF\n{len(mesh.vertices)} {len(mesh.faces)} 0\n{rows('', mesh.vertices)}{rows('3 ', mesh.faces)}".encode()


def scene(parts):
    whole = trimesh.Scene()
    for name, mesh in parts.items():
        whole.add_geometry(mesh, node_name=name, geom_name=name)
    return whole


def glb(parts, **options):
    return export_glb(scene(parts), **options)


def tree_of(data):
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


def edited(data, edit):
    """A GLB whose JSON has been through `edit`."""
    tree = tree_of(data)
    edit(tree)
    return pack_glb(tree, data[28 + int.from_bytes(data[12:16], "little") :])


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return packed.getvalue()


def mesh_xml(mesh):
    vertices = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in mesh.vertices)
    triangles = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in mesh.faces)
    return f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"


def model_xml(resources, build="", unit="millimeter", doctype=""):
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>{doctype}<model unit="{unit}" '
        'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02" '
        'xmlns:p="http://schemas.microsoft.com/3dmanufacturing/production/2015/06">'
        f"<resources>{resources}</resources><build>{build}</build></model>"
    )


def threemf(parts, unit="millimeter", method=zipfile.ZIP_DEFLATED):
    objects = "".join(
        f'<object id="{i}" name="{name}">{mesh_xml(parts[name])}</object>' for i, name in enumerate(parts, 1)
    )
    build = "".join(f'<item objectid="{i + 1}"/>' for i in range(len(parts)))
    return zipped({"3D/3dmodel.model": model_xml(objects, build, unit)}, method)


def step(parts, inches=False, more=lambda add, definition: None):
    """A product of flat faces for each part. `more` may add entities about a product's definition."""
    entities = []

    def add(entity):
        entities.append(f"#{len(entities) + 1}={entity};\n")
        return f"#{len(entities)}"

    def triple(kind, values):
        return add(f"{kind}('',({','.join(f'{value:.12E}' for value in values)}))")

    unit = add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))")
    if inches:
        inch = add(f"LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),{unit})")
        exponents = add("DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.)")
        unit = add(f"(CONVERSION_BASED_UNIT('INCH',{inch})LENGTH_UNIT()NAMED_UNIT({exponents}))")
    angle = add("(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))")
    space = add(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT(({unit},{angle}))REPRESENTATION_CONTEXT('',''))"
    )
    application = add("APPLICATION_CONTEXT('automotive design')")
    for name, mesh in parts.items():
        points, faces = [triple("CARTESIAN_POINT", vertex) for vertex in mesh.vertices], []
        for face, normal in zip(mesh.faces, mesh.face_normals, strict=True):
            loop = add(f"POLY_LOOP('',({','.join(points[corner] for corner in face)}))")
            frame = add(f"AXIS2_PLACEMENT_3D('',{points[face[0]]},{triple('DIRECTION', normal)},$)")
            bound, plane = add(f"FACE_OUTER_BOUND('',{loop},.T.)"), add(f"PLANE('',{frame})")
            faces.append(add(f"FACE_SURFACE('',({bound}),{plane},.T.)"))
        shell = add(f"CLOSED_SHELL('',({','.join(faces)}))")
        solid = add(f"FACETED_BREP('',{shell})")
        shape = add(f"FACETED_BREP_SHAPE_REPRESENTATION('',({solid}),{space})")
        context = add(f"PRODUCT_CONTEXT('',{application},'mechanical')")
        product = add(f"PRODUCT('{name}','{name}','',({context}))")
        version = add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
        stage = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{application},'design')")
        definition = add(f"PRODUCT_DEFINITION('design','',{version},{stage})")
        described = add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
        add(f"SHAPE_DEFINITION_REPRESENTATION({described},{shape})")
        more(add, definition)
    header = "FILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','','');\nFILE_SCHEMA(('AUTOMOTIVE_DESIGN'));"
    return f"ISO-10303-21;\nHEADER;\n{header}\nENDSEC;\nDATA;\n{''.join(entities)}ENDSEC;\nEND-ISO-10303-21;\n".encode()


def cloud(mesh, count=4000):
    points, faces = trimesh.sample.sample_surface(mesh, count, seed=0)
    return np.column_stack([points, mesh.face_normals[faces]])


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def saved(image, form, **options):
    stream = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(stream, form, **options)
    return stream.getvalue()


def each(ending, write):
    return lambda parts: [Upload(f"{name}.{ending}", write(mesh)) for name, mesh in parts.items()]


def one(name, write):
    return lambda parts: [Upload(name, write(parts))]


def in_metres(mesh, **options):
    return glb(scaled({"node": mesh}, 0.001), **options)


def textured_objs(parts):
    uploads = [Upload("Oak Grain.PNG", saved(np.full((4, 4, 3), 150, np.uint8), "PNG"))]
    uploads.append(Upload("wood.mtl", b"newmtl oak\nmap_Kd C:\\Users\\me\\oak grain.png\nnewmtl paint\nKd 1 0 0\n"))
    for name, mesh in parts.items():
        faces = [f"f {' '.join(f'{corner + 1}/{i + 1}' for i, corner in enumerate(face))}\n" for face in mesh.faces]
        faces.insert(len(faces) // 2, "usemtl paint\n")
        text = f"mtllib wood.mtl\n{rows('v ', mesh.vertices)}vt 0 0\nvt 1 0\nvt 0 1\nusemtl oak\n{''.join(faces)}"
        uploads.append(Upload(f"{name}.obj", text.encode()))
    return uploads


def download(parts):
    files = {"kit/": b"", "kit/README.txt": b"Enjoy!", "kit/LICENSE": b"CC0", "kit/.DS_Store": b"\0\0\0\1Bud1"}
    for name, mesh in parts.items():
        files |= {f"kit/files/{name}.STL": stl(mesh), f"__MACOSX/kit/files/._{name}.STL": b"\0\5\26\7"}
    return zipped(files)


def mixed_units(parts):
    writers = [
        ("3mf", lambda mesh: threemf({"body": mesh})),
        ("3mf", lambda mesh: threemf(scaled({"body": mesh}, 1 / 25.4), "inch")),
        ("glb", in_metres),
        ("stl", stl),
    ]
    return [each(*writers[i % 4])({name: parts[name]})[0] for i, name in enumerate(parts)]


def doubled(mesh):
    return like(mesh.vertices, np.vstack([mesh.faces, mesh.faces[:, ::-1]]))


# Forms that hold the very same triangles.
EXACT = {
    "binary STL": each("stl", stl),
    "binary STL that starts with 'solid'": each("STL", lambda mesh: stl(mesh, b"solid exported\n")),
    "ASCII STL": each("Stl", ascii_stl),
    "OBJ": each("obj", lambda mesh: obj({"mesh": mesh})),
    "OBJ with MTL and a texture": textured_objs,
    "ASCII PLY": each("ply", lambda mesh: ply(mesh.vertices, mesh.faces)),
    "binary PLY": each("ply", lambda mesh: mesh.export(file_type="ply")),
    "big-endian PLY": each("ply", lambda mesh: ply(mesh.vertices, mesh.faces, "binary_big_endian")),
    "OFF": each("off", off),
    "GLB": each("glb", in_metres),
    "glTF with its data inside": each("gltf", lambda mesh: gltf_from_glb(in_metres(mesh))),
    "3MF": each("3mf", lambda mesh: threemf({"body": mesh})),
    "ZIP with folders, __MACOSX and a readme": one("kit.ZIP", download),
    "ZIP of ZIPs": one("all.zip", lambda parts: zipped({"kit.zip": download(parts)})),
    "one OBJ of objects": one("kit.obj", obj),
    "one OBJ of groups, counting back": one("kit.obj", lambda parts: obj(parts, "g", backwards=True)),
    "one ASCII STL of solids": one("kit.stl", lambda parts: b"".join(ascii_stl(parts[name], name) for name in parts)),
    "one GLB scene": one("kit.glb", lambda parts: glb(scaled(parts, 0.001))),
    "one glTF with its buffers": lambda parts: [
        Upload(*file) for file in export_gltf(scene(scaled(parts, 0.001))).items()
    ],
    "one 3MF print bed": one("bed.3mf", threemf),
    "different units": mixed_units,
    "inside out": each("stl", lambda mesh: stl(like(mesh.vertices, mesh.faces[:, ::-1]))),
    "doubled": each("stl", lambda mesh: stl(doubled(mesh))),
}

# Forms that hold the same surfaces, meshed again or rounded, and that name the parts or cannot.
CLOSE = {
    "Draco GLB": each("glb", lambda mesh: in_metres(mesh, extension_draco=True)),
    "STEP": each("step", lambda mesh: step({"body": mesh})),
    "one STEP in inches": one("kit.STP", lambda parts: step(scaled(parts, 1 / 25.4), inches=True)),
    "one STL print bed": one("bed.stl", lambda parts: stl(trimesh.util.concatenate(list(parts.values())))),
    "open": each("stl", lambda mesh: stl(like(mesh.vertices, np.delete(mesh.faces, mesh.area_faces.argmin(), 0)))),
}

CLOUDS = {
    "PLY points": each("ply", lambda mesh: ply(cloud(mesh), form="binary_little_endian", extra=("nx", "ny", "nz"))),
    "XYZ": each("xyz", lambda mesh: rows("", cloud(mesh)[:, :3]).encode()),
    "NPY": each("npy", lambda mesh: npy(cloud(mesh))),
}

# As other editors and systems save text.
SAVED_AS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "indented, with blank lines": lambda text: text.replace("\n", "  \n\n  ").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}
