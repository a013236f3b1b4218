from collections import Counter
from itertools import chain

import pytest

from experiments.changes import real_items
from experiments.design.gold import add_gold
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from experiments.models import Gold
from tasks.best_worst.tuples import add_texts

GOLD = {"best": range(900, 906), "middle": range(500, 504), "worst": range(-906, -900)}


def words(numbers):
    return [f"word {number}" for number in numbers]


def by_number(trial):
    """The answer of somebody to whom the highest number is the best."""
    values = [int(text.split()[1]) for text in trial["options"]]
    return [values.index(max(values)), values.index(min(values))]


def made(texts=30, *, slug="words", gold=False, state="draft", **fields):
    study = create_study(slug=slug, task="best-worst", **fields)
    columns = {"half": ["low" if n < texts / 2 else "high" for n in range(texts)]}
    columns["size"] = [str(n) for n in range(texts)]
    add_texts(study=study, texts=words(range(texts)), columns=columns)
    if gold:
        rows = [Gold(text=text, label=label) for label in GOLD for text in words(GOLD[label])]
        add_gold(study=study, gold=rows)
    set_state(study=study, state=state)
    return study


def tuples_of(study):
    return list(real_items(study).order_by("pk").values_list("options", flat=True))


def appearances(study):
    return Counter(chain(*tuples_of(study)))


def ids_of(study, *numbers):
    return list(study.stimuli.filter(text__in=words(numbers)).values_list("pk", flat=True))


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr("phraselab.design.tuples.PATIENCE", 1_000)
