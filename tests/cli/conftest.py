import os
import sys
from dataclasses import dataclass

import pytest

from imagine_api.cli import main


@dataclass
class Run:
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def environment(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("IMAGINE_")]:
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def imagine(monkeypatch, capsys):
    """Run the command in this process, where the models are loaded only once."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["imagine", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Run(ending.value.code, *capsys.readouterr())

    return run
