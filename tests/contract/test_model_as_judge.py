"""A model judges a study of any task, and stays out of all that is people's."""

import pytest

from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from exchange.imports.asking import Questioning, ask_model
from exchange.imports.options import Options
from exchange.imports.storing import import_judgments
from exchange.imports.undoing import undo_import
from experiments.changes import real_items
from jobs.run import Run
from judgments.task_interface import answering, on_a_scale
from modeling.methods.text import methods_text
from modeling.refitting import current_result
from phraselab.errors import InputError
from phraselab.judge.endpoint import Endpoint
from phraselab.tables import read_table
from tests.contract.conftest import each_task, exported, work_through
from tests.support.chat_endpoint import chat_endpoint

pytestmark = each_task


def test_a_model_is_asked_compared_exported_and_undone(study, task, signed_in, tmp_path):
    work_through(study, people=2)
    alone = current_result(Run(), study)
    before = exported(study, tmp_path / "before")
    with chat_endpoint() as server:
        asked = ask_model(Questioning(study, "<b>Mock", items=8), Endpoint(server.url, "mock"))
    scale = on_a_scale(answering(task))
    count = min(real_items(study).count(), 8) * (1 if scale else 2)
    assert (asked["added"], asked["unanswered"], len(server.requests)) == (count, 0, count)

    result = current_result(Run(), study)
    (judge,) = result.analysis["judges"]
    assert (result.digest, judge["answers"]) == (alone.digest, count)
    assert judge["leniency"] if scale else judge["consistency"]["estimate"] == 1
    page = signed_in.get("/studies/study/results/").text
    assert "Model as a judge: &lt;b&gt;Mock" in page
    assert "was asked at 127.0.0.1" in methods_text(study, result)["Models as judges"]

    tables = exported(study, tmp_path / "after")
    assert all(
        tables[name] == before[name] for name in ("judgments", "items", "annotators", "analysis")
    )
    archive_study(study=study, path=tmp_path / "study.zip")
    copy = restore_study(path=tmp_path / "study.zip", slug="copy")
    assert exported(copy, tmp_path / "copy")["model_answers"] == tables["model_answers"]

    assert undo_import(study=study, number=1)["removed"] == count
    assert "judges" not in current_result(Run(), study).analysis
    file = read_table(tmp_path / "after" / "model_answers.csv")
    with pytest.raises(InputError, match="answers by language models"):
        import_judgments(study=study, table=file)
    again = [
        import_judgments(study=study, table=file, options=Options(model="<b>Mock")) for _ in "12"
    ]
    assert [each["added"] for each in again] == [count, 0]
    assert current_result(Run(), study).analysis["judges"][0]["answers"] == count
