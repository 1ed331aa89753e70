"""The Reassemble view."""

import json
import re
from io import BytesIO

import httpx
import numpy as np
import pytest
import trimesh
from benchmarks.cluster import ROOT
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial import KDTree

FRAGMENTS = ROOT / "examples/fragments"
VASE = {path.name for path in FRAGMENTS.glob("vase-*")}


@pytest.fixture
def bench(visit, server_url):
    bench = visit(server_url, "reassemble")
    bench.button("Try the example").click()
    expect(bench.button("Accept")).to_be_visible()
    return bench


def members(bench):
    return bench("#objects .member .name")


def accept(bench, pieces_then):
    bench.button("Accept").click()
    expect(members(bench)).to_have_count(pieces_then)


def posed(glb):
    scene = trimesh.load_scene(BytesIO(glb), file_type="glb")
    nodes = {name: scene.graph[name] for name in scene.graph.nodes_geometry}
    return {name: trimesh.transform_points(scene.geometry[mesh].vertices, pose) for name, (pose, mesh) in nodes.items()}


def assert_closed_up(pieces):
    """Each piece has a good share of its points against the others."""
    size = np.ptp(np.concatenate(list(pieces.values())), axis=0).max()
    for name, points in pieces.items():
        others = KDTree(np.concatenate([other for key, other in pieces.items() if key != name]))
        assert (others.query(points)[0] < 0.02 * size).mean() > 0.03, name


def test_pieces_are_accepted_undone_kept_over_a_reload_and_downloaded(bench):
    expect(bench("#candidates li img").first).to_have_attribute("src", re.compile("^data:image/png"))
    shown = [int(text.rstrip("%")) for text in bench("#candidates .sure").all_inner_texts()]
    assert shown == sorted(shown, reverse=True)
    second = bench("#candidates .name[title]").nth(1).inner_text()
    bench("#candidates .item").nth(1).click()
    accept(bench, 2)
    expect(members(bench).last).to_have_text(second)
    accept(bench, 3)
    accept(bench, 4)
    bench.button("Undo").click()
    expect(members(bench)).to_have_count(3)
    names = members(bench).all_inner_texts()

    bench.page.reload()
    expect(members(bench)).to_have_text(names)
    pieces, poses = posed(bench.download("model.glb")), json.loads(bench.download("result.json"))
    assert set(pieces) == set(names)
    assert len(poses["unplaced"]) == 4
    assert_closed_up(pieces)
    for placed in poses["objects"][0]["pieces"]:
        own = trimesh.load_mesh(FRAGMENTS / placed["piece"], process=False).apply_transform(placed["matrix"])
        np.testing.assert_allclose(pieces[placed["piece"]], own.vertices, atol=1e-4 * own.scale)

    bench.page.keyboard.press("Control+z")
    expect(members(bench)).to_have_text(names[:2])


def test_rebuilding_everything_leaves_the_stray_and_can_be_reopened(bench):
    bench.button("Rebuild everything").click()
    expect(members(bench)).to_have_count(6)
    expect(bench("#verdict")).to_contain_text("Nothing here fits")
    pieces, collection = posed(bench.download("model.glb")), bench.id
    assert set(pieces) == VASE
    assert_closed_up(pieces)

    bench("#collections").select_option("")
    expect(bench.button("Try the example")).to_be_visible()
    bench("#collections").select_option(collection)
    bench.button("Take vase-3.ply out").click()
    expect(bench("#offer")).to_contain_text("vase-3.ply")

    bench.page.on("dialog", lambda dialog: dialog.accept())
    bench.button("Delete").click()
    expect(bench.button("Try the example")).to_be_visible()
    assert httpx.get(f"{bench.url}/v1/collections/{collection}").status_code == 404


def test_a_candidate_brings_the_object_that_it_belongs_to(bench):
    for pieces in range(2, 6):
        accept(bench, pieces)
    [last] = VASE - set(members(bench).all_inner_texts())
    bench("#pieces .tile").filter(has_text=last).click()
    expect(members(bench)).to_have_count(0)
    accept(bench, 6)
    assert_closed_up(posed(bench.download("model.glb")))


def test_two_tabs_keep_each_others_joins(bench):
    other = bench.page.context.new_page()
    other.goto(bench.page.url)
    expect(other.locator("#accept")).to_be_visible()
    accept(bench, 2)
    expect(other.locator("#objects .member")).to_have_count(2)
    other.locator("#accept").click()
    expect(members(bench)).to_have_count(3)


def test_an_arrangement_refuses_a_piece_that_is_unknown_or_listed_twice(bench):
    path, one = f"{bench.url}/v1/collections/{bench.id}/arrangements", {"piece": "stray.ply"}
    refusals = [httpx.post(path, json={"objects": [[one], [other]]}).json() for other in (one, {"piece": "absent"})]
    assert [refusal["code"] for refusal in refusals] == ["duplicate_piece", "unknown_piece"]


def test_scans_are_uploaded_added_to_and_shaded_on_a_narrow_screen(visit, server_url, tmp_path):
    scans = [tmp_path / name for name in ("<b>#1 & 100%.xyz", "šukė?.xyz")]
    for scan, source in zip(scans, ("vase-1.ply", "vase-6.ply"), strict=True):
        np.savetxt(scan, trimesh.sample.sample_surface(trimesh.load_mesh(FRAGMENTS / source), 6000, seed=0)[0])
    bench = visit(server_url, "reassemble", width=360)
    bench.choose("Choose files", scans[:1])
    expect(bench("#piece-count")).to_have_text("1 piece")
    bench.choose("Add pieces", scans[1:])
    expect(bench("#pieces .name")).to_have_text([scan.name for scan in scans])

    bench("#pieces .tile").first.press("Enter")
    expect(bench("#candidates .name[title]")).to_have_text(scans[1].name)
    pixels = np.array(Image.open(BytesIO(bench("#pile-canvas").screenshot())).convert("RGB")).astype(int)
    clay = pixels[pixels[..., 0] > pixels[..., 2] + 20]
    assert np.ptp(np.percentile(clay[:, 0], [10, 90])) > 20
    assert not bench.overflows()
