"""What any task's items and options can do: own columns, groups, details."""

import json
from collections import Counter

import pytest

from experiments.changes import real_items
from experiments.design.materials import review
from experiments.design.uploads import read_items
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study, update_study
from phraselab.errors import InputError
from tests.contract.conftest import exported, opened, work_through, write_csv
from tests.support.crowd import Person, answers_per_item

pytestmark = pytest.mark.django_db
VERSIONS = [("left", "right", "Item group")] + [
    (f"good {group} {version}", f"bad {group} {version}", f"g{group}")
    for group in range(5)
    for version in range(3)
]


def groups_of(trials):
    return sorted(trial["options"][0].split()[1] for trial in trials)


def test_a_person_gets_one_item_of_a_group_even_when_dealt_ahead(tmp_path):
    study = opened("forced-choice", VERSIONS, tmp_path)
    for _ in range(3):
        person = Person(study)
        assert groups_of(person.work(ahead=10)) == list("01234")
        assert person.status == "done"
    assert answers_per_item(study) == [1] * 15
    preview = Person(study, entry={"preview": study.preview_key})
    assert groups_of(preview.work()) == list("01234")


def test_a_later_file_joins_the_groups_of_an_earlier_one(tmp_path):
    study = opened("forced-choice", VERSIONS[:8], tmp_path)
    upload, table = read_items(
        study.task, write_csv(tmp_path / "b.csv", VERSIONS[:1] + VERSIONS[8:])
    )
    upload.store(study, table, "")
    assert list(Counter(study.items.values_list("group", flat=True)).values()) == [3] * 5


def test_nobody_waits_for_an_item_whose_group_they_have_been_shown(tmp_path):
    study = opened("forced-choice", VERSIONS[:3], tmp_path)
    slow = Person(study)
    slow.time_out()
    study.items.filter(pk=slow.row.hand[0]["item"]).update(retired=True)
    assert slow.refresh().status == "full"


def test_own_columns_keep_their_cells_and_give_way_to_our_names(tmp_path):
    rows = [("left", "right", "gold", "group", "Freq (log)"), ("a", "b", "007", "x", "1,50")]
    study = opened("forced-choice", [*rows, ("c", "d", "", "x", "NA")], tmp_path)
    assert len(work_through(study, people=1)[0]) == 2  # "group" is a mere column
    for name in "judgments", "items":
        table = exported(study, tmp_path / name)[name]
        gold = "own_gold" if name == "judgments" else "gold"
        cells = {(row[gold], row["group"], row["Freq (log)"]) for row in table}
        assert cells == {("007", "x", "1,50"), ("", "x", "NA")}


def test_a_list_keeps_its_columns_through_a_new_pairing(tmp_path):
    rows = [("phrase", "kind"), *((f"phrase {n}", f"k{n}") for n in range(12))]
    study = opened("forced-choice", rows, tmp_path)
    set_state(study=study, state="draft")
    update_study(study=study, seed=2)
    table = exported(study, tmp_path / "export")["predictors"]
    assert [(row["phrase"], row["kind"]) for row in table] == rows[1:]


def test_a_column_that_differs_by_candidate_follows_strikes_and_the_order_shown(tmp_path):
    rows = [("source", "candidate", "genre", "length")]
    rows += [("Source.", text, "news", str(len(text))) for text in ("a", "bb", "ccc", "dddd")]
    study = opened("rank-two", rows, tmp_path)
    set_state(study=study, state="draft")
    review(study=study, action="strike", ids=[study.sentences.get(text="bb").pk])
    assert real_items(study).get().columns == {"genre": "news", "length": ["1", "3", "4"]}
    set_state(study=study, state="open")
    work_through(study)
    for row in exported(study, tmp_path / "export")["judgments"]:
        assert json.loads(row["length"]) == [str(len(text)) for text in json.loads(row["options"])]


def test_annotators_get_only_the_shown_details(tmp_path):
    study = opened("toy", [("statement",), ("It is.",)], tmp_path, options={"hint": "Think."})
    trial = Person(study).trial
    assert trial["hint"] == "Think." and set(trial) == {"id", "source", "options", "hint"}


def test_options_are_checked_recorded_and_fixed_while_open(tmp_path, signed_in, researcher):
    with pytest.raises(InputError, match=r"no option “scale”\W Its options are: verdicts, hint"):
        create_study(slug="bad", task="toy", options={"scale": 7})
    with pytest.raises(InputError, match=r"verdicts: .* less than or equal to 3"):
        create_study(slug="bad", task="toy", options={"verdicts": "4"})
    study = opened("toy", [("statement",), ("It is.",)], tmp_path, owner=researcher)
    url = "/api/v1/studies/study/"
    changed = signed_in.patch(url, {"options": {"hint": "Think."}}, "application/json")
    assert changed.json()["options"] == {"verdicts": 3, "hint": "Think."}
    refused = signed_in.patch(url, {"options": {"verdicts": 2}}, "application/json")
    assert refused.status_code == 400 and "Return it to draft" in refused.text
    assert "Changed: hint." in signed_in.post("/studies/study/settings/task/", follow=True).text
    hints = [version.values["options"]["hint"] for version in study.settings_versions.all()]
    assert hints == ["", "Think.", ""]
