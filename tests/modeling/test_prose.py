"""Methods paragraphs from text templates."""

import pytest

from modeling.methods.prose import paragraph
from tasks.best_worst.layout import TupleLayout


def test_lines_are_joined_and_the_researchers_words_stay_as_typed():
    layout = TupleLayout(tuples=2400, texts=1200, smallest=4, largest=4, fewest=8, most=8)
    ends = "The ends were called “<good> & 'fine'” and “{{ bad }}”."
    assert paragraph("best_worst/design.txt", layout=layout, ends=ends, losses=[]) == (
        "By best-worst scaling, annotators judged 1,200 texts in 2,400 tuples of 4, naming the "
        "text at each end of the scale. Each text was in 8 of these tuples, equally often in every "
        f"position. No two texts met more than once. {ends}"
    )


def test_a_missing_value_leaves_no_silent_gap():
    with pytest.raises(KeyError, match="needs ends"):
        paragraph("best_worst/design.txt", layout=TupleLayout(), losses=[])
