"""What counts as a part, what it is called, how many there are, and in which unit."""

import numpy as np
import pytest
from trimesh.creation import annulus
from trimesh.transformations import rotation_matrix
from trimesh.util import concatenate

from imagine_models.errors import InputError
from imagine_models.io.parts import read_parts
from imagine_models.io.upload import Upload
from imagine_models.options import Options

from . import forms
from .forms import box, stl

TOP, LEG = box(900, 30, 600), box(40, 700, 40)
TABLE = [("top.stl", stl(TOP)), ("leg.stl", stl(LEG))]
PAIR = concatenate([LEG, box(40, 700, 40, at=(100, 0, 0))])


def kit(files, **options):
    return read_parts([Upload(*file) for file in files], Options(**options))


def names(files, **options):
    return [part.name for part in kit(files, **options).parts]


def test_several_files_are_a_part_each_and_one_file_is_split():
    scene = ("kit.obj", forms.obj({"top": TOP, "legs": PAIR}))
    assert names([scene, ("pair.stl", stl(PAIR))]) == ["kit", "pair"]
    assert names([scene]) == ["top", "legs"]
    assert names([("pair.stl", stl(PAIR))]) == ["pair", "pair#2"]


def test_the_option_overrides_either():
    scene = ("kit.obj", forms.obj({"top": TOP, "legs": PAIR}))
    assert names([scene], split="files") == ["kit"]
    assert names([scene, ("pair.stl", stl(PAIR))], split="objects") == ["top", "legs", "pair"]
    assert names([scene], split="solids") == ["top", "legs", "legs#2"]


def test_solids_that_touch_are_apart_and_a_cavity_or_a_double_is_not():
    cavity = box(20, 600, 20)
    cavity.invert()
    stacked = [box(40, 40, 40, at=at) for at in ((500, 0, 0), (540, 0, 0), (580, 40, 0))]
    found = kit(
        [("bed.stl", stl(concatenate([LEG, cavity, *stacked, forms.doubled(box(90, 9, 9, at=(0, 0, 99)))])))]
    ).parts
    assert [len(part.shape.mesh.faces) for part in found] == [24, 12, 12, 12, 24]


def test_an_inside_out_part_that_lies_within_a_ring_on_the_bed_is_no_cavity():
    peg = box(20, 20, 20)
    peg.invert()
    assert len(names([("bed.stl", stl(concatenate([annulus(100, 120, 40), peg])))])) == 2


def test_copies_reach_the_solver_as_one_mesh():
    found = kit(TABLE, quantities={"leg.stl": 4})
    assert [part.name for part in found.parts] == ["top", "leg", "leg#2", "leg#3", "leg#4"]
    assert len(set(map(id, found.surfaces()))) == 2


def test_a_moved_copy_shares_its_shape_and_a_mirrored_or_longer_one_does_not():
    wedge = forms.like(LEG.vertices + np.outer(LEG.vertices[:, 1], [0.1, 0, 0]) * (LEG.vertices[:, 2:] > 0), LEG.faces)
    turned = wedge.copy().apply_transform([[0, 0, 1, 70], [1, 0, 0, 0], [0, 1, 0, 9], [0, 0, 0, 1]])
    others = [forms.like(wedge.vertices * factors, wedge.faces) for factors in ([-1, 1, 1], [1, 1.001, 1])]
    found = kit([("a.stl", stl(mesh)) for mesh in (wedge, turned, *others)]).parts
    assert [part.shape is found[0].shape for part in found] == [True, True, False, False]


def test_quantities_name_a_file_or_a_part_and_may_leave_it_out():
    archive = [("kit.zip", forms.zipped({f"files/{name}": data for name, data in TABLE}))]
    for key in ("files/leg.stl", "leg.stl", "LEG.STL", "leg"):
        assert names(archive, quantities={key: 2, "top": 0}) == ["leg", "leg#2"]


def test_two_files_with_one_name_are_two_parts():
    files = [("a.stl", stl(TOP)), ("a.stl", stl(LEG))]
    found = kit(files, quantities={"a#2": 2}).parts
    assert [(part.file, round(np.ptp(part.shape.mesh.vertices))) for part in found] == [
        ("a.stl", 900),
        ("a.stl", 700),
        ("a.stl", 700),
    ]
    assert len({part.name for part in found}) == 3
    with pytest.raises(InputError, match="Name a part: 'a', 'a#2'"):
        kit(files, quantities={"a.stl": 2})


@pytest.mark.parametrize(("unit", "factor"), [("mm", 1), ("cm", 0.1), ("m", 0.001)])
def test_an_undeclared_unit_is_inferred_from_size(unit, factor):
    units = read_parts(forms.EXACT["binary STL"](forms.scaled({"top": TOP, "leg": LEG}, factor)), Options()).units
    assert (units.unit, units.source, units.scales) == (unit, "inferred", [1, 1])


def test_a_unit_can_be_set_for_all_files_or_for_one():
    units = kit([*TABLE, ("rail.stl", stl(box(20, 1, 2)))], unit="mm", units={"rail.stl": "in"}).units
    assert (units.unit, units.source, units.scales) == ("mm", "option", [1, 1, 25.4])


def test_declared_units_are_honoured_and_converted():
    files = [(f"{unit}.3mf", forms.threemf({"a": box(20, 2, 2)}, unit)) for unit in ("inch", "centimeter", "inch")]
    units = kit(files, unit="m").units
    assert (units.unit, units.source, units.scales) == ("in", "declared", pytest.approx([1, 1 / 2.54, 1]))


def test_millimetres_saved_as_gltf_metres_are_pointed_out_and_can_be_put_right():
    scene = [("kit.glb", forms.glb({"top": TOP, "leg": LEG}))]
    (notice,) = kit(scene).notices
    assert (notice.code, "900 m long" in notice.detail) == ("implausible_size", True)
    corrected = kit(scene, units={"*": "mm"})
    assert (corrected.units.unit, corrected.notices) == ("mm", ())


def test_a_part_a_thousand_times_the_size_of_the_others_is_named():
    small = [("leg.stl", stl(box(0.04, 0.7, 0.04))), ("rail.stl", stl(box(0.7, 0.05, 0.02)))]
    with pytest.raises(InputError, match=r"'top\.stl' holds a part about 1,300 times the size of the others"):
        kit([TABLE[0], *small])
    assert kit([TABLE[0], *small], unit="m", units={"top.stl": "mm"}).notices == ()
    (notice,) = kit([*TABLE, small[1]]).notices
    assert "'rail.stl' holds a part about 1,100 times smaller than the others" in notice.detail


def test_a_sheet_with_no_thickness_is_a_part():
    sheet = forms.like([[0, 0, 0], [500, 0, 0], [500, 300, 0], [0, 300, 0]], [[0, 1, 2], [0, 2, 3]])
    assert [len(mesh.faces) for mesh in kit([TABLE[0], ("back.stl", stl(forms.doubled(sheet)))]).surfaces()] == [12, 2]


def test_what_may_have_been_a_part_is_reported():
    files = dict(TABLE) | {"shelf.fbx": b"Kaydara", "cad/leg.off": forms.off(LEG)}
    skipped, repeated = kit([("kit.zip", forms.zipped(files))]).notices
    assert (skipped.code, repeated.code) == ("skipped_files", "repeated_part")
    assert "shelf.fbx" in skipped.detail


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"efort": "fast"}', "options.efort"),
        ('{"quantities": {"leg.stl": -1}}', "options.quantities.leg.stl"),
        ('{"box": [5, 5, 1, 9]}', "left < right"),
        ('{"pinned": {"a": [[2,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]}}', "options.pinned.a.*only turn and shift"),
        ('{"pinned": {"a": [[-1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]}}', "only turn and shift"),
        ('{"pinned": {"a": [[1,0,0,NaN],[0,1,0,0],[0,0,1,0],[0,0,0,1]]}}', "finite"),
        ('{"pinned": {"a": [[1,0,0,1e300],[0,1,0,0],[0,0,1,0],[0,0,0,1]]}}', "too far"),
        ("{'effort': 'fast'}", "not JSON.*line 1 column 2"),
        ("[" * 10_000, "not JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_options_name_their_field(text, words):
    with pytest.raises(InputError, match=words):
        Options.parse(text)


def test_objects_of_an_obj_that_share_a_name_are_a_part_each():
    text = forms.obj({"top": TOP, "leg1": PAIR, "leg2": LEG}).replace(b"o leg1", b"o leg").replace(b"o leg2", b"o leg")
    assert names([("table.obj", text)]) == ["top", "leg", "leg#2"]


def test_the_bars_of_a_cross_are_no_doubles_although_they_fill_one_box():
    bars = [LEG.copy().apply_transform(rotation_matrix(angle, [0, 0, 1])) for angle in (0.6, -0.6)]
    assert len(names([("cross.stl", stl(concatenate(bars)))])) == 2


def test_a_screw_beside_a_board_in_metres_is_not_taken_to_be_metres_long():
    top = forms.glb({"top": box(1.2, 0.03, 0.6)})
    assert [part.unit_scale for part in kit([("top.glb", top), ("screw.stl", stl(box(4, 12, 4)))]).parts] == [1, 0.001]
