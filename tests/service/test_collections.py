"""Keeping collections, on both queues. What is found in them is tested with the real library in test_stories.py."""

import pytest
from benchmarks import drill
from benchmarks.cluster import until
from benchmarks.drill import job_when

WAIT = {"Prefer": "wait=30"}
AWKWARD = "../día 1/<b>?#%.ply"


def pieces(*names, **steps):
    return [("pieces", (name, drill.script(name.encode(), **steps))) for name in names]


def create(client, *names, headers=None, **steps):
    job = client.post("/v1/collections", files=pieces(*names, **steps), headers=WAIT | (headers or {})).json()
    return f"/v1/collections/{job['result']['collection']}"


def names_in(client, url):
    return [piece["piece"] for piece in client.get(url).json()["pieces"]]


def test_pieces_are_added_previewed_and_removed_and_the_collection_deleted(serve):
    client = serve(sweep_delay_seconds=2)
    url = create(client, "a.ply")
    assert client.post(f"{url}/pieces", files=pieces(AWKWARD), headers=WAIT).json()["status"] == "succeeded"
    assert names_in(client, url) == ["a.ply", AWKWARD]
    assert [listed["piece_count"] for listed in client.get("/v1/collections").json()["collections"]] == [2]

    preview = client.get(url).json()["pieces"][1]["preview"]
    assert client.get(preview).content.endswith(AWKWARD.encode())
    assert client.delete(preview).status_code == 204
    assert (names_in(client, url), client.get(preview).status_code) == (["a.ply"], 404)
    until(lambda: len(client.service.storage.listing("collections")) == 3)

    assert client.delete(url).status_code == 204
    assert (client.get(url).status_code, client.service.storage.listing("collections")) == (404, [])


def test_a_removed_pieces_files_outlast_a_reassembly_that_is_running(serve, tmp_path):
    client, gate = serve(sweep_delay_seconds=2), tmp_path / "gate"
    url, idle = create(client, "a.ply", wait_for=str(gate)), create(client, "b.ply")
    job = client.post(f"{url}/reassemblies").json()
    job_when(client, job["id"], "running")
    client.delete(f"{url}/pieces/a.ply")
    client.delete(f"{idle}/pieces/b.ply")
    until(lambda: not client.service.storage.listing(idle.removeprefix("/v1/")))
    assert len(client.service.storage.listing(url.removeprefix("/v1/"))) == 3
    gate.touch()
    job_when(client, job["id"], "succeeded")


def test_a_collection_outlives_the_job_that_made_it(serve):
    client = serve(retention_seconds=0.5)
    url = create(client, "a.ply")
    until(lambda: not client.service.storage.listing("jobs"))
    assert client.get(f"{url}/pieces/a.ply").status_code == 200


def test_an_addition_that_fails_adds_nothing_and_leaves_nothing(serve):
    client = serve(sweep_delay_seconds=1)
    url = create(client, "a.ply")
    taken = client.post(f"{url}/pieces", files=pieces("b.ply", "a.ply"), headers=WAIT).json()
    junk = client.post(f"{url}/pieces", files=pieces("b.ply", "c.ply", refuse=True), headers=WAIT).json()
    assert (taken["error"]["code"], junk["error"]["code"]) == ("piece_exists", "unreadable_file")
    assert names_in(client, url) == ["a.ply"]
    until(lambda: len(client.service.storage.listing("collections")) == 3)


def test_a_collection_that_fails_to_be_made_leaves_no_folder(serve, settings):
    client, folder = serve(sweep_delay_seconds=1), settings.data_dir / "files" / "collections"
    kept = create(client, "a.ply")
    failed = client.post("/v1/collections", files=pieces("a.ply") + pieces("b.ply", refuse=True), headers=WAIT).json()
    assert failed["status"] == "failed"
    until(lambda: [path.name for path in folder.iterdir()] == [kept.rpartition("/")[2]])


def test_an_addition_does_not_bring_a_deleted_collection_back(serve, tmp_path):
    client, gate = serve(sweep_delay_seconds=1), tmp_path / "gate"
    url = create(client, "a.ply")
    job = client.post(f"{url}/pieces", files=pieces("b.ply", "c.ply", wait_for=str(gate))).json()
    job_when(client, job["id"], "running")
    client.delete(url)
    gate.touch()
    assert job_when(client, job["id"], "failed")["error"]["code"] == "collection_not_found"
    assert client.get("/v1/collections").json()["collections"] == []
    until(lambda: not client.service.storage.listing("collections"))


def test_a_repeated_request_makes_one_collection(serve):
    client = serve()
    assert len({create(client, "a.ply", headers={"Idempotency-Key": "once"}) for _ in range(2)}) == 1


def test_a_query_for_an_unknown_piece_is_refused_at_once(serve):
    client = serve()
    url = create(client, "a.ply")
    for route, body in (("matches", {"query": [{"piece": "z.ply"}]}), ("reassemblies", {"pieces": ["z.ply"]})):
        refused = client.post(f"{url}/{route}", json=body)
        assert (refused.status_code, refused.json()["code"]) == (422, "unknown_piece")
        assert "z.ply" in refused.json()["detail"]


def test_a_piece_is_found_whether_its_accents_are_composed_or_not(serve):
    client, as_macos_saves_it = serve(), "pie\u0300ce.ply"
    url = create(client, as_macos_saves_it)
    job = client.post(f"{url}/matches", json={"query": [{"piece": "pi\u00e8ce.ply"}]}, headers=WAIT).json()
    assert job["result"]["request"]["query"][0]["piece"] == as_macos_saves_it


@pytest.mark.parametrize("route", ["reassemblies", "pieces"])
def test_long_jobs_do_not_starve_queries_when_there_is_a_second_worker(serve, tmp_path, route):
    client, gate = serve(workers=2), tmp_path / "gate"
    url = create(client, "a.ply", wait_for=str(gate))
    uploads = [pieces(f"b{n}", f"c{n}", wait_for=str(gate)) if route == "pieces" else None for n in range(3)]
    long_jobs = [client.post(f"{url}/{route}", files=files).json()["id"] for files in uploads]
    until(lambda: any(job["status"] == "running" for job in client.get("/v1/jobs").json()["jobs"]))
    for _ in range(3):
        query = client.post(f"{url}/matches", json={"query": [{"piece": "a.ply"}]}, headers=WAIT)
        assert query.json()["status"] == "succeeded"
    statuses = [client.get(f"/v1/jobs/{job_id}").json()["status"] for job_id in long_jobs]
    assert sorted(statuses) == ["queued", "queued", "running"]
    gate.touch()
    for job_id in long_jobs:
        job_when(client, job_id, "succeeded")


def test_one_key_sees_nothing_of_anothers(serve):
    client = serve(api_keys=["ann", "bob"])
    client.headers["Authorization"] = "Bearer ann"
    url, job = create(client, "a.ply"), drill.post(client, wait=30).json()["id"]
    client.headers["Authorization"] = "Bearer bob"
    replies = [
        client.get(f"/v1/jobs/{job}"),
        client.get(f"/v1/jobs/{job}/model.glb"),
        client.get(f"/v1/jobs/{job}/urdf.zip"),
        client.post(f"/v1/jobs/{job}/cancel"),
        client.delete(f"/v1/jobs/{job}"),
        client.post(f"/v1/assemblies/{job}/revisions", json={}),
        client.get(url),
        client.delete(url),
        client.get(f"{url}/pieces/a.ply"),
        client.delete(f"{url}/pieces/a.ply"),
        client.post(f"{url}/pieces", files=pieces("b.ply")),
        client.post(f"{url}/matches", json={"query": [{"piece": "a.ply"}]}),
        client.post(f"{url}/reassemblies"),
        client.post(f"{url}/arrangements", json={"objects": [[{"piece": "a.ply"}]]}),
    ]
    assert {reply.json()["code"] for reply in replies} == {"job_not_found", "collection_not_found"}
    assert client.get("/v1/jobs").json()["jobs"] == client.get("/v1/collections").json()["collections"] == []
    client.headers["Authorization"] = "Bearer ann"
    assert (names_in(client, url), client.get(f"/v1/jobs/{job}").status_code) == (["a.ply"], 200)
