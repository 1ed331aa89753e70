"""The OpenAPI document is true, and no request that can be derived from it breaks the server."""

import re
from contextlib import suppress
from unittest import SkipTest

import pytest
import schemathesis
from benchmarks import drill
from benchmarks.cluster import DRILL, Cluster
from hypothesis import HealthCheck, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from imagine_api import schemas
from imagine_api.problems import Problem
from imagine_workers.requests import MatchRequest, ReassemblyRequest

CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("fuzzed"), tasks=DRILL, max_jobs_per_key=2000) as cluster:
        yield cluster.api().wait_until_ready()


@pytest.fixture(scope="module")
def document(api):
    return schemathesis.openapi.from_url(f"{api.url}/openapi.json")


@pytest.fixture
def real_ids(api):
    """Random ids only ever reach a 404. The job has failed, since the drill's results follow no schema."""
    made = api.client.post("/v1/collections", files={"pieces": ("0", drill.script())}, headers={"Prefer": "wait=30"})
    job = drill.post(api.client, wait=30, refuse=True)
    return {"collection_id": made.json()["result"]["collection"], "job_id": job.json()["id"]}


def test_no_request_gives_a_server_error_or_an_undocumented_answer(api, document, real_ids):
    for operation in (found.ok() for found in document.get_all_operations()):
        for mode in schemathesis.GenerationMode:

            @given(operation.as_strategy(generation_mode=mode))
            @settings(max_examples=8, derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
            def fuzz(case):
                ids = real_ids.keys() & (case.path_parameters or {}).keys()
                case.call_and_validate(checks=CHECKS)
                if ids and case.method != "DELETE":
                    case.path_parameters |= {name: real_ids[name] for name in ids}
                    case.call_and_validate(checks=CHECKS)

            with suppress(Unsatisfiable, SkipTest):  # some routes take nothing that could be wrong
                fuzz()
        assert f'method="{operation.method.upper()}",route="{operation.path[:-1]}' in api.client.get("/metrics").text


@pytest.mark.parametrize("model", [schemas.Job, schemas.Revision, Problem, MatchRequest, ReassemblyRequest])
def test_the_examples_are_valid(model):
    [example] = model.model_json_schema()["examples"]
    assert isinstance(model.model_validate(example), model)


def test_the_docs_page_needs_no_other_host(api):
    page = api.client.get("/docs")
    assets = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert [(url[0], api.client.get(url).status_code) for url in assets] == [("/", 200)] * 3
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert "://" not in page.text
