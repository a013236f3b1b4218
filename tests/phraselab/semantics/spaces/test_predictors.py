from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phraselab.errors import InputError
from phraselab.semantics.build import build_space
from phraselab.semantics.composition import PENALTIES
from phraselab.semantics.explore import describe_phrase
from phraselab.semantics.measures import PREDICTORS
from phraselab.semantics.predictors import score_phrases
from tests.phraselab.semantics.spaces.conftest import ALONE, SETTINGS
from tests.phraselab.semantics.spaces.obvious import (
    ADJECTIVES,
    NOUNS,
    cosine,
    neighbourhood,
    ridge,
    unit,
)


def expected_predictors(obvious, adjective, noun):
    def vector(*words):
        return unit(obvious.reduced(*words))

    a, n = vector(adjective), vector(noun)
    nouns, adjectives = obvious.partners(adjective, "NOUN"), obvious.partners(noun, "ADJ")
    expected = {
        "adjective_length": len(adjective[0]),
        "noun_length": len(noun[0]),
        "adjective_family": len(nouns),
        "noun_family": len(adjectives),
        "themefit_adjective": cosine(a, sum(vector(w) for w in adjectives if w in obvious.words)),
        "themefit_noun": cosine(n, sum(vector(w) for w in nouns if w in obvious.words)),
    }
    taught = [w for w in obvious.nouns if nouns[w] >= SETTINGS.phrase_threshold]
    examples = np.array([(vector(w), vector(adjective, w)) for w in taught])
    matrix, _ = ridge(examples[:, 0], examples[:, 1], PENALTIES)
    reduced = [obvious.reduced(*words) for words in obvious.rows]
    full, full_noun = [obvious.full(*words) for words in obvious.rows], unit(obvious.full(noun))
    for model, composed, head, rows in [
        ("add", 0.3 * a + 0.7 * n, n, reduced),
        ("mult", unit(obvious.full(adjective)) * full_noun, full_noun, full),
        ("dil", (n @ n) * a + 19 * (n @ a) * n, n, reduced),
        ("lf", matrix @ n, n, reduced),
    ]:
        expected[f"vlength_{model}"] = np.linalg.norm(composed)
        expected[f"cosine_{model}"] = cosine(composed, head)
        expected[f"density_{model}"], expected[f"isolation_{model}"] = neighbourhood(composed, rows)
    return expected


@pytest.mark.parametrize(
    ("adjective", "noun"),
    [
        (("adak", "ADJ"), ("nobl", "NOUN")),
        (("adbl", "ADJ"), ("noak", "NOUN")),
        (("written", None), ("noam", "NOUN")),
        (("adal", "ADJ"), ("harvest", None)),
    ],
)
def test_every_formula_matches_the_obvious_version(space, store, obvious, adjective, noun):
    row = score_phrases(space, store, [f"{adjective[0]} {noun[0]}"]).iloc[0]
    expected = expected_predictors(obvious, adjective, noun)
    assert {*expected, "langmod"} == set(PREDICTORS)
    assert dict(row[list(expected)]) == pytest.approx(expected, abs=2e-4, rel=2e-4)


def test_langmod_is_the_probability_of_the_noun_cluster(space, store, obvious):
    cluster = dict(zip(space.words, space.clusters, strict=True))
    assert len(set(space.clusters)) > 1
    for adjective, noun in [("adak", "nobl"), ("adcm", "noak")]:
        seen = [
            (cluster[partner[0]], times)
            for word in obvious.adjectives
            if cluster[word[0]] == cluster[adjective]
            for partner, times in obvious.partners(word, "NOUN").items()
            if partner in obvious.nouns
        ]
        expected = sum(n for own, n in seen if own == cluster[noun]) / sum(n for _, n in seen)
        assert score_phrases(space, store, [f"{adjective} {noun}"]).langmod[0] == pytest.approx(
            expected
        )


def test_themefit_takes_only_the_commonest_partners(store, obvious, tmp_path):
    space = build_space(store, tmp_path / "space", replace(SETTINGS, partners=3), spread=ALONE)
    seen = obvious.partners(("adak", "ADJ"), "NOUN")
    commonest = sorted(obvious.nouns, key=lambda noun: -seen[noun])[:3]
    typical = np.mean([unit(obvious.reduced(noun)) for noun in commonest], axis=0)
    expected = cosine(typical, obvious.reduced(("nobl", "NOUN")))
    assert score_phrases(space, store, ["adak nobl"]).themefit_noun[0] == pytest.approx(
        expected, abs=1e-4
    )


def test_every_row_is_kept_and_gaps_have_reasons(space, store):
    phrases = [
        "adak nobl",
        " ADAK\u00a0 Nobls",
        "",
        "one",
        "a b c",
        "rare nobl",
        "adak x-y",
        "adak nobl",
    ]
    table = score_phrases(space, store, phrases)
    assert table.phrase.tolist() == phrases
    assert table.cosine_dil[0] == pytest.approx(table.cosine_dil[1]) == table.cosine_dil[7]
    assert table.cosine_dil.notna().tolist() == [True, True, *[False] * 5, True]
    assert table.notes[0] == "" and all(table.notes[2:5].str.startswith("Not two words"))
    assert table.notes[5] == "'rare' has 1 of the 5 occurrences that a vector needs."
    assert table.notes[6] == "'x-y' is not in the corpus."
    assert (table.adjective_family[5], table.noun_family[6], table.noun_length[6]) == (1, 0, 2)


@pytest.mark.parametrize("phrases", [[], ["nothing"], ["no such"]])
def test_lists_without_a_known_phrase(space, store, phrases):
    table = score_phrases(space, store, phrases)
    assert list(table) == ["phrase", *PREDICTORS, "notes"] and len(table) == len(phrases)
    assert table.cosine_add.isna().all()


WORDS = st.sampled_from([*ADJECTIVES, *NOUNS, "written", "write", "harvest", "the", "rare", "zz"])


@settings(max_examples=15)
@given(st.lists(st.tuples(WORDS, WORDS).map(" ".join), min_size=1, max_size=12))
def test_a_score_depends_on_its_phrase_alone(space, store, phrases):
    table = score_phrases(space, store, phrases)
    pd.testing.assert_frame_equal(table[:1], score_phrases(space, store, phrases[:1]), atol=1e-4)
    assert (table[list(PREDICTORS)].isna().any(axis=1) == (table.notes != "")).all()


def test_a_long_list_is_scored_in_blocks_like_a_short_one(space, store):
    phrases = [f"{a} {n}" for n in NOUNS for a in ADJECTIVES]
    table = score_phrases(space, store, phrases)
    short = score_phrases(space, store, phrases[-9:])
    pd.testing.assert_frame_equal(table[-9:].reset_index(drop=True), short, atol=1e-4)
    cosines = (table.vlength_add**2 - 0.58) / 0.42
    np.testing.assert_allclose(table.vlength_dil, np.sqrt(1 + 399 * cosines**2), rtol=1e-3)


def test_a_described_phrase(space, store):
    found = describe_phrase(space, store, "Adak noaks")
    row = score_phrases(space, store, ["Adak noaks"]).iloc[0]
    assert {p["name"]: p["value"] for p in found["predictors"]} == dict(row[list(PREDICTORS)])
    placed = next(p for p in found["predictors"] if p["name"] == "cosine_dil")
    below = np.mean(np.array(space.reference["cosine_dil"]) < placed["value"])
    assert placed["percentile"] == pytest.approx(below, abs=0.02)
    for model, neighbours in found["neighbours"].items():
        assert np.mean([n["cosine"] for n in neighbours]) == pytest.approx(
            row[f"isolation_{model}"]
        )
    assert len(found["neighbours"]) == 4 and found["noun"]["lemma"] == "noak"
    assert found["lines"][0]["match"].startswith("adak noak")
    with pytest.raises(InputError, match="two words"):
        describe_phrase(space, store, "adak")
