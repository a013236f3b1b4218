"""Second files, corrections and undoing."""

import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from exchange.imports.options import Unclear
from exchange.imports.undoing import undo_import
from experiments.lifecycle.studies import create_study
from experiments.storage import edits
from jobs.run import Run
from judgments.erasure import erase
from judgments.models import Annotator, Answer
from judgments.quality.exclusion import exclude
from phraselab.errors import InputError
from tests.exchange.conftest import assert_counters_agree, choices, records, take
from tests.exchange.test_import import CROWDFLOWER, MTURK
from tests.support.crowd import Person, open_study

NUMBERED = "subject,left,right,chosen\n1,a,b,a\n1,c,d,c\n2,a,b,b\n"
LATER = CROWDFLOWER + "3,12/5/2017 09:00:01,false,false,41,,,Text 1,,t,u,old hat,new cap\n"


@pytest.fixture(params=["at once", "in steps"])
def any_size(request, monkeypatch):
    if request.param == "in steps":
        monkeypatch.setattr(edits, "ROWS_AT_COMMIT", 0)


def moved(study, tmp_path, settings):
    archive_study(study=study, path=tmp_path / "study.zip")
    settings.SECRET_KEY = "that of another installation"
    return restore_study(path=tmp_path / "study.zip", slug="moved")


@pytest.mark.parametrize("text", [CROWDFLOWER, MTURK], ids=["crowdflower", "mturk"])
def test_twice_adds_nothing_even_reordered(study, text):
    added = take(study, text)["added"]
    header, *rows = text.splitlines()
    for again in (text, "\n".join([header.upper(), *reversed(rows), rows[0]])):
        assert take(study, again)["added"] == 0
    assert (study.answers.count(), study.imports.count()) == (added, 1)


def test_a_longer_report_adds_only_its_new_rows_and_keeps_true_repeats(study):
    text = "worker,left,right,chosen\nw,a,b,a\nw,a,b,a\n"
    assert take(study, text)["added"] == 2
    result = take(study, text + "w,a,b,a\nv,a,b,b\n")
    assert (result["added"], result["skipped"], result["annotators"]) == (2, 2, 1)
    assert_counters_agree(study)


def test_a_later_report_whose_seconds_a_spreadsheet_dropped(study):
    take(study, CROWDFLOWER)
    assert take(study, LATER.replace(":16,", ",").replace(":43,", ","), "b.csv")["added"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "left,right,chosen,timestamp\n" + "a,b,a,2024-01-02 10:00:01\n" * 2,
        "subject,left,right,chosen,timestamp\n" + "1,a,b,a,2024-01-02\n" * 2,
        "subject,trial,left,right,chosen,timestamp\n"
        + "".join(f"1,{trial},a,b,a,2024-01-02 10:00:01\n" for trial in (1, 2)),
    ],
)
def test_rows_that_merely_agree_are_kept(study, text):
    assert take(study, text)["added"] == 2


@pytest.mark.parametrize(
    ("first", "second", "people"),
    [
        (NUMBERED, NUMBERED, 4),
        (NUMBERED, NUMBERED + "2,c,d,c\n", 4),
        (NUMBERED, "subject,left,right,chosen\n1,e,f,e\n", 3),
        ("left,right,chosen,timestamp\na,b,a,2024-01-02\n",) * 2 + (2,),
        (NUMBERED.replace("subject", "workerid"),) * 2 + (4,),
        ("left,right,chosen\na,b,a\nc,d,c\n", "left,right,chosen\na,b,a\nc,d,d\n", 2),
    ],
)
def test_ids_that_two_files_share_are_asked_about(study, first, second, people):
    take(study, first, "monday.csv")
    with pytest.raises(Unclear, match="--people new"):
        take(study, second, "tuesday.csv")
    take(study, second, "tuesday.csv", people="new")
    assert take(study, second, "tuesday.csv", people="new")["added"] == 0
    assert study.answers.count() == (first + second).count("\n") - 2
    assert study.annotators.count() == people
    assert_counters_agree(study)


def test_a_later_report_finds_its_own_people_among_namesakes(study):
    take(study, NUMBERED, "a.csv")
    take(study, "subject,left,right,chosen\n1,a,b,b\n", "b.csv", people="new")
    assert take(study, NUMBERED + "1,e,f,e\n", "a2.csv", people="same")["added"] == 1
    assert study.annotators.get(platform_id="1").answers == 3


def test_people_who_answer_again(study):
    take(study, NUMBERED, "a.csv")
    again = NUMBERED.replace("c,d,c", "c,d,d")
    with pytest.raises(Unclear, match="--replace 1 or --people retested"):
        take(study, again, "b.csv", people="same")
    assert take(study, again, "b.csv", people="retested")["added"] == 3
    assert sorted(study.annotators.values_list("answers", flat=True)) == [2, 4]


def test_a_platforms_worker_may_meet_a_pair_again_in_another_batch(study):
    header, row, _ = MTURK.replace("A1", "A1B2C3D4E5").splitlines()
    take(study, f"{header}\n{row}\n")
    other = row.replace("Nov 19", "Nov 26").replace("c c", "x x")
    assert take(study, f"{header}\n{other}\n", "second.csv")["added"] == 2
    assert study.annotators.count() == 1


WRONG = "who,subject,left,right,chosen,other\nw,1,a,b,left,right\nv,1,c,d,left,right\n"


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        (WRONG, {"chosen": "other"}, ["b", "d"]),
        (WRONG, {"annotator": "who"}, ["a", "c"]),
        (WRONG, {"left": "right", "right": "left", "chosen": "other"}, ["a", "c"]),
        (WRONG.replace(",1,", ",s1,"), {}, ["a", "c"]),
        (WRONG.replace(",a,", ",x,"), {}, ["x", "c"]),
        (WRONG.replace("d,left", "d,right"), {}, ["a", "d"]),
    ],
)
def test_a_correction_replaces_and_never_doubles(study, any_size, text, columns, expected):
    take(study, WRONG)
    with pytest.raises(Unclear, match="--replace 1"):
        take(study, text, columns=columns)
    take(study, text, columns=columns, replace=1)
    assert choices(study) == expected
    assert (study.items.count(), study.stimuli.count()) == (2, 4)
    assert list(study.imports.order_by("pk").values_list("state")) == [("undone",), ("imported",)]
    assert_counters_agree(study)


def test_a_file_that_corrects_two_imports_gets_advice_that_works(study):
    take(study, "subject,left,right,chosen\n1,a,b,a\n")
    take(study, "subject,left,right,chosen\n1,a,b,a\n1,c,d,c\n", "later.csv", people="same")
    corrected = "subject,left,right,chosen\n1,a,b,b\n1,c,d,d\n"
    with pytest.raises(Unclear, match="also corrects import 1, undo that first"):
        take(study, corrected, "right.csv", replace=2)
    undo_import(study=study, number=1)
    take(study, corrected, "right.csv", replace=2)
    assert choices(study) == ["b", "d"]


def test_the_same_answers_under_other_ids_are_asked_about(pairs_study, exported):
    rows = records(exported(pairs_study) / "judgments.csv")[:20]
    lines = [f"x,{row['answered_at']},{row['response_ms']},{_pair(row)},left" for row in rows]
    with pytest.raises(Unclear, match="under other ids"):
        take(pairs_study, "\n".join(["worker,timestamp,rt,left,right,chosen", *lines]))


def _pair(row):
    return ",".join('"{}"'.format(row[side].replace('"', '""')) for side in ("left", "right"))


def test_a_correction_keeps_pseudonyms_trials_and_exclusions_by_hand(study, any_size, exported):
    take(study, NUMBERED)
    exclude(annotator=study.annotators.get(platform_id="2"), reason="Asleep")
    before = records(exported(study) / "judgments.csv")
    take(study, NUMBERED.replace("c,d,c", "c,d,d"), replace=1)
    before[1]["chosen"] = "d"
    assert records(exported(study) / "judgments.csv") == before
    assert study.annotators.get(platform_id="2").decisions.get().reason == "Asleep"
    assert_counters_agree(study)


def test_someone_with_only_rejected_work_counts_once_some_is_accepted(study):
    header, _, rejected = MTURK.splitlines()
    take(study, f"{header}\n{rejected}\n")
    assert study.annotators.get().excluded
    take(study, MTURK)
    assert Answer.objects.counted(study).count() == 2
    assert_counters_agree(study)


@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_later_report_neither_doubles_nor_brings_back(study, elsewhere, tmp_path, settings):
    take(study, CROWDFLOWER)
    erase(annotator=study.annotators.get(platform_id="41"))
    if elsewhere:
        study = moved(study, tmp_path, settings)
    assert take(study, CROWDFLOWER)["added"] == 0
    result = take(study, LATER + LATER.splitlines()[-1].replace(",41,", ",42,"), "later.csv")
    assert (result["added"], result["annotators"], study.answers.count()) == (1, 0, 2)
    undo_import(study=study, number=2)
    undo_import(study=study, number=1)
    assert not study.items.exists()
    assert take(study, LATER)["added"] == 1


def test_an_older_export_does_not_bring_back_an_erased_person(pairs_study, exported):
    text = (exported(pairs_study) / "judgments.csv").read_text()
    erase(annotator=pairs_study.annotators.earliest("pk"))
    assert take(pairs_study, text)["added"] == 0


def test_somebody_new_may_have_the_number_of_an_erased_subject(study):
    take(study, NUMBERED)
    erase(annotator=study.annotators.get(platform_id="1"))
    other = "subject,left,right,chosen\n1,e,f,e\n"
    with pytest.raises(Unclear):
        take(study, other, "b.csv")
    assert take(study, other, "b.csv", people="new")["added"] == 1
    assert take(study, NUMBERED)["added"] == 0


def test_undoing_gives_the_study_back_as_it_was(any_study, any_size, exported):
    def tables():
        folder = exported(any_study)
        return {path.name: path.read_text() for path in folder.glob("*.csv")}

    before = tables()
    text = before["judgments.csv"].replace("Source 1", "Other").replace("007", "008")
    first = any_study.annotators.earliest("pk").pseudonym
    assert take(any_study, text.replace(first, "stranger"), people="retested")["items"]
    assert_counters_agree(any_study)
    undo_import(study=any_study, number=1)
    assert tables() == before
    with pytest.raises(InputError, match="already been undone"):
        undo_import(study=any_study, number=1)


def test_undoing_keeps_the_people_and_items_that_a_later_import_needs(study, any_size):
    take(study, NUMBERED)
    take(study, NUMBERED + "1,e,f,e\n3,a,b,a\n")
    assert "import 2" in undo_import(study=study, number=1)["notes"][0]
    assert choices(study) == ["e", "a"]
    assert (study.annotators.count(), study.items.count()) == (2, 2)
    assert_counters_agree(study)
    undo_import(study=study, number=2)
    assert not (study.annotators.exists() or study.items.exists() or study.stimuli.exists())


def test_somebody_at_work_goes_on_after_their_own_answers_are_imported(db, exported):
    study = open_study(pairs=6, overlap=3)
    person = Person(study)
    person.answer()
    take(study, (exported(study) / "judgments.csv").read_text(), people="retested")
    person.work()
    assert study.annotators.get().answers == study.answers.count() == 7


@pytest.mark.parametrize("stop_at", [0.2, 0.3, 0.55, 0.9])
def test_a_cancelled_correction_changes_nothing(study, any_size, stop_at):
    def cancel(fraction, message):
        assert choices(study) == ["a", "c", "b"] and study.annotators.count() == 2
        if fraction >= stop_at:
            raise KeyboardInterrupt

    take(study, NUMBERED)
    with pytest.raises(KeyboardInterrupt):
        take(study, NUMBERED + "3,a,b,a\n3,e,f,e\n", replace=1, run=Run(cancel))
    assert choices(study) == ["a", "c", "b"]
    assert (study.imports.count(), study.stimuli.count()) == (1, 4)
    assert_counters_agree(study)


KILLED = """
import os, signal
from django.db import connection
from exchange.imports.storing import import_judgments
from experiments.storage import edits
from experiments.lifecycle.studies import create_study
from jobs.run import Run
from phraselab.tables import read_table
edits.ROWS_AT_COMMIT = 0
for slug, moment in (("early", 0.9), ("late", 0.95)):
    study = create_study(slug=slug, task="forced-choice")
    connection.close()
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        continue
    run = Run(lambda fraction, _: fraction == moment and os.kill(os.getpid(), signal.SIGKILL))
    import_judgments(study=study, table=read_table({text!r}), run=run)
from experiments.models import Study
from experiments.lifecycle.unseen import clear_leftovers
from judgments.models import Annotator, Answer
assert Answer._base_manager.count() == 6 and not Answer.objects.exists()
clear_leftovers()
for rows in (Answer, Annotator):
    assert set(rows._base_manager.values_list("study__slug", flat=True)) == {{"late"}}
print(sorted(Study.objects.get(slug="late").items.values_list("answered", flat=True)))
"""


def test_a_killed_import_is_dropped_before_its_commit_point_and_completed_after(offline):
    offline.run("study", "list")  # makes the database
    assert offline.python(KILLED.format(text=NUMBERED.encode())).strip() == "[1, 2]"


ROW = st.tuples(st.sampled_from("123"), st.sampled_from(["a,b", "b,a", "c,d"]), st.booleans())
STEP = st.tuples(
    st.lists(ROW, min_size=1, max_size=4), st.sampled_from(["new", "retested", "undo"])
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(STEP, max_size=5))
def test_the_study_holds_exactly_the_imports_that_stand(db, steps):
    study = create_study(slug=f"s{os.urandom(4).hex()}", task="forced-choice")
    standing = {}
    for place, (rows, action) in enumerate(steps):
        if action != "undo":
            lines = "".join(f"{who},{pair},left,{out}\n" for who, pair, out in rows)
            text = f"subject,left,right,chosen,excluded\n{lines}"
            standing[take(study, text, f"{place}.csv", people=action)["import"]] = rows
        elif standing:
            undo_import(study=study, number=min(standing))
            del standing[min(standing)]
        rows = [row for each in standing.values() for row in each]
        assert choices(study) == [pair[0] for _, pair, _ in rows]
        assert Answer.objects.counted(study).count() == sum(not out for *_, out in rows)
        assert not Annotator.objects.filter(answers=0).exists()
        assert_counters_agree(study)
