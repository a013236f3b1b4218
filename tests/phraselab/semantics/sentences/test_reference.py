import os

import numpy as np
import pytest

from harness.sentence_ratings import by_type, read_ratings, scored
from phraselab.corpus.ingest import ingest
from phraselab.semantics.sentences.compare import paper_measures
from phraselab.semantics.sentences.index import SentenceIndex


@pytest.mark.skipif(not os.environ.get("CI"), reason="It takes a minute; CI=1 runs it.")
def test_table_1_reaches_the_papers_means(shared_data, tmp_path):
    index = SentenceIndex.ensure(ingest([shared_data / "corpus"], tmp_path / "store"))
    ratings = read_ratings(shared_data)
    bigram, vectorbag, compexp = (by_type(scored(each, ratings)) for each in paper_measures(index))
    assert bigram == pytest.approx([0.2, -0.11, 0.11], abs=0.06)
    assert np.mean(vectorbag) >= 0.40
    assert np.mean(compexp) >= 0.30
