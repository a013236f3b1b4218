import json
import re
import zipfile
from decimal import Decimal

import pytest

from accounts.models import Change
from exchange.archive.parts import parts_of
from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from experiments.models import Item, Study
from experiments.registry import all_tasks
from jobs.run import Cancelled, Run
from judgments.models import Annotator, Decision
from judgments.pay.accounts import statement
from judgments.pay.ledger import record_payments
from judgments.quality.exclusion import exclude
from modeling.freshness import is_current
from modeling.planning.models import Plan
from modeling.refitting import current_result, reproduce
from phraselab.errors import InputError
from tests.exchange.conftest import PLATFORM_ID
from tests.support.crowd import Person, open_study, set_to


@pytest.fixture
def archived(tmp_path):
    def archive(study):
        archive_study(study=study, path=tmp_path / "study.zip")
        return tmp_path / "study.zip"

    return archive


def edited(path, member, old, new):
    target = path.with_name("edited.zip")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(target, "w") as file:
        for name in source.namelist():
            text = source.read(name).decode()
            assert member not in name or old in text
            file.writestr(name, text.replace(old, new, 1) if member in name else text)
    return target


def test_a_restored_study_exports_the_same_tables(any_study, archived, exported, researcher):
    copy = restore_study(path=archived(any_study), slug="copy", owner=researcher)
    before, after = exported(any_study), exported(copy)
    for table in before.glob("*.csv"):
        assert (after / table.name).read_bytes() == table.read_bytes()
    for part in parts_of(copy.task):
        logged = part.model is Change  # the restoring itself
        assert part.rows(copy).count() == part.rows(any_study).count() + logged
    facts = [json.loads((folder / "provenance.json").read_bytes()) for folder in (before, after)]
    assert {key for key in facts[0] if facts[0][key] != facts[1][key]} == {"study", "exported_at"}
    assert copy in Study.objects.visible_to(researcher)


def test_the_result_travels_and_can_be_computed_again(ranking_study, archived):
    result = current_result(Run(), ranking_study)
    copy = restore_study(path=archived(ranking_study), slug="copy")
    assert is_current(copy)
    assert copy.results.get().analysis == result.analysis == reproduce(Run(), copy.results.get())


def test_everything_that_belongs_to_a_study_has_a_place():
    handled_apart = {"ProlificStudy", "Protocol", "Result", "PredictorSource", "UnfinishedEdit"}
    relations = Study._meta.get_fields(include_hidden=True)
    related = {r.related_model.__name__ for r in relations if r.auto_created and r.is_relation}
    assert related - handled_apart <= {
        part.model.__name__ for task in all_tasks() for part in parts_of(task)
    }


def test_secrets_and_leases_stay_behind(pairs_study, archived):
    Study.objects.update(state="open")
    pairs_study.items.update(taken=4)
    Annotator.objects.update(holding=True, hand=[{"item": 1}])
    path = archived(pairs_study)
    with zipfile.ZipFile(path) as file:
        text = b"".join(map(file.read, file.namelist())).decode()
    token = pairs_study.annotators.earliest("pk").token
    for secret in (PLATFORM_ID, "the-preview", pairs_study.preview_key, token):
        assert secret not in text
    copy = restore_study(path=path, slug="copy")
    assert copy.state == "paused"
    assert set(copy.items.filter(kind="real").values_list("taken", flat=True)) == {3}
    assert not copy.annotators.filter(holding=True).exists()


@pytest.mark.parametrize(
    ("member", "old", "new", "message"),
    [
        ("manifest", '"version": 2', '"version": 99', "newer Phraselab"),
        ("manifest", '"modeling",', '"later",', "newer Phraselab"),
        ("manifest", '"provenance": {', '"provenance": {"a": ' + "[" * 300, "nested"),
        ("manifest", "study archive", "backup", "not a Phraselab study archive"),
        ("manifest", '"overlap": 4', '"overlap": -4', "overlap"),
        ("manifest", '"judgments.answer": 148', '"judgments.answer": 149', "damaged"),
        ("judgments.answer", '"[0]"', '"[7]"', "does not fit its item"),
        ("judgments.answer", ",900,", ',"fast",', "wrong values in response_ms"),
        ("judgments.answer", '"item_id"', '"study_id"', "damaged"),
        ("judgments.annotator", '"completed"', '"king"', "wrong values in status"),
        ("experiments.item", '"real"', "null", "damaged"),
    ],
)
def test_a_damaged_archive_restores_nothing(pairs_study, archived, member, old, new, message):
    with pytest.raises(InputError, match=message):
        restore_study(path=edited(archived(pairs_study), member, old, new), slug="copy")
    assert Study.with_unseen.count() == 1


def test_a_taken_name_and_a_cut_file_are_refused(pairs_study, archived):
    path = archived(pairs_study)
    with pytest.raises(InputError, match="already a study called “pairs”"):
        restore_study(path=path)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(InputError, match=r"study\.zip is damaged"):
        restore_study(path=path, slug="copy")


def test_pay_exclusions_and_the_plan_travel_without_platform_ids(db, archived, researcher):
    study = open_study(pairs=20, platform="prolific", session_length=3)
    Study.objects.update(pay_per_answer="0.10")
    entries = [{"PROLIFIC_PID": f"worker{n}", "SESSION_ID": f"visit{n}"} for n in range(2)]
    people = [Person(study, entry=entry) for entry in entries]
    for person in people:
        person.work()
    quitter = Person(study, entry={"PROLIFIC_PID": "worker2", "SESSION_ID": "visit2"})
    quitter.work(2), quitter.post("finish")
    record_payments(study=study, approved=[people[1].row.submissions.get().pk], user=researcher)
    exclude(annotator=people[0].row, reason="Guessing", user=researcher)
    plan = {
        "basis": {},
        "assumptions": {"effect": 0.2},
        "items": 20,
        "currency": "USD",
        "sizes": [],
    }
    Plan.objects.create(study=study, **plan)
    path = archived(study)
    with zipfile.ZipFile(path) as file:
        assert not re.search(rb"worker\d|visit\d", b"".join(map(file.read, file.namelist())))

    copy = set_to(restore_study(path=path, slug="copy"), "open")
    assert Decision.objects.get(annotator__study=copy).made_by == "researcher"
    assert Plan.objects.filter(study=copy, **plan).exists()
    money = statement(copy)  # what is still owed is paid from the original, which has the ids
    amounts = (money.cost, money.paid, money.due, money.unclaimed)
    assert amounts == tuple(map(Decimal, ("0.80", "0.30", "0", "0.50")))
    Person(copy, entry={"PROLIFIC_PID": "worker0", "SESSION_ID": "another"})
    assert copy.annotators.count() == 3


def test_a_cancelled_restore_leaves_nothing(pairs_study, archived):
    def cancel(fraction, message):
        if fraction > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        restore_study(path=archived(pairs_study), slug="copy", run=Run(cancel))
    assert Study.with_unseen.count() == 1
    assert not Item.objects.exclude(study=pairs_study).exists()
