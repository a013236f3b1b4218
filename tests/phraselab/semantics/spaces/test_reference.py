"""The accuracy that the docs promise, on the 69-million-token reference corpus."""

import os

import pytest

from harness.space_agreement import measure_all
from phraselab.corpus.ingest import ingest
from phraselab.semantics.build import build_space


@pytest.mark.skipif(not os.environ.get("CI"), reason="It takes a minute or two; CI=1 runs it.")
def test_the_default_space_agrees_with_people(shared_data, tmp_path):
    store = ingest([shared_data / "corpus"], tmp_path / "store")
    found = measure_all(build_space(store, tmp_path / "space"), store, shared_data / "human")
    assert found["rg-65.tsv"]["spearman"] >= 0.77
    assert found["men.tsv"]["spearman"] >= 0.72
    assert found["choices"]["cosine_dil"]["covered"] >= 0.97
    assert found["choices"]["cosine_dil"]["spearman"] >= 0.22
