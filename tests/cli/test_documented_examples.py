"""Runs the `sh` and `python` blocks of the README and the docs, as a reader would.

A page's blocks run in order, in a folder with the examples, against a live server.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from benchmarks.cluster import ROOT

DOCUMENTED_SERVER = "http://127.0.0.1:8000"
BLOCK = re.compile(r"^```(\w*)\n((?:.*\n)*?)```$", re.MULTILINE)
# Commands that install, deploy, train, measure or never end. The `server_url` fixture is what runs `imagine serve`.
NOT_RUN = re.compile(
    r"^(\w+=\S+ )*(docker|kubectl|kustomize|make|git|cd|source|\.|\S*pip|\S*pytest) "
    r"|imagine (serve|worker|train|export|evaluate)\b|-m venv"
    r"|imagine_training|benchmarks|deploy/|docker/|REDIS_URL"
)


def scripts(page):
    blocks = BLOCK.findall(page.read_text())
    shell = "".join(text for language, text in blocks if language in ("sh", "bash")).replace("\\\n", "")
    found = {
        "sh": "\n".join(line for line in shell.splitlines() if not NOT_RUN.search(line)),
        "python": "".join(text for language, text in blocks if language == "python"),
    }
    return [pytest.param(kind, text, id=f"{page.name}-{kind}") for kind, text in found.items() if text.strip()]


SCRIPTS = [script for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] for script in scripts(page)]


def test_the_examples_are_found():
    assert {"api.md-sh", "command-line.md-sh", "command-line.md-python"} <= {script.id for script in SCRIPTS}


@pytest.mark.parametrize(("kind", "script"), SCRIPTS)
def test_the_examples_run(kind, script, table, server_url):
    assert "://" not in script.replace(DOCUMENTED_SERVER, ""), "an example may call only the local server"
    programs = Path(sys.executable).parent
    shutil.copytree(ROOT / "examples", table / "examples")
    (table / ".venv").mkdir()
    (table / ".venv/bin").symlink_to(programs)
    # With no `--fail`, curl would call a refusal a success.
    shell = ["bash", "-euo", "pipefail", "-c", 'curl() { command curl --fail-with-body "$@"; }; eval "$0"']
    command = [*(shell if kind == "sh" else [sys.executable, "-c"]), script.replace(DOCUMENTED_SERVER, server_url)]
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    run = subprocess.run(command, cwd=table, env=environment, capture_output=True, text=True, timeout=900)
    assert run.returncode == 0, run.stdout + run.stderr
