import csv
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from exchange.export.package import export_study
from exchange.imports.options import Options
from exchange.imports.storing import import_judgments
from experiments.lifecycle.studies import create_study
from experiments.models import Item, Kind
from judgments.models import Annotator, Answer
from judgments.outside_answers import OutsideAnswer, store_answers
from judgments.quality.exclusion import exclude
from phraselab.design.candidate_sets import CandidateSet
from phraselab.tables import read_table
from tasks.forced_choice.phrases.pairs import add_pairs
from tasks.rank_two.sentences.candidates import add_sets

PHRASES = [
    "null",
    "NA",
    "007",
    "-ing form",
    "=1+1",
    'a "b", c',
    "two\nlines",
    "红色 汽车",
    "שלום עולם",
]
START = datetime(2024, 3, 2, 10, tzinfo=UTC)
PLATFORM_ID = "5f8a9b2c3d4e5f6a7b8c9d0"


def answered(study, picks):
    """Four people answer every item, in turn; the last is excluded. One more is a preview."""
    chance, answers = random.Random(1), []
    people = [
        Annotator.objects.create(
            study=study,
            platform="prolific",
            platform_id=f"{PLATFORM_ID}{n}",
            details={"country": "GB"},
            status="completed",
        )
        for n in range(4)
    ]
    Annotator.objects.create(study=study, preview=True, pseudonym="the-preview")
    for item in study.items.order_by("pk"):
        for person in people:
            count = len(item.options)
            order = chance.sample(range(count), count)
            choice, at = chance.sample(order, picks), START + timedelta(seconds=len(answers))
            answers.append(OutsideAnswer(person.pk, item.pk, order, choice, 900 + len(answers), at))
    store_answers(study=study, answers=answers)
    exclude(annotator=people[-1], reason="Guessing")
    study.refresh_from_db()
    return study


@pytest.fixture
def pairs_study(researcher):
    study = create_study(slug="pairs", task="forced-choice", owner=researcher, overlap=4)
    add_pairs(study=study, pairs=[(a, b) for a in PHRASES for b in PHRASES if a < b])
    Item.objects.create(study=study, kind=Kind.GOLD, options=["good idea", "wet prime"], correct=0)
    for n, stimulus in enumerate(study.stimuli.order_by("pk")):
        stimulus.predictors = {"noun_length": n + 3.0, "cosine_add": 1 / (n + 3)}
        stimulus.uploaded = {"surprisal": n / 7} if n else {}
        stimulus.save()
    return answered(study, picks=1)


@pytest.fixture
def ranking_study(researcher):
    study = create_study(slug="ranks", task="rank-two", owner=researcher)
    methods = [["bigram", "compexp"], ["vectorbag"], ["random"], ["bigram"]]
    sets = [CandidateSet(f"Source {n}.", [f"{c}, {n}." for c in "ABCD"], methods) for n in range(6)]
    add_sets(study=study, sets=sets)
    Item.objects.create(study=study, kind=Kind.GOLD, source="Go.", options=list("xyz"), correct=2)
    return answered(study, picks=2)


@pytest.fixture(params=["pairs_study", "ranking_study"])
def any_study(request, db):
    return request.getfixturevalue(request.param)


@pytest.fixture
def exported(tmp_path_factory):
    def export(study, extension="csv"):
        folder = tmp_path_factory.mktemp("export")
        export_study(study=study, folder=folder, extension=extension)
        return folder

    return export


def records(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def study(db):
    return create_study(slug="old", task="forced-choice", pay_per_answer="0.02")


def take(study, text, name="old.csv", *, columns=None, run=None, **options):
    table = read_table(text.encode(), name)
    return import_judgments(
        study=study, table=table, columns=columns, options=Options(**options), run=run
    )


def choices(study):
    answers = study.answers.order_by("pk").select_related("item")
    return [answer.item.options[answer.choice[0]] for answer in answers]


def assert_counters_agree(study):
    """The counters on items and people say what the answers do, and no row is left unseen."""
    counted = Counter(Answer.objects.counted(study).values_list("item", flat=True))
    for item in study.items.filter(kind=Kind.REAL):
        assert item.answered == item.taken == counted[item.pk]
    for person in study.annotators.all():
        theirs = study.answers.filter(annotator=person)
        assert person.answers == theirs.count()
        assert person.real_answers == theirs.filter(gold=False, rejected=False).count()
        assert person.total_ms == sum(filter(None, theirs.values_list("response_ms", flat=True)))
    for model in (Answer, Annotator):
        assert model._base_manager.count() == model.objects.count()
    assert not Item.objects.filter(study__lt=0).exists()
