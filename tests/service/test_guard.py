"""Strangers stay out, and malformed requests get a problem that names the cause."""

import json
import socket
import subprocess
import sys

import pytest
from benchmarks import drill
from benchmarks.cluster import DRILL, LOOPBACK, Cluster, until

from imagine_api.guard import MAX_JSON_BYTES
from imagine_api.server import run_server
from imagine_models.errors import InputError
from imagine_models.io.limits import MAX_REQUEST_BYTES
from imagine_workers.settings import Settings

KEY = "correct-horse"


@pytest.fixture
def queue_name():
    return "sqlite"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("locked"), tasks=DRILL, api_keys=f"other, {KEY}") as cluster:
        yield cluster.api().wait_until_ready()


def status_before_any_body(api, *headers):
    with socket.create_connection((LOOPBACK, api.client.base_url.port), timeout=30) as connection:
        lines = ["POST /v1/assemblies HTTP/1.1", "Host: localhost", "Content-Type: multipart/form-data; boundary=b"]
        connection.sendall("\r\n".join([*lines, *headers, "", ""]).encode())
        return int(connection.recv(4096).split()[1])


def test_keys_and_sizes_are_checked_before_the_body_is_read(locked):
    assert status_before_any_body(locked, "Content-Length: 1000000") == 401
    assert status_before_any_body(locked, "Content-Length: 1000000", "Expect: 100-continue") == 401
    too_long = f"Content-Length: {MAX_REQUEST_BYTES + 1}"
    assert status_before_any_body(locked, too_long, f"Authorization: Bearer {KEY}") == 413


def test_a_chunked_body_is_refused_once_it_is_too_large(locked):
    chunks = (b" " * 2**20 for _ in range(MAX_JSON_BYTES // 2**20 + 1))
    reply = locked.client.post(
        "/v1/assemblies/any/revisions", content=chunks, headers={"Authorization": f"Bearer {KEY}"}
    )
    assert (reply.status_code, reply.json()["code"]) == (413, "request_too_large")


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", f"Basic {KEY}", KEY, f"Bearer other,{KEY}"])
def test_only_a_whole_key_is_let_in(locked, header):
    for path in ("/v1/jobs", "/metrics"):
        reply = locked.client.get(path, headers={"Authorization": header})
        assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_probes_and_the_docs_need_no_key(locked):
    assert [locked.client.get(path).status_code for path in ("/healthz", "/readyz", "/docs")] == [200] * 3


def test_logs_are_json_that_ties_a_request_to_its_job_and_holds_no_key(locked):
    headers = {"Authorization": f"Bearer {KEY}", "X-Request-ID": "trace-1"}
    reply = drill.post(locked.client, wait=30, headers=headers, fail=True)
    assert reply.headers["X-Request-ID"] == "trace-1"

    def loggers():
        ids = ("trace-1", reply.json()["id"])
        return {line["logger"] for line in locked.records() if (line.get("request_id"), line.get("job_id")) == ids}

    until(lambda: loggers() == {"imagine_api.middleware", "imagine_workers.worker", "imagine_workers.child"})
    assert "a secret of the server" in locked.log.read_text()
    assert KEY not in locked.log.read_text()


@pytest.mark.parametrize(
    ("allowed", "headers", "code"),
    [
        ({}, {"Host": "127.0.0.1:8000", "Origin": "http://127.0.0.1:8000"}, None),
        ({}, {"Host": "[::1]:8000"}, None),
        ({}, {"Host": "rebound.example"}, "host_not_allowed"),
        ({}, {"Host": "localhost.rebound.example"}, "host_not_allowed"),
        ({}, {"Origin": "https://other.example"}, "origin_not_allowed"),
        ({}, {"Origin": "http://localhost:3000"}, "origin_not_allowed"),
        ({}, {"Origin": "null"}, "origin_not_allowed"),
        ({"allowed_origins": ["https://app.example"]}, {"Origin": "https://app.example"}, None),
        ({"allow_anonymous": True}, {"Host": "imagine.example"}, None),
        ({"allowed_hosts": ["imagine.example"]}, {"Host": "Imagine.example:443"}, None),
        ({"allow_anonymous": True, "allowed_hosts": ["a.example"]}, {"Host": "b.example"}, "host_not_allowed"),
    ],
)
def test_other_hosts_and_origins_are_refused_unless_allowed(serve, allowed, headers, code):
    reply = drill.post(serve(workers=0, **allowed), headers=headers)
    assert (reply.status_code, reply.json().get("code")) == (403 if code else 202, code)
    assert reply.headers.get("Access-Control-Allow-Origin") == allowed.get("allowed_origins", [None])[0]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_another_address_needs_keys_or_an_opt_out(settings, host):
    with pytest.raises(InputError, match=r"IMAGINE_API_KEYS.*IMAGINE_ALLOW_ANONYMOUS"):
        run_server(settings, host, 0)


@pytest.mark.parametrize(("name", "value"), [("API_KEYS", " , "), ("DEVICE", "gpu"), ("REDIS_URL", "user:secret@host")])
def test_a_wrong_setting_is_named_and_its_value_is_not_repeated(monkeypatch, name, value):
    monkeypatch.setenv(f"IMAGINE_{name}", value)
    with pytest.raises(InputError, match=f"IMAGINE_{name}: ") as caught:
        Settings.load()
    assert "secret" not in caught.value.detail


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ({"files": drill.form()[:1]}, "image"),
        ({"files": drill.form()[1:]}, "parts"),
        ({"files": drill.form()[1:], "data": {"parts": "leg.stl"}}, "parts"),
        ({"files": drill.form(), "data": {"option": "{}"}}, "option"),
        ({"files": drill.form(), "data": {"options": "{"}}, "options"),
        ({"files": drill.form(), "data": {"options": '{"effort": "max"}'}}, "options.effort"),
        ({"files": drill.form(), "data": {"options": '{"\\ud800": 1}'}}, "options"),
        ({"content": b"junk", "headers": {"Content-Type": "multipart/form-data; boundary=b"}}, "multipart"),
        ({"json": {"parts": []}}, "parts"),
    ],
)
def test_a_malformed_request_is_a_problem_that_names_the_field_and_stores_nothing(serve, request_, named):
    client = serve(workers=0)
    reply = client.post("/v1/assemblies", **request_)
    assert (reply.status_code in (400, 422), reply.headers["Content-Type"]) == (True, "application/problem+json")
    assert named in reply.json()["detail"]
    assert client.service.storage.listing() == []


def test_json_sent_as_curl_sends_it_by_default_is_told_about_its_content_type(serve):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = serve(workers=0).post("/v1/assemblies/any/revisions", content=b"{}", headers=headers)
    assert "Content-Type: application/json" in reply.json()["detail"]


def test_options_may_be_a_file_and_an_empty_file_input_counts_as_none(serve):
    options = ("options", ("options.json", json.dumps({"seed": 3}).encode("utf-16")))
    reply = serve().post(
        "/v1/assemblies", files=[*drill.form(), options, ("mask", ("", b""))], headers={"Prefer": "wait=30"}
    )
    assert reply.json()["result"]["request"]["seed"] == 3


def test_the_api_process_loads_no_native_model_code():
    code = "import sys, imagine_api.server; print(*{'numba', 'onnxruntime', 'torch', 'trimesh'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
