"""Every task has an analysis table, and a first model that names its columns."""

from jobs.run import Run
from modeling.refitting import current_result
from phraselab.formula import parse
from tests.contract.conftest import each_task, exported, work_through

pytestmark = each_task


def test_the_page_lists_the_columns_that_are_exported(study, tmp_path):
    work_through(study, people=2)
    described = current_result(Run(), study).analysis["table"]
    rows, formula = exported(study, tmp_path / "out")["analysis"], parse(described["formula"])
    assert [column["name"] for column in described["columns"]] == list(rows[0])
    assert all(column["meaning"] for column in described["columns"])
    assert {"annotator", "item", *formula.variables, *formula.groups} <= set(rows[0])
    assert any("Topic" in name for name in rows[0])
