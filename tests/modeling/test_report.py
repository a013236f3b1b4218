import re

import pytest

from jobs.run import Run
from modeling.presentation import notes
from modeling.refitting import current_result
from tests.support.simulated import simulated_study

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize("task", ["forced-choice", "rank-two"])
def test_the_report_is_whole_and_needs_nothing_else(signed_in, researcher, task):
    study, _ = simulated_study(task, owner=researcher, title="<script>Onions</script>")
    result = current_result(Run(), study)
    report = signed_in.get("/api/v1/studies/study/report/").text
    assert "<script" not in report
    assert not re.search(r'(src|href)="(?!data:)', report)
    assert report.count("data:image/svg+xml") >= 2
    assert r"\begin{tabular}" in report
    assert "All answers are simulated" in report
    assert f"The analysis used {result.judgments} judgments" in report
    if task == "forced-choice":
        assert "600 pairs, each phrase 5 times on each side" in report
        assert "We excluded 1 annotator for gold accuracy reliably under 70%" in report


def test_notes_name_measures_as_the_tables_do():
    analysis = {"messages": ["cosine_lf, my_own: known for 9 of 10 answers."]}
    assert notes(analysis) == ["COSINE lf, my_own: known for 9 of 10 answers."]
