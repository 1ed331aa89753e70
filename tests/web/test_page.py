"""What both views share: the key, progress, errors, and the files that the page is made of."""

import subprocess
import sys
from pathlib import PurePosixPath
from zipfile import ZipFile

import httpx
from benchmarks import drill
from benchmarks.cluster import ROOT, until
from playwright.sync_api import expect

KEY = {"Authorization": "Bearer sesame"}


def give_key(bench, key):
    bench.page.get_by_label("API key", exact=True).fill(key)
    bench.page.keyboard.press("Enter")


def test_the_key_is_asked_for_until_it_is_right_and_kept_until_it_is_forgotten(visit, locked_server_url):
    bench = visit(locked_server_url, "reassemble")
    give_key(bench, "wrong")
    expect(bench("#key-note")).to_contain_text("did not accept")
    give_key(bench, " sesame ")
    expect(bench("#collections")).to_have_text("None yet")
    bench.page.reload()
    expect(bench("#collections")).to_have_text("None yet")
    assert not any("sesame" in url for url in bench.requests)

    bench.button("Forget key").click()
    expect(bench("#assemble")).to_be_visible()
    bench.page.get_by_role("link", name="Reassemble").click()
    expect(bench.page.get_by_role("dialog")).to_be_visible()
    bench.page.keyboard.press("Escape")
    expect(bench.page.get_by_role("alert")).to_contain_text("Send a valid API key")
    bench.forgive(401)


def test_a_running_job_shows_its_progress_and_can_be_cancelled(visit, locked_server_url):
    job = httpx.post(f"{locked_server_url}/v1/assemblies", files=drill.form(sleep=120), headers=KEY).json()["id"]
    bench = visit(locked_server_url, f"assemble/{job}")
    give_key(bench, "sesame")
    expect(bench("#assemble-activity progress")).not_to_have_js_property("value", 0)
    bench.button("Cancel").click()
    expect(bench.button("Try the example")).to_be_visible()
    path = f"{locked_server_url}/v1/jobs/{job}"
    assert until(lambda: httpx.get(path, headers=KEY).json()["status"] == "cancelled")
    bench.forgive(401)


def test_an_expired_address_says_so_and_leaves_the_page_usable(visit, server_url):
    bench = visit(server_url, f"assemble/{'0' * 32}")
    expect(bench.page.get_by_role("alert")).to_contain_text("There is no such job")
    bench.button("Dismiss").click()
    expect(bench.button("Try the example")).to_be_visible()
    bench.forgive(404)


def test_a_wheel_holds_the_page_its_licences_and_its_examples(tmp_path, server_url):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    wheel, web = ZipFile(next(tmp_path.glob("*.whl"))), PurePosixPath("imagine_api/web")
    examples = httpx.get(f"{server_url}/examples").json()
    assert all(len(paths) > 2 for paths in examples.values())
    for path in ["/static/index.html", "/static/vendor/three.LICENSE", *examples["chair"], *examples["fragments"]]:
        served = httpx.get(server_url + path)
        assert wheel.read(str(web / served.url.path.removeprefix("/static/"))) == served.content
