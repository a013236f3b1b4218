from datetime import UTC, datetime

import pytest

from exchange.imports.storing import import_judgments
from experiments.models import Study
from experiments.studies import create_study
from jobs.run import Run
from judgments.erasure import erase
from judgments.models import Annotator, Answer
from modeling.work import current_result
from phraselab.errors import InputError
from phraselab.tables import read_table
from tests.exchange.conftest import records

CROWDFLOWER = """\
_unit_id,_created_at,_golden,_tainted,_worker_id,_city,_ip,better,better_gold,id1,id2,text1,text2
1,12/4/2017 07:13:16,false,false,41,Leeds,192.0.2.1,Text 2,,p,q,red car,wet prime
1,12/4/2017 07:06:43,false,true,42,Paris,192.0.2.2,Text 1,,p,q,red car,wet prime
2,12/4/2017 07:14:00,true,false,41,Leeds,192.0.2.1,Text 2,Text 1,r,s,big dog,dry sum
"""
MTURK = """\
WorkerId,AssignmentStatus,SubmitTime,Input.s_1_a,Input.s_1_b,Input.s_2_a,Input.s_2_b,Answer.pick2,Answer.pick1
A1,Approved,Tue Nov 19 15:37:38 PST 2019,a a,b b,c c,d d,2. d,1. a
A1,Rejected,Tue Nov 19 15:47:38 PST 2019,e e,f f,g g,h h,{},2. f
"""


@pytest.fixture
def study(db):
    return create_study(slug="old", task="forced-choice", pay_per_answer="0.02")


def take(study, text, **options):
    return import_judgments(study=study, table=read_table(text.encode(), "old.csv"), **options)


def choices(study):
    answers = study.answers.order_by("pk").select_related("item")
    return [answer.item.options[answer.choice[0]] for answer in answers]


@pytest.mark.parametrize(
    ("column", "left", "right"),
    [
        *(("chosen", "a a", "D D"), ("choice", "1", "2"), ("choice", "0", "1.0")),
        *(
            ("Response", "Left", "R"),
            ("answer", "A", "Option B"),
            ("judgement", "Poem 1", "Poem 2"),
        ),
        *(("chose_right", "FALSE", "TRUE"), ("chose_left", "1", "0")),
    ],
)
def test_a_choice_in_any_coding(study, column, left, right):
    take(study, f"Participant,Left,Right,{column}\np1,a a,b b,{left}\np2,c c,d d,{right}\n")
    assert choices(study) == ["a a", "d d"]
    assert list(study.items.values_list("answered", "taken")) == [(1, 1), (1, 1)]


def test_the_deviance_papers_columns(study):
    result = take(study, "unit_id,an1,an2,which_makes_more_sense\n7,a a,b b,2\n8,c c,a a,1\n")
    assert choices(study) == ["b b", "c c"]
    assert "No column names the annotator" in result["notes"][0]
    assert study.stimuli.count() == 3


def test_a_crowdflower_report(study):
    take(study, CROWDFLOWER)
    tainted, real, gold = study.answers.order_by("pk")
    assert choices(study) == ["red car", "wet prime", "dry sum"]
    assert real.answered_at == datetime(2017, 12, 4, 7, 13, 16, tzinfo=UTC)
    assert (gold.gold, gold.correct, gold.annotator.gold_seen) == (True, False, 1)
    assert tainted.annotator.decisions.get().excluded
    assert list(Answer.objects.counted(study)) == [real]
    assert (real.annotator.platform_id, real.annotator.pseudonym[0]) == ("41", "p")
    stored = str([*Annotator.objects.values(), *Study.objects.values()])
    assert "192.0.2" not in stored and "Leeds" not in stored
    assert not study.submissions.exists()


def test_an_mturk_batch_unrolls_and_excludes_only_the_rejected_assignment(study):
    result = take(study, MTURK)
    assert choices(study) == ["a a", "d d", "f f"]
    assert Answer.objects.counted(study).count() == 2
    assert "Skipped 1 question without an answer." in result["notes"]


def test_an_address_used_as_an_id_is_not_stored(study):
    take(study, "subject,left,right,chosen\n192.0.2.1,a,b,a\n192.0.2.1,c,d,c\n192.0.2.2,a,b,b\n")
    assert [person.answers for person in study.annotators.order_by("pk")] == [2, 1]
    assert "192.0" not in str(list(Annotator.objects.values()))


@pytest.mark.parametrize("text", [CROWDFLOWER, MTURK], ids=["crowdflower", "mturk"])
def test_twice_adds_nothing_even_reordered(study, text):
    added = take(study, text)["added"]
    header, *rows = text.splitlines()
    for again in (text, "\n".join([header.upper(), *reversed(rows), rows[0]])):
        assert take(study, again)["added"] == 0
    assert study.answers.count() == added


def test_a_longer_report_adds_only_its_new_rows_and_keeps_true_repeats(study):
    text = "worker,left,right,chosen\nw,a,b,a\nw,a,b,a\n"
    assert take(study, text)["added"] == 2
    result = take(study, text + "w,a,b,a\nv,a,b,b\n")
    assert (result["added"], result["skipped"], result["annotators"]) == (2, 2, 1)


def test_the_same_file_does_not_bring_back_an_erased_person(study):
    take(study, CROWDFLOWER)
    erase(annotator=study.annotators.get(platform_id="41"))
    assert take(study, CROWDFLOWER)["added"] == 0


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("w,a,b,a,,\nw,c,d,x x,,", "row 3: the choice “x x” is neither “c” nor “d”"),
        ("w,a,b,a,,\nw,c,c,c,,", "row 3: “c” is paired with itself"),
        ("w,a,b,a,,\n,c,d,c,,", "row 3: “worker” is empty"),
        ("w,a,b,1,,\nw,c,d,1,,", "holds only 1"),
        ("w,a,b,0,,\nw,c,d,2,,", "both 0 and 2"),
        ("w,a,b,yes,,\nw,c,d,no,,", "does not say which side"),
        ("w,a,b,a,900,\nw,c,d,c,-1,", "row 3: -1 in “rt” cannot be a response time"),
        ("w,a,b,a,,3/4/2020 10:00", "row 2: .* in “timestamp” could have the day or the month"),
    ],
)
def test_a_bad_row_stores_nothing(study, rows, message):
    with pytest.raises(InputError, match=message):
        take(study, f"worker,left,right,choice,rt,timestamp\n{rows}\n")
    assert not (study.answers.exists() or study.items.exists() or study.annotators.exists())


def test_a_failure_while_storing_undoes_everything(study):
    def cancel(fraction, message):
        if fraction > 0.9:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        take(study, CROWDFLOWER, progress=cancel)
    assert not (study.answers.exists() or study.stimuli.exists() or study.annotators.exists())


def test_columns_are_asked_for_rather_than_guessed(study):
    text = "who,s1,s2,pick,block,secs\nw,a a,b b,2,1,1.25\nw,c c,d d,1,2,0.8\n"
    with pytest.raises(InputError, match="say which column holds “chosen”"):
        take(study, text)
    take(study, text, columns={"chosen": "PICK", "annotator": "who", "response_ms": "secs"})
    assert choices(study) == ["b b", "c c"]
    assert [answer.response_ms for answer in study.answers.order_by("pk")] == [1250, 800]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
def test_our_own_export_comes_back_whole(any_study, exported, extension):
    table = read_table(exported(any_study, extension) / f"judgments.{extension}")
    assert import_judgments(study=any_study, table=table)["added"] == 0
    copy = create_study(slug="copy", task=any_study.task)
    import_judgments(study=copy, table=table)
    before, after = (records(exported(each) / "judgments.csv") for each in (any_study, copy))
    assert after == before


def test_simulated_answers_never_enter_a_real_study(pairs_study, study, exported):
    Study.objects.filter(pk=pairs_study.pk).update(simulated=True)
    with pytest.raises(InputError, match="simulated answers"):
        import_judgments(study=study, table=read_table(exported(pairs_study) / "judgments.csv"))


def test_rank_two_from_texts_alone_needs_the_sets(ranking_study):
    text = 'rater,source,first,second\nr,Source 1.,"C, 1.","A, 1."\n'
    take(ranking_study, text)
    answer = ranking_study.answers.latest("pk")
    assert (answer.item.source, answer.choice, answer.order) == ("Source 1.", [2, 0], [])
    assert current_result(Run(), ranking_study).judgments == 6 * 3 + 1
    with pytest.raises(InputError, match=r"row 2: the candidates for “Source 9.” are not known"):
        take(ranking_study, text.replace("Source 1", "Source 9"))
    with pytest.raises(InputError, match=r"row 2: “C, 2.” is not a candidate"):
        take(ranking_study, text.replace("C, 1", "C, 2"))


def test_rank_two_from_numbered_columns(db):
    study = create_study(slug="wide", task="rank-two")
    text = "rater,source,c1,c2,c3,first,second\nr,S,x,y,z,3,1\ns,S,z,x,y,2,3\n"
    take(study, text, columns={"options": "c#"})
    answers = study.answers.order_by("pk").values_list("order", "choice")
    assert list(answers) == [([0, 1, 2], [2, 0]), ([2, 0, 1], [0, 1])]
    with pytest.raises(InputError, match="row 3: “S” has other candidates"):
        take(study, text.replace("z,x,y", "w,x,y"), columns={"options": "c#"})


@pytest.mark.parametrize(
    ("name", "answers", "people", "on_the_right", "excluded"),
    [
        ("crowdflower-deepspeare.csv", 1000, 136, 475, 0),
        ("mturk-blimp.csv.xz", 8718, 345, 4488, 49),
    ],
)
def test_real_files(study, shared_data, name, answers, people, on_the_right, excluded):
    import_judgments(study=study, table=read_table(shared_data / "formats" / name))
    assert study.answers.count() == answers
    assert len({person.platform_id.split()[0] for person in study.annotators.all()}) == people
    assert (
        sum(choice for (choice,) in study.answers.values_list("choice", flat=True)) == on_the_right
    )
    assert study.answers.filter(annotator__excluded=True).count() == excluded
