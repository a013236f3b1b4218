import zipfile

import pytest

from exchange.archive.writing import archive_study
from exchange.imports.undoing import undo_import
from experiments.design.own_columns import item_columns
from experiments.lifecycle.studies import create_study
from jobs.run import Run
from modeling.refitting import current_result
from tests.exchange.conftest import records, take

# For each task: the columns of a question and its answer, and their cells for item N.
QUESTIONS = {
    "forced-choice": ("left,right,chosen", "aN,bN,aN"),
    "rank-two": ("source,c1,c2,c3,first,second", "sN,aN,bN,cN,aN,bN"),
    "rating": ("text,rating", "aN,3"),
    "compare": ("prompt,left,right,winner", "pN,x,y,left"),
    "best-worst": ("Item1,Item2,Item3,Item4,BestItem,WorstItem", "aN,bN,cN,dN,aN,bN"),
}


def table(header, rows):
    return "\n".join([header, *rows])


def stored(study):
    return list(study.items.order_by("pk").values_list("columns", flat=True))


@pytest.mark.parametrize("task", QUESTIONS)
def test_the_items_columns_reach_the_export_and_the_peoples_do_not(db, task, exported, tmp_path):
    study, (names, cells) = create_study(slug="old", task=task), QUESTIONS[task]
    rows = [
        f"w{who},{cells.replace('N', str(n))},topic {n},{n}.5,{gender},secret-town{who},"
        f"192.0.2.{who},secret {who} {n},secret-same"
        for who in range(3)
        for n, gender in enumerate("fmf")
    ]
    header = f"worker,{names},Topic,weight,gender,Wohnort,IPAddress,Anmerkung,city"
    columns = {"options": "c#"} if task == "rank-two" else None
    result = take(study, table(header, rows), columns=columns)
    assert result["kept_columns"] == ["Topic", "weight", "gender"]
    assert set(result["unkept_columns"]) == {"Wohnort", "IPAddress", "Anmerkung", "city"}
    assert "Kept with the items: “Topic”, “weight” and “gender”." in result["notes"]

    folder = exported(study)
    for name in ("judgments", "items", "analysis"):
        found = {(row["Topic"], row["weight"]) for row in records(folder / f"{name}.csv")}
        assert found == {(f"topic {n}", f"{n}.5") for n in range(3)}
    archive_study(study=study, path=tmp_path / "study.zip")
    with zipfile.ZipFile(tmp_path / "study.zip") as archive:
        texts = [
            *map(archive.read, archive.namelist()),
            *(f.read_bytes() for f in folder.iterdir()),
        ]
    assert not any(b"secret-" in text or b"secret 1" in text or b"192.0" in text for text in texts)

    undo_import(study=study, number=1)
    assert item_columns(study) == []


def test_with_one_answer_to_an_item_only_what_cannot_be_the_persons_is_kept(study):
    rows = [
        f"w{who},a{who}{n},b,b,long kind {n},{who}{n}.5,{20 + who},Ort{who},I am w{who} {n},{n}"
        for who in range(3)
        for n in range(2)
    ]
    result = take(study, table("worker,left,right,chosen,kind,size,Alter,Ort,Warum,trial", rows))
    assert result["kept_columns"] == ["kind", "size"]
    assert set(result["unkept_columns"]) == {"Alter", "Ort", "Warum", "trial"}


def test_two_people_who_happen_to_agree_do_not_make_their_trait_the_items(study):
    rows = ["v,a,b,a,f", "w,a,b,a,f", "x,c,d,c,m", "y,e,f,e,f"]
    assert take(study, table("worker,left,right,chosen,Geschlecht", rows))["kept_columns"] == []


def test_ids_in_a_column_that_nobody_mapped_are_not_kept(study):
    rows = [f"A{n // 2}X,a{n},b,b,c{n % 2},{n // 2}" for n in range(6)]
    result = take(study, table("who,left,right,chosen,condition,length_of_stay", rows))
    assert result["kept_columns"] == ["condition"]


def test_values_that_give_a_person_away_are_not_kept_under_any_name(study):
    rows = [
        f"worker{n // 3},a{n},b,b,{'Berlin' * (n % 3 == 0)},worker{n // 3}_{n},192.0.2.1,k{n % 2}"
        for n in range(9)
    ]
    result = take(study, table("worker,left,right,chosen,Stadt,item_key,item_host,kind", rows))
    assert result["kept_columns"] == ["kind"]


@pytest.mark.parametrize("name", ["health_condition", "job_category", "reading_frequency"])
def test_a_word_for_materials_within_a_longer_name_vouches_for_nothing(study, name):
    rows = [f"w{n // 2},a{n},b,b,{n // 2}" for n in range(6)]
    assert take(study, table(f"worker,left,right,chosen,{name}", rows))["kept_columns"] == []


def test_demographics_that_were_joined_to_our_export_are_not_kept(study, exported):
    rows = [f"w{n // 2},a{n},b,b,k{n % 2}" for n in range(6)]
    take(study, table("worker,left,right,chosen,kind", rows))
    header, *lines = (exported(study) / "judgments.csv").read_text().splitlines()
    joined = table(f"{header},Ort", [f"{line},town {n // 2}" for n, line in enumerate(lines)])
    assert take(create_study(slug="copy", task=study.task), joined)["kept_columns"] == ["kind"]


def test_columns_that_change_sides_with_the_options_become_one(study, exported):
    rows = ["v,a,b,a,1,2", "w,b,a,a,2,1", "w,c,a,a,3,1"]
    take(study, table("worker,left,right,chosen,left_freq,right_freq", rows))
    assert stored(study) == [{"freq": ["1", "2"]}, {"freq": ["3", "1"]}]
    shown = [(row["freq_1"], row["freq_2"]) for row in records(exported(study) / "analysis.csv")]
    assert shown == [("1", "2"), ("2", "1"), ("3", "1")]


def test_of_an_mturk_batch_only_the_input_is_kept(study):
    header = (
        "HITId,WorkerId,Input.list,Input.s_1_a,Input.s_1_b,Input.kind_1,Input.s_2_a,Input.s_2_b,"
        "Input.kind_2,Input.worker_id,Answer.pick1,Answer.pick2,Answer.about_me"
    )
    columns = {"chosen": "Answer.pick#"}
    result = take(study, table(header, ["H,A1,7,a,b,x y,c,d,z,A1,a,d,Hello"]), columns=columns)
    assert stored(study) == [{"list": "7", "kind": "x y"}, {"list": "7", "kind": "z"}]
    assert set(result["unkept_columns"]) == {"HITId", "Input.worker_id", "Answer.about_me"}


def test_an_input_column_is_left_empty_for_the_few_items_that_have_several_values(study):
    rows = [f"A{who},a{n},b,k{n + who * (n == 0)},b" for who in (1, 2) for n in range(10)]
    result = take(study, table("WorkerId,Input.left,Input.right,Input.kind,Answer.pick", rows))
    assert stored(study) == [None, *({"kind": f"k{n}"} for n in range(1, 10))]
    assert "“kind” is left empty for 1 item whose rows differ in it." in result["notes"]


def test_a_correction_corrects_the_columns_and_another_file_leaves_them(study):
    take(study, "worker,left,right,chosen,condition,category\nv,a,b,a,old,c")
    result = take(study, "worker,left,right,chosen,condition\nw,a,b,b,other", "w.csv")
    assert (result["kept_columns"], list(result["unkept_columns"])) == ([], ["condition"])
    take(study, "worker,left,right,chosen,condition\nv,a,b,a,new", replace=1)
    assert (stored(study), item_columns(study)) == ([{"condition": "new"}], ["condition"])


def test_a_removed_column_leaves_the_earlier_results(db):
    study = create_study(slug="old", task="forced-choice")
    rows = [f"w{who},a{n},b{n},a{n}" for who in range(3) for n in range(3)]
    take(study, table("worker,left,right,chosen,Topic", [f"{r},secret {r[4]}" for r in rows]))
    assert "secret" in str(current_result(Run(), study).analysis)
    take(study, table("worker,left,right,chosen", rows), replace=1)
    current_result(Run(), study)
    assert study.results.count() == 2
    assert "secret" not in str(list(study.results.values_list("analysis")))
