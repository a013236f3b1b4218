"""The commands and library calls that release 1 documented still work."""

import os
import shlex
import tomllib
from pathlib import Path

import pytest

from server.commands import COMMANDS
from server.main import load
from tests.test_docs import write_examples

MANUAL = tomllib.loads(Path(__file__).with_name("release-1-manual.toml").read_text())


@pytest.mark.parametrize(("name", "options"), MANUAL["options"].items())
def test_a_command_keeps_its_options(name, options):
    known = {flag for each in load(name).params for flag in (*each.opts, *each.secondary_opts)}
    assert set(options.split()) <= known


@pytest.mark.parametrize("example", MANUAL["examples"])
def test_an_example_is_still_understood(example):
    (name,) = (name for name in COMMANDS if f"{example} ".startswith(f"{name} "))
    words = shlex.split(example.removeprefix(name))
    assert load(name).make_context(name, words).args == []


def test_the_library_imports_still_work():
    imports = [line for line in MANUAL["library"].splitlines() if line.startswith("from ")]
    names = {}
    exec("\n".join(imports), names)
    assert callable(names["fit"])


@pytest.mark.skipif(
    not os.environ.get("CI"), reason="Today's manual runs much the same; CI=1 runs it."
)
def test_the_library_examples_still_run(corpus_text, tmp_path, monkeypatch):
    write_examples(tmp_path, corpus_text)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(MANUAL["library"], names)
    assert names["model"].converged
    assert names["pooled"]["score"].notna().all()
