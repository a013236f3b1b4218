import csv
import io

import pytest

from experiments.design.uploads import read_items
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from phraselab.tables import read_table
from tests.support.crowd import Person

HEADER = ("prompt", "system", "text", "category")


def outputs(prompts, systems):
    """A later system's text ends in a higher number, which `prefer_higher` goes by."""
    return [
        (f"Prompt {p}", f"model-{s}", f"Reply to {p}: {s}", ("code", "prose")[p % 2])
        for p in range(prompts)
        for s in systems
    ]


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue().encode()


def table_of(rows):
    return read_table(as_csv(rows), "file.csv", header=True)


@pytest.fixture
def upload(tmp_path):
    def store(study, rows, header=HEADER):
        (path := tmp_path / "outputs.csv").write_bytes(as_csv([header, *rows]))
        kind, table = read_items("compare", path)
        return kind.store(study, table, "")

    return store


@pytest.fixture
def make(researcher, upload):
    def study_of(rows, header=HEADER, overlap=1, state="open", **options):
        study = create_study(
            slug="arena", task="compare", owner=researcher, overlap=overlap, options=options
        )
        study.outcome = upload(study, rows, header)
        set_state(study=study, state=state)
        return study

    return study_of


def prefer_higher(trial):
    first, second = (text[-1:] for text in trial["options"])
    return [int(second > first)]


def answer_all(study, limit=10_000, people=1):
    return [trial for _ in range(people) for trial in Person(study).work(limit, prefer_higher)]
