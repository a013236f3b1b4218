from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.changes import real_items
from experiments.lifecycle.studies import create_study, update_settings
from experiments.models import Gold
from judgments.models import Annotator
from judgments.outside_answers import OutsideAnswer, store_answers
from phraselab.design.candidate_sets import CandidateSet
from tasks.forced_choice.phrases.pairs import add_phrases
from tasks.rank_two.sentences.candidates import add_sets

PHRASES = [f"adj{number % 7} noun{number}" for number in range(30)]
METHODS = [["bigram"], ["bigram", "compexp"], ["compexp"], ["random"]]


def sentence(number):
    return f"{number:03d}x {number:03d}y {number:03d}z"


SETS = [
    CandidateSet(sentence(n), [sentence(100 + n + step) for step in range(4)], METHODS)
    for n in range(10)
]


@pytest.fixture
def empty(researcher):
    return create_study(slug="odd", task="forced-choice", owner=researcher)


@pytest.fixture
def study(empty):
    add_phrases(study=empty, phrases=PHRASES)
    return empty


@pytest.fixture
def ranking(researcher):
    study = create_study(slug="alike", task="rank-two", owner=researcher)
    add_sets(study=study, sets=SETS)
    return study


def set_protocol(study, **rules):
    return update_settings(study=study, values={}, protocol=rules)


def answer_once(study):
    item, person = real_items(study).first(), Annotator.objects.create(study=study)
    order = list(range(len(item.options)))
    choice = order[: 2 if item.source else 1]
    store_answers(study=study, answers=[OutsideAnswer(person.pk, item.pk, order, choice)])
    return item


def pairs_of(study):
    return [
        tuple(pair) for pair in real_items(study).order_by("pk").values_list("options", flat=True)
    ]


def assert_balanced(study, phrases, per_side=5):
    pairs = pairs_of(study)
    for side in (0, 1):
        assert Counter(pair[side] for pair in pairs) == dict.fromkeys(phrases, per_side)
    assert len({frozenset(pair) for pair in pairs if pair[0] != pair[1]}) == len(pairs)
    linked = real_items(study).order_by("pk").values_list("left__text", "right__text")
    assert list(linked) == pairs


def gold_phrases(count, **fields):
    return [
        Gold(text=f"{label} {number}", label=label, **fields)
        for label in ("acceptable", "deviant")
        for number in range(count)
    ]


def ids_of(rows, *texts):
    return list(rows.filter(text__in=texts).values_list("pk", flat=True))


def csv_file(text, name="table.csv"):
    return SimpleUploadedFile(name, text.encode())
