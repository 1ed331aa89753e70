"""Finding a user's products and their pictures."""

import shutil

import numpy as np
import pytest

from imagine_models.assembly.labels import LABELS
from imagine_models.errors import InputError
from imagine_models.export.glb import posed_glb
from imagine_training.data.folders import find_products
from imagine_training.data.furniture import generate
from imagine_training.evaluation.cases import folder_cases


def boards(path, names):
    parts = generate(np.random.default_rng(5), "table").parts[:1] * len(names)
    path.write_bytes(posed_glb(list(names), parts, [np.eye(4)] * len(names)))


def listed(folder):
    return [(case.name, case.kind) for case in folder_cases(folder)]


def test_both_layouts_are_read_as_they_were_written(own):
    for product, item in zip(find_products(own[0]), own[1], strict=True):
        read = product.read()
        assert read.labels == item.labels
        for got, made in zip(read.parts, item.parts, strict=True):
            assert np.allclose(
                [got.vertices.min(0), got.vertices.max(0)], [made.vertices.min(0), made.vertices.max(0)], atol=1e-5
            )


def test_a_label_is_a_whole_word_of_a_parts_name(tmp_path):
    names = {"Armchair_01": None, "Sideboard 3": None, "Shelves": "shelf", "base/FrontLegs02": "leg", "LEFT_ARM": "arm"}
    names |= {"Backrest": "back", "back_leg": "leg", "Leg_Back_Left": None, "frame/back_panel": "back"}
    boards(tmp_path / "a.glb", names)
    labels = find_products(tmp_path)[0].read().labels
    assert [LABELS[label] if label >= 0 else None for label in labels] == list(names.values())


def test_a_picture_belongs_to_the_product_with_the_longest_name_that_fits_in_any_case(tmp_path):
    for name in ("Chair.glb", "chair.v2.glb", "chair.photo.png", "CHAIR.v2.png", "chair.v2.manual.png"):
        (tmp_path / name).touch()
    kinds = {product.name: {kind for kind, _ in product.pictures} for product in find_products(tmp_path)}
    assert kinds == {"Chair": {"photo"}, "chair.v2": {"manual", "picture"}}


def test_no_drawing_stands_in_for_a_misnamed_picture(own):
    (own[0] / "stool.photo.JPG").rename(own[0] / "stool_photo.jpg")
    with pytest.raises(InputError, match=r"stool_photo\.jpg beside it has no product"):
        folder_cases(own[0])


def test_what_else_a_folder_gathers_changes_nothing(own, caplog):
    folder, clean = own[0], listed(own[0])
    for name in (".Trash/old.glb", "__MACOSX/._stool.glb", "1234/._photo.jpg", "out/result.json", "desk.gltf"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("{}")
    assert listed(folder) == clean
    assert caplog.messages == ["1 of the models are left out, not being GLB: desk.gltf."]


def test_products_of_one_name_are_told_apart_by_their_folders(own):
    (own[0] / "unzipped.glb").mkdir()
    shutil.copy(own[0] / "stool.glb", own[0] / "unzipped.glb")
    assert listed(own[0]) == [("1234", "drawn"), ("stool", "photo"), ("unzipped.glb/stool", "drawn")]


def test_a_product_of_one_part_is_refused(tmp_path):
    boards(tmp_path / "a.glb", ["whole"])
    with pytest.raises(InputError, match="all one part"):
        folder_cases(tmp_path)


def test_a_broken_hierarchy_is_named(own):
    (own[0] / "1234" / "result.json").write_text('[{"name": "table"}]')
    with pytest.raises(InputError, match=r"result\.json"):
        find_products(own[0])[0].read()
