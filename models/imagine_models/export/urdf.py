"""The assembly for simulators: a URDF of fixed joints, with its meshes, in a ZIP."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from imagine_models.export.palette import colour
from imagine_models.export.placed import Placed
from imagine_models.geometry.mesh import Array, Mesh
from imagine_models.io.names import UniqueNames
from imagine_models.io.shapes import Shape
from imagine_models.metrics.surface import Surface

ROOT = "base_link"
ROBOT_FROM_ASSEMBLY = np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]])  # robots face +X with +Z up
DENSITY = 600  # kg/m³, of softwood and chipboard; simulators refuse a link with no mass
SHEET = 0.002  # m: the thickness given to a mesh that encloses nothing


def urdf_zip(placed: Sequence[Placed], metres_per_unit: float) -> bytes:
    robot, unique = Element("robot", name="assembly"), UniqueNames("_")
    SubElement(robot, "link", name=unique(ROOT))
    files: dict[str, bytes] = {}
    bodies: dict[Shape, list[Element]] = {}
    for one in placed:
        if one.part.shape not in bodies:
            path, surface = f"meshes/part_{len(bodies) + 1:03}.stl", one.part.shape.surface
            mesh = trimesh.Trimesh(surface.vertices * metres_per_unit, surface.faces, process=False)
            files[path] = trimesh.exchange.stl.export_stl(mesh)
            bodies[one.part.shape] = [_inertial(mesh), *_geometry(path, _colour(one.part.shape, len(bodies)))]
        name = unique(re.sub(r"\W", "_", one.part.name))  # frames in ROS take no spaces or punctuation
        SubElement(robot, "link", name=name).extend(bodies[one.part.shape])
        joint = SubElement(robot, "joint", name=f"{name}_joint", type="fixed")
        SubElement(joint, "parent", link=ROOT)
        SubElement(joint, "child", link=name)
        position = ROBOT_FROM_ASSEMBLY @ one.pose[:3, 3] * metres_per_unit
        angles = Rotation.from_matrix(ROBOT_FROM_ASSEMBLY @ one.pose[:3, :3]).as_euler("xyz", suppress_warnings=True)
        SubElement(joint, "origin", xyz=_words(position), rpy=_words(angles))
    indent(robot)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for path, data in {"assembly.urdf": tostring(robot, "utf-8", xml_declaration=True), **files}.items():
            member = zipfile.ZipInfo(path)  # with no date, so that the same assembly gives the same bytes
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()


def _words(values: Iterable[float]) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def _colour(shape: Shape, index: int) -> Array:
    surface = (shape.patches[0].material or {}).get("pbrMetallicRoughness", {})
    plain = "baseColorFactor" in surface and "baseColorTexture" not in surface
    return np.array(surface["baseColorFactor"] if plain else [*colour(index), 1])


def _geometry(path: str, rgba: Array) -> list[Element]:
    visual, collision = Element("visual"), Element("collision")
    for element in (visual, collision):
        SubElement(SubElement(element, "geometry"), "mesh", filename=path)
    SubElement(SubElement(visual, "material", name=re.sub(r"\W", "_", path)), "color", rgba=_words(rgba))
    return [visual, collision]


def _inertial(mesh: trimesh.Trimesh) -> Element:
    if mesh.is_volume and mesh.volume > mesh.area * SHEET / 100:
        mass, centre, inertia = DENSITY * mesh.volume, mesh.center_mass, DENSITY * mesh.moment_inertia
    else:
        sheet = Surface(Mesh(np.array(mesh.vertices), np.array(mesh.faces)))
        mass, centre = DENSITY * SHEET * sheet.area, sheet.centre
        moments = sheet.axes * (sheet.spread**2 + SHEET**2 / 12) @ sheet.axes.T
        inertia = mass * (np.trace(moments) * np.eye(3) - moments)
    inertial = Element("inertial")
    SubElement(inertial, "origin", xyz=_words(centre), rpy="0 0 0")
    SubElement(inertial, "mass", value=_words([mass]))
    entries = {f"i{'xyz'[i]}{'xyz'[j]}": _words([inertia[i, j]]) for i in range(3) for j in range(i, 3)}
    SubElement(inertial, "inertia", entries)
    return inertial
