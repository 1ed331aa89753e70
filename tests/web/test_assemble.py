"""The Assemble view, with the shipped models."""

import json
import re
from io import BytesIO
from zipfile import ZipFile

import httpx
import numpy as np
import pytest
import trimesh
from benchmarks.cluster import ROOT
from PIL import Image, ImageDraw
from playwright.sync_api import expect

PRESSED = "[aria-pressed=true]"
MARKUP = "<img src=x onerror=alert(1)>"


def result_of(bench):
    return httpx.get(f"{bench.url}/v1/jobs/{bench.id}").json()["result"]


def scene_of(glb):
    return trimesh.load_scene(BytesIO(glb), file_type="glb")


def solved(bench):
    expect(bench("#summary h2")).to_be_visible()
    expect(bench("#assemble-activity")).to_be_empty()
    return result_of(bench)


def seen(bench):
    return np.array(Image.open(BytesIO(bench("#assembly-canvas").screenshot())).convert("RGB")).astype(int)


@pytest.fixture
def bench(visit, server_url):
    bench = visit(server_url)
    bench.page.get_by_label("Fast").check()
    return bench


@pytest.fixture
def with_table(bench, table):
    bench.choose("Choose files", list(table.iterdir()))
    bench.page.get_by_label("Quantity of leg").fill("3")
    bench.page.get_by_label("Quantity of leg").blur()
    bench.button("One more leg").click()
    expect(bench("#part-count")).to_have_text("5 parts")
    bench.button("Assemble").click()
    solved(bench)
    return bench


def test_the_example_goes_from_one_click_to_every_download(bench):
    bench.button("Try the example").click()
    result = solved(bench)
    names = {part["name"] for part in result["parts"]}
    assert names == {path.stem for path in (ROOT / "examples/chair/parts").iterdir()}
    expect(bench("#kit img[src^='data:image/png']")).to_have_count(len(names))
    expect(bench("#placed .name")).to_have_text(result["order"])
    expect(bench("#placed .doubtful")).to_have_count(sum(part["confidence"] < 0.5 for part in result["parts"]))

    assert set(scene_of(bench.download("model.glb")).graph.nodes_geometry) == names
    assert {node["name"] for node in json.loads(bench.download("model.gltf"))["nodes"]} == names
    assert bench.download("parts.csv").decode("utf-8-sig").startswith("step,name")
    assert any(name.endswith(".urdf") for name in ZipFile(BytesIO(bench.download("urdf.zip"))).namelist())
    assert Image.open(BytesIO(bench.download("overlay.png"))).format == "PNG"
    assert json.loads(bench.download("result.json")) == result

    assert result["alternatives"]
    best, before = bench.download("model.glb"), seen(bench)
    bench.button("Next answer").click()
    expect(bench("#answer-name")).to_contain_text("Alternative 1")
    assert bench.download("model.glb") != best
    assert (seen(bench) != before).any()


def test_the_view_explodes_plays_and_draws_nothing_while_idle(with_table):
    bench, whole = with_table, seen(with_table)
    bench.page.get_by_label("Explode").fill("1")
    assert (seen(bench) != whole).mean() > 0.02
    bench.page.get_by_label("Explode").fill("0")
    bench("#order").fill("1")
    expect(bench("#assembly-caption")).to_have_text(f"Step 1 of 5: {result_of(bench)['order'][0]}")
    bench("#order").fill("3")
    bench.button("Play the assembly order").click()
    expect(bench.button("Pause")).to_be_hidden()
    expect(bench("#order")).to_have_value("5")
    assert (seen(bench) == whole).all()

    frames_asked_for = """() => new Promise((resolve) => {
        const next = requestAnimationFrame.bind(window);
        let asked = 0;
        window.requestAnimationFrame = (callback) => (asked++, next(callback));
        next(() => next(() => next(() => resolve(asked))));
    })"""
    assert bench.page.evaluate(frames_asked_for) == 0


def test_over_the_picture_the_model_lies_where_the_fitted_camera_projects_it(with_table):
    bench, result = with_table, result_of(with_table)
    mesh, camera = scene_of(bench.download("model.glb")).to_mesh(), result["camera"]
    bench.button("Over the picture").click()
    bench.page.get_by_label("Opacity").fill("0")
    bare = seen(bench)
    bench.page.get_by_label("Opacity").fill("1")
    drawn = np.abs(seen(bench) - bare).max(axis=2) > 8

    points = mesh.vertices / result["metres_per_unit"]
    projected = np.c_[points, np.ones(len(points))] @ np.array(camera["projection"]).T
    canvas, picture = np.array(drawn.shape[::-1]), np.array([camera["width"], camera["height"]])
    pixels = (projected[:, :2] / projected[:, 3:] - picture / 2) * (canvas / picture).min() + canvas / 2
    expected = Image.new("1", tuple(canvas))
    for face in mesh.faces:
        ImageDraw.Draw(expected).polygon(pixels[face].ravel().tolist(), 1)
    assert (drawn & np.array(expected)).sum() / (drawn | np.array(expected)).sum() > 0.85


def test_the_graphs_the_list_and_the_model_share_one_selection(with_table):
    bench, graphs = with_table, result_of(with_table)["graph"]
    blue = lambda: np.argwhere(np.diff(seen(bench)[..., ::2])[..., 0] > 80)  # noqa: E731
    expect(bench("#graph .node")).to_have_count(5)
    assert not len(blue())

    bench("#graph .node[aria-label^='top:']").click()
    expect(bench(f"#placed .item{PRESSED} .name")).to_have_text("top")
    row, column = np.median(blue(), axis=0)
    bench.button("Deselect").click()
    expect(bench(f"#graph {PRESSED}")).to_have_count(0)
    bench("#assembly-canvas").click(position={"x": column, "y": row})
    expect(bench(f"#graph {PRESSED}")).to_have_attribute("aria-label", re.compile("^top:"))

    bench.page.get_by_label("From the picture").check()
    expect(bench("#graph .node")).to_have_count(len(graphs["initial"]["nodes"]))
    expect(bench("#graph line")).to_have_count(len(graphs["initial"]["edges"]))


def test_a_moved_and_turned_part_stays_there_when_the_rest_is_solved_again(with_table):
    bench, first = with_table, with_table.id
    before = np.array(next(part["matrix"] for part in result_of(bench)["parts"] if part["name"] == "top"))
    bench("#placed .item").filter(has=bench(".name[title=top]")).click()
    bench.button("Move").click()
    bench.page.get_by_label("Y (mm)").clear()
    bench.page.keyboard.type("600")
    bench.button("Turn").click()
    bench.button("90° on Y").click()
    bench.button("Keep 1 part and solve the rest").click()
    expect(bench("#editor")).to_be_hidden()

    [top] = [part for part in solved(bench)["parts"] if part["pinned"]]
    quarter_turn = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
    assert top["name"] == "top"
    np.testing.assert_allclose(np.array(top["matrix"])[:3, :3], quarter_turn @ before[:3, :3], atol=1e-4)
    np.testing.assert_allclose(top["translation"], [before[0, 3], 600, before[2, 3]], atol=0.01)
    expect(bench.button("Pin top")).to_have_attribute("aria-pressed", "true")

    bench.page.go_back()
    expect(bench.button("Solve again")).to_be_visible()
    assert bench.id == first


def test_dragging_a_handle_moves_the_part_and_not_the_view(with_table):
    bench = with_table
    bench("#graph .node[aria-label^='top:']").click()
    bench.button("Move").click()
    fields = [bench.page.get_by_label(f"{axis} (mm)") for axis in "XYZ"]
    before, pixels, canvas = [float(field.input_value()) for field in fields], seen(bench), bench("#assembly-canvas")
    row, column = np.argwhere(pixels[..., 1] > pixels[..., ::2].max(axis=2) + 40)[0].tolist()  # the green handle's tip
    x, y = canvas.bounding_box()["x"] + column, canvas.bounding_box()["y"] + row + 6
    bench.page.mouse.move(x, y)
    bench.page.mouse.down()
    bench.page.mouse.move(x, y - 30)
    bench.page.mouse.up()
    shift = np.subtract([float(field.input_value()) for field in fields], before)
    assert (shift[0], shift[1] > 10, shift[2]) == (0, True, 0)

    bench.button("Put it back").click()
    assert [float(field.input_value()) for field in fields] == before
    assert (seen(bench) != pixels)[len(pixels) * 2 // 3 :].mean() < 0.01


def test_an_answer_survives_a_reload_and_the_server_then_draws_the_overlay(with_table):
    with_table.page.reload()
    expect(with_table("#placed li")).to_have_count(5)
    with_table.button("Over the picture").click()
    expect(with_table("#backdrop")).to_be_visible()
    expect(with_table("#backdrop")).not_to_have_js_property("naturalWidth", 0)


def test_a_junk_file_is_named_in_the_servers_words_as_text_and_can_be_removed(bench, table):
    (table / f"{MARKUP}.stl").write_text("not a mesh")
    (table / "top.stl").rename(table / f"{MARKUP} top.stl")
    bench.choose("Choose files", list(table.iterdir()))
    alert = bench.page.get_by_role("alert")
    expect(alert).to_contain_text(f"{MARKUP}.stl")
    expect(alert.locator("p")).to_have_text(httpx.get(f"{bench.url}/v1/jobs").json()["jobs"][0]["error"]["detail"])

    bench.button(f"Remove {MARKUP}.stl").click()
    expect(bench("#kit .tile .name")).to_have_text([f"{MARKUP} top", "leg"])
    bench.button("Assemble").click()
    solved(bench)
    expect(bench("#placed")).to_contain_text(MARKUP)
    expect(bench("img[src=x]")).to_have_count(0)


def test_a_drop_is_sorted_into_the_picture_and_a_model_with_its_texture(bench, table):
    (table / "top.stl").unlink()
    (table / "top.mtl").write_text("newmtl oak\nmap_Kd oak.png\n")
    (table / "top.obj").write_text("mtllib top.mtl\nusemtl oak\nv 0 0 0\nv 800 0 0\nv 0 0 500\nvt 0 0\nf 1/1 2/1 3/1\n")
    Image.new("RGB", (4, 4), "green").save(table / "oak.png")
    dropped = {"items": [], "files": [str(table)], "dragOperationsMask": 1}
    devtools = bench.page.context.new_cdp_session(bench.page)
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 600, "y": 100, "data": dropped})
    expect(bench("#picture-slot")).to_have_text("photo.jpg")
    expect(bench("#kit .name")).to_have_text(["leg", "top"])
    pixels = np.array(Image.open(BytesIO(bench("#kit img").last.screenshot())).convert("RGB")).astype(int)
    assert (pixels[..., 1] > pixels[..., 0] + 50).any()


def test_a_picture_whose_name_only_ends_a_textures_is_no_texture(visit, locked_server_url, table):
    (table / "top.mtl").write_text("newmtl oak\nmap_Kd textures\\Oak_photo.jpg\n")
    Image.new("RGB", (4, 4), "green").save(table / "oak_photo.jpg")
    bench = visit(locked_server_url)
    bench.choose("Add parts", [table / name for name in ("top.mtl", "oak_photo.jpg", "photo.jpg")])
    expect(bench("#picture-slot")).to_have_text("photo.jpg")
    expect(bench("#key-dialog")).to_be_visible()
    bench.forgive(401)


def test_it_works_by_keyboard_alone_on_a_narrow_screen(visit, server_url):
    bench = visit(server_url, width=360, height=640)
    keyboard = bench.page.keyboard

    def tab_to(selector):
        for _ in range(120):
            keyboard.press("Tab")
            if bench(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to("[name=effort]")
    keyboard.press("ArrowLeft")
    tab_to("#try-chair")
    keyboard.press("Enter")
    result = solved(bench)

    tab_to("#assembly-canvas")
    before = seen(bench)
    keyboard.press("ArrowLeft")
    assert (seen(bench) != before).mean() > 0.02
    tab_to("#placed .item")
    keyboard.press("ArrowDown")
    keyboard.press("Enter")
    expect(bench("#editor-name")).to_have_text(result["order"][1])
    assert not bench.overflows()

    tab_to("#assembly-downloads summary")
    keyboard.press("Enter")
    keyboard.press("Tab")
    with bench.page.expect_download() as download:
        keyboard.press("Enter")
    assert download.value.path().read_bytes().startswith(b"glTF")
