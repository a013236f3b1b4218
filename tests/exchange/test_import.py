import shlex
from datetime import UTC, datetime

import pytest

from exchange.imports.storing import import_judgments
from experiments.lifecycle.studies import create_study
from experiments.models import Study
from jobs.run import Run
from judgments.models import Annotator, Answer
from modeling.refitting import current_result
from phraselab.errors import InputError
from phraselab.tables import read_table
from tests.exchange.conftest import assert_counters_agree, choices, records, take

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
        *(("choseLeft", "1", "0"), ("chose.first", "yes", "no"), ("right_won", "0", "1")),
        *(("response", "ArrowLeft", "ArrowRight"), ("response", "l", "r")),
    ],
)
def test_a_choice_in_any_coding(study, column, left, right):
    take(study, f"Participant,Left,Right,{column}\np1,a a,b b,{left}\np2,c c,d d,{right}\n")
    assert choices(study) == ["a a", "d d"]
    assert list(study.items.values_list("answered", "taken")) == [(1, 1), (1, 1)]


def test_the_deviance_papers_columns(study):
    result = take(study, "unit_id,an1,an2,which_makes_more_sense\n7,a a,b b,2\n8,c c,a a,1\n")
    assert choices(study) == ["b b", "c c"]
    assert "No column names the annotator" in result["notes"][1]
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
    assert study.annotators.get().answers == 3
    assert_counters_agree(study)
    assert "Skipped 1 question without an answer." in result["notes"]


def test_an_address_used_as_an_id_is_not_stored(study):
    take(study, "subject,left,right,chosen\n192.0.2.1,a,b,a\n192.0.2.1,c,d,c\n192.0.2.2,a,b,b\n")
    assert [person.answers for person in study.annotators.order_by("pk")] == [2, 1]
    assert "192.0" not in str(list(Annotator.objects.values()))


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("model_a,model_b,winner_model_a", "1", "0"),
        ("model_a,model_b,winner", "model_a", "model_b"),
        ("text_a,text_b,b_preferred", "false", "true"),
        ("sentence1,sentence2,chose_sentence1", "1", "0"),
        ("Input.left_text,Input.right_text,Answer.better", "left", "right"),
    ],
)
def test_a_code_is_known_by_the_names_of_the_columns(study, header, first, second):
    take(study, f"rater,{header}\nr,a a,b b,{first}\nr,c c,d d,{second}\n")
    assert choices(study) == ["a a", "d d"]


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        *(("left,right,response", *keys) for keys in ("al", "fj", "zm", "ak", "br", "13")),
        *(("left,right,winner", "1", "0"), ("left,right,selected", "0", "1")),
        *(("left,right,chose_left", "1", "2"), ("sentence1,sentence2,response", "1", "0")),
    ],
)
def test_other_codes_are_asked_for(study, header, first, second):
    text = f"rater,{header}\nr,a a,b b,{first}\nr,c c,d d,{second}\n"
    with pytest.raises(InputError, match=f"--codes '{first}=MEANING,{second}=MEANING'"):
        take(study, text)
    take(study, text, codes=f"{first.upper()}=left, {second}=right")
    assert choices(study) == ["a a", "d d"]


@pytest.mark.parametrize(
    "header",
    [
        *("list,sentence1,sentence2,key", "response,left,right,answer"),
        *("choice,cond_a,cond_b,x", "text1,text2,model_a,model_b"),
    ],
)
def test_a_column_is_never_known_by_its_values(study, header):
    with pytest.raises(InputError, match="say which column"):
        take(study, f"participant,{header}\np,1,a a,b b,2\np,2,c c,d d,1\n")


def test_ties_timeouts_and_instructions_are_skipped_and_counted(study):
    rows = ["a,b,0,700", "c,d,null,null", "NA,NA,0,9000", ",,space,", "e,f,Tie,5", "g,h,1,800"]
    result = take(study, "left,right,response,rt\n" + "\n".join(rows))
    assert choices(study) == ["a", "h"]
    assert (result["added"], result["skipped"], result["ties"]) == (2, 4, 1)


def test_a_code_for_no_answer_leaves_the_usual_reading_of_the_others(study):
    text = "left,right,choice,gold\na,b,1,NA\nc,d,0,NA\ne,f,2,NA\n"
    assert take(study, text, codes="0=none")["skipped"] == 1
    assert choices(study) == ["a", "f"]


def test_a_phrase_is_never_taken_for_a_tie_or_a_mark(study):
    take(study, "left,right,chosen\ntie,scarf,tie\nNA,null,null\nhat,cap,tie\nx,y,NA\n")
    assert choices(study) == ["tie", "null"]


def test_a_defeat_in_one_column_may_be_a_tie_in_another(study):
    text = "model_a,model_b,winner_model_a,winner_tie\na,b,0,1\nc,d,0,0\n"
    assert (take(study, text)["ties"], choices(study)) == (1, ["d"])


def test_small_response_times_are_asked_about(study):
    text = "left,right,chosen,rt\na,b,a,1.5\n"
    with pytest.raises(InputError, match=r"seconds or milliseconds.*--time-unit"):
        take(study, text)
    take(study, text, time_unit="s")
    assert study.answers.get().response_ms == 1500


def test_pcibex_events_other_than_answers_are_left_out(study):
    names = [
        "Results reception time",
        "MD5 hash of participant's IP address",
        "Parameter",
        "Value",
        "left",
        "right",
    ]
    comments = "".join(f"# {number}. {name}.\n" for number, name in enumerate(names, 1))
    rows = "1,h,_Trial_,Start,a,b\n1,h,Selection,right,a,b\n2,h,Selection,right,a,b\n"
    take(study, f"# Columns below this comment are as follows:\n{comments}{rows}")
    assert choices(study) == ["b", "b"]
    assert study.annotators.count() == 2  # who shared an address


def test_only_the_unknown_code_is_asked_for_as_a_shell_takes_it(study):
    rows = "rater,left,right,choice\np,a,b,left\np,c,d,can't say\np,e,f,right\n"
    with pytest.raises(InputError) as refusal:
        take(study, rows)
    (codes,) = shlex.split(str(refusal.value).partition("--codes")[2].removesuffix("."))
    assert take(study, rows, codes=codes.replace("MEANING", "tie"))["ties"] == 1
    assert choices(study) == ["a", "f"]


@pytest.mark.parametrize("name", ["prompt", "Question", "context"])
def test_a_pair_is_one_item_either_way_round_and_another_under_another_prompt(
    study, exported, name
):
    rows = ["p,Red?,yes,no,yes", "q,Red?,no,yes,yes", "p,Wet?,yes,no,no"]
    assert take(study, f"rater,{name},left,right,chosen\n" + "\n".join(rows))["items"] == 2
    written = records(exported(study) / "judgments.csv")
    names = ("prompt", "left", "right", "chosen")
    assert [",".join(map(row.get, names)) for row in written] == [row[2:] for row in rows]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("w,a,b,a,,\nw,c,d,x x,,", "row 3: the choice “x x” is neither “c” nor “d”"),
        ("w,a,b,a,,\nw,c,c,c,,", "row 3: “c” is paired with itself"),
        ("w,a,b,a,,\n,c,d,c,,", "row 3: “worker” is empty"),
        ("w,a,b,1,,\nw,c,d,1,,", "holds “1”. What does each mean.* --codes"),
        ("w,a,b,0,,\nw,c,d,2,,", "holds “0”, “2”"),
        ("w,a,b,yes,,\nw,c,d,no,,", "holds “yes”, “no”"),
        ("w,a,b,a,900,\nw,c,d,c,-1,", "row 3: -1 in “rt” cannot be a response time"),
        ("w,a,b,a,,3/4/2020 10:00", "row 2: .* in “timestamp” could have the day or the month"),
    ],
)
def test_a_bad_row_stores_nothing(study, rows, message):
    with pytest.raises(InputError, match=message):
        take(study, f"worker,left,right,choice,rt,timestamp\n{rows}\n")
    assert not (study.answers.exists() or study.items.exists() or study.annotators.exists())


def test_columns_are_asked_for_rather_than_guessed(study):
    text = "who,s1,s2,pick,block,secs\nw,a a,b b,2,1,1.25\nw,c c,d d,1,2,0.8\n"
    with pytest.raises(InputError, match="say which column holds “chosen”, as in --map chosen="):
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
    assert_counters_agree(copy)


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


def test_a_source_may_have_several_candidate_sets(db):
    study = create_study(slug="wide", task="rank-two")
    text = "rater,source,c1,c2,c3,first,second\nr,S,x,y,z,z,x\ns,S,w,x,y,x,y\nt,S,w,x,y,w,NA\n"
    result = take(study, text, columns={"options": "c#"})
    assert (result["added"], result["items"], result["skipped"]) == (2, 2, 1)
    take(study, "rater,source,first,second\nu,S,w,x\n")
    assert list(study.items.order_by("pk").values_list("answered", flat=True)) == [1, 2]
    with pytest.raises(InputError, match="row 2: “S” has several candidate sets"):
        take(study, "rater,source,first,second\nv,S,x,y\n")


def test_positions_that_fit_both_ways_of_counting_are_asked_about(db):
    study = create_study(slug="wide", task="rank-two")
    text, columns = "rater,source,c1,c2,c3,first,second\nr,S,x,y,z,2,1\n", {"options": "c#"}
    with pytest.raises(InputError, match="--codes 0=first or 1=first"):
        take(study, text, columns=columns)
    take(study, text, columns=columns, codes="0=first")
    assert choices(study) == ["z"]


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
    assert study.annotators.count() == study.imports.get().people == people
    sides = study.answers.values_list("order", "choice")
    assert sum(order.index(choice[0]) for order, choice in sides) == on_the_right
    assert Answer.objects.counted(study).count() == answers - excluded
