import pytest

from exchange.export.package import export_study
from exchange.imports.storing import import_judgments
from exchange.imports.undoing import undo_import
from experiments.changes import real_items
from experiments.design.gold import approve_gold
from experiments.design.uploads import read_items
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from jobs.run import Run
from modeling.refitting import current_result
from phraselab.errors import InputError
from phraselab.tables import read_table
from tasks.compare.gold import propose_gold
from tests.support.crowd import Person, answers_per_item
from tests.tasks.compare.conftest import outputs, table_of

COLUMNS = ("prompt", "worker", "left", "right", "winner")
ROWS = [
    ("7", "w1", "a", "b", "left"),
    ("7", "w2", "b", "a", "right"),
    ("7", "w1", "c", "b", "tie"),
    ("8", "w2", "a", "c", "left"),
]


@pytest.fixture
def empty(db):
    return create_study(slug="imported", task="compare")


def records(study):
    systems = current_result(Run(), study).analysis["systems"]
    return {row["system"]: (row["wins"], row["ties"], row["losses"]) for row in systems}


def test_ties_are_answers_and_pairs_without_texts_are_never_shown(empty):
    done = import_judgments(study=empty, table=table_of([COLUMNS, *ROWS]))
    assert (done["added"], done["skipped"], done["ties"], done["items"]) == (4, 0, 1, 3)
    assert records(empty) == {"a": (3, 0, 0), "b": (0, 1, 2), "c": (0, 1, 1)}
    assert answers_per_item(empty) == [2, 1, 1] and not real_items(empty).exists()

    assert import_judgments(study=empty, table=table_of([COLUMNS, *ROWS]))["added"] == 0
    undo_import(study=empty, number=1)
    assert not empty.items.exists()


def test_imported_pairs_are_listed_and_found_by_system(signed_in, researcher):
    study = create_study(slug="imported", task="compare", owner=researcher)
    import_judgments(study=study, table=table_of([COLUMNS, *ROWS]))
    assert len(signed_in.get("/studies/imported/items/?q=c").context["listing"].page) == 2


def test_texts_uploaded_later_reach_the_imported_pairs_by_prompt_id(empty, upload):
    import_judgments(study=empty, table=table_of([COLUMNS, *ROWS]))
    rows = [(f"Prompt {p}", system, f"{system} on {p}", p) for p in (7, 8) for system in "abc"]
    upload(empty, rows, header=("prompt", "system", "text", "prompt_id"))

    assert real_items(empty).count() == 6
    assert empty.answers.order_by("pk").first().item.options == ["a on 7", "b on 7"]
    assert import_judgments(study=empty, table=table_of([COLUMNS, *ROWS]))["added"] == 0


@pytest.mark.parametrize(
    "rows",
    [
        [
            ("question_id", "judge", "model_a", "model_b", "winner"),
            *[("1", "w", "a", "b", w) for w in ("model_a", "model_a", "model_b", "tie (bothbad)")],
        ],
        [COLUMNS, *[("1", "w", "a", "b", winner) for winner in ("a", "a", "b", "tie")]],
    ],
)
def test_a_winner_may_be_a_column_or_a_system(empty, rows):
    import_judgments(study=empty, table=table_of(rows))
    assert records(empty) == {"a": (2, 1, 1), "b": (1, 1, 2)}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("7", "w", "a", "a", "tie"), "row 6: “a” is compared with itself"),
        (("", "w", "a", "b", "left"), "row 6: “prompt” is empty"),
        (("7", "w", "a", "b", "maybe"), "maybe"),
    ],
)
def test_a_bad_row_is_named(empty, row, message):
    with pytest.raises(InputError, match=message):
        import_judgments(study=empty, table=table_of([COLUMNS, *ROWS, row]))


def test_an_export_gives_the_same_results_elsewhere_with_gold_and_columns(make, empty, tmp_path):
    rows = [(*row, f"size {row[1][-1]}") for row in outputs(12, range(3))]
    study = make(rows, ("prompt", "system", "text", "Topic", "size"), overlap=2, state="draft")
    propose_gold(Run(), study, 12)
    approve_gold(study=study, ids=[gold.pk for gold in study.gold.all()])
    set_state(study=study, state="open")
    for tie in "12":

        def choose(trial, tie=tie):
            fits = [f" {trial['source'][7:]}:" in text for text in trial["options"]]
            return [] if all(fits) and trial["source"][-1] == tie else [fits.index(True)]

        Person(study).work(choose=choose)
    export_study(study=study, folder=tmp_path / "export")
    import_judgments(study=empty, table=read_table(tmp_path / "export" / "judgments.csv"))

    here, there = (current_result(Run(), each).analysis for each in (study, empty))
    assert here["by"] and here["between"]
    assert all(here[key] == there[key] for key in ("systems", "by", "between", "side"))
    assert {answer.correct for answer in empty.answers.filter(gold=True)} == {True}


def test_an_export_carries_the_ties_that_identical_outputs_imply(make, empty, tmp_path):
    long = "Easy " * 60
    same = [(f"{long}{n}", f"model-{s}", "Yes.", "code") for n in range(16) for s in range(2)]
    study = make([*outputs(4, range(3)), *same], overlap=2)
    for side in (0, 1):
        Person(study).work(choose=lambda trial, side=side: [side * (trial["source"][-1] < "3")])
    export_study(study=study, folder=tmp_path / "export")
    table = read_table(tmp_path / "export" / "judgments.csv")
    import_judgments(study=empty, table=table)

    here, there = (current_result(Run(), each).analysis for each in (study, empty))
    assert here["implied_ties"] == 32
    assert all(here[key] == there[key] for key in ("implied_ties", "systems", "by", "win_rates"))
    export_study(study=empty, folder=tmp_path / "again")
    again = read_table(tmp_path / "again" / "judgments.csv")
    assert again.text("implied_ties") == table.text("implied_ties")

    table.text("implied_ties")[0] = '[["p", "a", "a", {}]]'
    with pytest.raises(InputError, match="row 2: “implied_ties” is not as Phraselab exported"):
        import_judgments(study=empty, table=table)


def test_llmfao_comes_in_whole_and_finds_its_texts(empty, shared_data):
    kind, table = read_items("compare", shared_data / "compare" / "llmfao-outputs.csv.xz")
    kind.store(empty, table, "")
    crowd = read_table(shared_data / "compare" / "llmfao-crowd.csv.xz")
    assert import_judgments(study=empty, table=crowd)["added"] == 8931
    found = current_result(Run(), empty).analysis

    assert (len(found["systems"]), found["prompts"], found["annotators"]) == (59, 13, 124)
    assert found["tie_share"] == 3471 / 8931 and found["implied_ties"] == 0
    assert found["agreement"] == pytest.approx(0.53, abs=0.01)
    assert found["length"]["p"] is not None
