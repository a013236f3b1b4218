"""The upward dependencies that import-linter cannot see."""

import re
import tomllib
from collections import Counter
from pathlib import Path

from django.apps import apps

from experiments.registry import all_tasks

ROOT = Path(__file__).parents[1]
_CONTRACTS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]
LAYERS = _CONTRACTS["contracts"][0]["layers"]  # from the top down
TEMPLATES = {"judgments": ["monitor", "annotate"], "modeling": ["planning", "own_models", "ethics"]}


def lines_below(layer):
    """Each line of the source and templates of the Django layers below this one, with its place."""
    for lower in LAYERS[LAYERS.index(layer) + 1 : -1]:
        paths = [path for path in (ROOT / lower).rglob("*.py") if "migrations" not in path.parts]
        for folder in [lower, *TEMPLATES.get(lower, [])]:
            paths += (ROOT / "templates" / folder).rglob("*.html")
        for path in paths:
            for number, line in enumerate(path.read_text().splitlines(), 1):
                yield f"{path.relative_to(ROOT)}:{number}", line


def reverse_uses(layer):
    """A pattern for following a relation backwards, from a lower model to one of this layer."""
    patterns = []
    for model in apps.get_models():
        if not model.__module__.startswith(f"{layer}."):
            continue
        for field in model._meta.fields:
            relation = field.remote_field
            if not relation or relation.hidden or relation.model.__module__.startswith(f"{layer}."):
                continue
            name, owner = relation.get_accessor_name(), relation.model._meta.model_name
            patterns.append(rf"\b{owner}(\.|__){name}(\b|__)")
            if relation.multiple:
                patterns.append(rf"\.{name}\.(all|filter|exclude|exists|count|first|values)")
                patterns.append(rf"\b{name}__(isnull|in)\b")
    return re.compile("|".join(patterns) or "(?!)")


def test_the_pattern_finds_a_relation_followed_backwards():
    found = reverse_uses("judgments").search
    assert found("study.answers.exists()") and found("Q(answers__isnull=False)")
    assert not found("study.items.exists()")


def test_no_layer_follows_a_relation_upwards():
    for layer in LAYERS:
        pattern = reverse_uses(layer)
        assert [place for place, line in lines_below(layer) if pattern.search(line)] == []


def test_no_layer_names_a_higher_one_in_a_string():
    for layer in LAYERS:
        dotted = re.compile(rf"""["']{layer}\.[a-z_]+\.\w+""")
        assert [place for place, line in lines_below(layer) if dotted.search(line)] == []


def test_nothing_below_the_tasks_names_one():
    """A key that is an everyday word, such as `rating`, counts where it is compared with a task."""
    keys = [key.replace("-", "[-_ ]") for key in all_tasks() if "-" in key]
    named = re.compile("|".join([*keys, r"""task(\.key)? ?[!=]= ?["']"""]), re.IGNORECASE)
    assert [place for place, line in lines_below("tasks") if named.search(line)] == []


def test_tests_and_benchmarks_share_only_the_harness():
    others = {"tests": "benchmarks", "benchmarks": "tests", "harness": "(tests|benchmarks)"}
    for folder, other in others.items():
        imported = re.compile(rf"^ *(from|import) {other}\b", re.MULTILINE)
        files = (ROOT / folder).rglob("*.py")
        assert [path.name for path in files if imported.search(path.read_text())] == []


def test_what_the_benchmarks_import_exists():
    """Also in the scripts that they hand to an installation, which no linter reads."""
    statement = re.compile(
        rf"^ *from ((?:{'|'.join(LAYERS)})[\w.]*) import ([\w, ]+)$", re.MULTILINE
    )
    missing = []
    for path in (ROOT / "benchmarks").glob("*.py"):
        for module, names in statement.findall(path.read_text()):
            try:
                exec(f"from {module} import {names}", {})
            except ImportError as error:
                missing.append(f"{path.name}: {error}")
    assert missing == []


def test_no_class_name_is_used_twice():
    paths = [path for layer in LAYERS for path in (ROOT / layer).rglob("*.py")]
    sources = (path.read_text() for path in paths if "migrations" not in path.parts)
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class (\w+)", text))
    assert [name for name, count in names.items() if count > 1] == []
