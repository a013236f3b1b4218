import json
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from phraselab.errors import InputError
from phraselab.parallel import spread_over_cores
from phraselab.semantics import cooccurrence
from phraselab.semantics.build import build_space, scratch_folder
from phraselab.semantics.predictors import score_phrases
from phraselab.semantics.settings import SpaceSettings
from phraselab.semantics.space import Space
from phraselab.semantics.tuning import ADJECTIVE_WEIGHTS, STRETCHES
from tests.phraselab.semantics.spaces.conftest import ALONE, SETTINGS, store_of
from tests.phraselab.semantics.spaces.obvious import ObviousSpace, cosine, unit


def order_in(space, obvious):
    rows = {space.label(row): row for row in range(len(space.vectors))}
    assert len(rows) == len(obvious.rows)
    return [rows[" ".join(lemma for lemma, _ in words)] for words in obvious.rows]


def test_full_rows_are_positive_lmi_of_sentence_counts(space, store, obvious):
    assert store.shard_count > 3 and len(space.phrases) > 50
    lemmas = store.lemmas.texts(space.column_ids)
    columns = [lemmas.index(lemma) for lemma, _ in obvious.columns]
    assert space.column_totals[columns].tolist() == obvious.totals.tolist()
    expected = [unit(obvious.full(*words)) for words in obvious.rows]
    found = space.full.toarray()[order_in(space, obvious)][:, columns]
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("power", [0.25, 1.0])
def test_reduced_rows_match_an_exact_svd(store, sentences, tmp_path, power):
    settings = replace(SETTINGS, svd_power=power)
    space = build_space(store, tmp_path / "space", settings, spread=ALONE)
    obvious = ObviousSpace(sentences, settings)
    found = (space.vectors * space.lengths[:, None])[order_in(space, obvious)]
    expected = np.array([obvious.reduced(*words) for words in obvious.rows])
    np.testing.assert_allclose(found * np.sign((found * expected).sum(axis=0)), expected, atol=0.02)


def test_any_number_of_workers_gives_the_same_space(store, space, tmp_path, monkeypatch):
    monkeypatch.setattr(cooccurrence, "PART_TOKENS", 2000)
    one, two = (
        build_space(
            store, tmp_path / str(n), SETTINGS, spread=partial(spread_over_cores, workers=n)
        )
        for n in (1, 2)
    )
    assert np.array_equal(one.vectors, two.vectors)
    np.testing.assert_allclose(one.full.toarray(), space.full.toarray(), atol=1e-6)


def test_an_interrupted_build_keeps_the_old_space_and_resumes(store, tmp_path, monkeypatch):
    monkeypatch.setattr(cooccurrence, "PART_TOKENS", 2000)
    folder = tmp_path / "space"
    whole = build_space(store, folder, SETTINGS, spread=ALONE)

    def dies_after_two(function, calls, progress, message):
        ALONE(function, calls[:2], progress, message)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_space(store, folder, SETTINGS, spread=dies_after_two)
    assert Space.open(folder).summary == whole.summary

    counted, count = [], cooccurrence.count_contexts
    monkeypatch.setattr(cooccurrence, "count_contexts", lambda *a: counted.append(1) or count(*a))
    resumed = build_space(store, folder, SETTINGS, spread=ALONE)
    assert len(counted) == min(store.shard_count, -(-store.tokens // 2000)) - 2
    assert np.array_equal(resumed.vectors, whole.vectors)
    assert not scratch_folder(folder).exists()


def test_adjectives_may_follow_their_nouns(sentences, space, store, tmp_path):
    mirrored = store_of([s[::-1] for s in sentences], tmp_path, adjective_after_noun=True)
    other = build_space(mirrored, tmp_path / "space", SETTINGS, spread=ALONE)
    found = score_phrases(other, mirrored, ["nobk adal", "harvest written"])
    expected = score_phrases(space, store, ["adal nobk", "written harvest"])
    columns = [name for name in found if name not in ("phrase", "notes", "langmod")]
    pd.testing.assert_frame_equal(found[columns], expected[columns], atol=1e-3)
    assert other.label(len(other.words)).startswith("no")


def test_tuning_picks_the_best_fit_to_held_out_phrases(store, tmp_path):
    space = build_space(store, tmp_path / "s", replace(SETTINGS, tune=True), spread=ALONE)
    held_out = np.flatnonzero(~space.trains_lf)
    assert len(held_out) == round(0.03 * len(space.phrases))
    triples = [
        (*space.vectors[space.phrases[at]], space.vectors[len(space.words) + at]) for at in held_out
    ]

    def fit(compose):
        return np.mean([cosine(compose(a, n), phrase) for a, n, phrase in triples])

    weight = max(ADJECTIVE_WEIGHTS, key=lambda w: fit(lambda a, n: w * a + (1 - w) * n))
    dilations = {(s, "noun"): fit(lambda a, n, s=s: a + (s - 1) * (a @ n) * n) for s in STRETCHES}
    dilations |= {
        (s, "adjective"): fit(lambda a, n, s=s: n + (s - 1) * (a @ n) * a) for s in STRETCHES
    }
    assert space.settings.adjective_weight == weight
    assert (space.settings.stretch, space.settings.towards) == max(dilations, key=dilations.get)
    adjective = space.phrases[held_out[0], 0]
    assert len(space.examples(adjective)[0]) < len(space.phrases_of(adjective))


def test_sizes_scale_down_and_say_so(store, tmp_path):
    paper = SpaceSettings().scaled(2_800_000_000)
    assert (paper.dimensions, paper.skipped, paper.phrase_threshold) == (600, 300, 100)
    summary = build_space(store, tmp_path / "space", spread=ALONE).summary
    assert f"dimensions {summary['dimensions']} instead of 600" in summary["notes"][0]
    assert "adjectives 16 instead of 4,000" in summary["notes"][0]


def test_a_space_without_phrase_rows_works(store, tmp_path):
    space = build_space(store, tmp_path / "space", replace(SETTINGS, phrases=0), spread=ALONE)
    row = score_phrases(space, store, ["adak noal"]).iloc[0]
    assert np.isnan(row.cosine_lf) and "phrase rows" in row.notes and row.cosine_add > 0


@pytest.mark.parametrize("repeats", [1, 50])
def test_too_little_text_is_refused(tmp_path, repeats):
    sentences = [[("red", "red", "ADJ")], [("car", "car", "NOUN")], [("go", "go", "VERB")]]
    store = store_of(sentences * repeats, tmp_path)
    with pytest.raises(InputError, match="too small"):
        build_space(store, tmp_path / "space", SpaceSettings(skipped=0), spread=ALONE)


@pytest.mark.parametrize("setting", [{"dimensions": 0}, {"stretch": np.nan}, {"towards": "up"}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError):
        SpaceSettings(**setting)


def test_a_newer_format_is_refused(space, tmp_path):
    manifest = json.loads((space.folder / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"version": 99}))
    with pytest.raises(InputError, match="newer"):
        Space.open(tmp_path)


def test_a_few_sentences_give_a_space_unless_a_threshold_was_chosen(tmp_path):
    phrases = [("red", "car", "stop"), ("big", "dog", "bark"), ("old", "cat", "sleep")]
    tags = ("ADJ", "NOUN", "VERB")
    sentences = [list(zip(words, words, tags, strict=True)) for words in phrases]
    store = store_of(sentences, tmp_path)
    space = build_space(store, tmp_path / "space", spread=ALONE)
    assert "word threshold 1 instead of 5" in space.summary["notes"][0]
    assert score_phrases(space, store, ["red dog"]).cosine_add[0] > 0
    with pytest.raises(InputError, match="4 times or more"):
        build_space(store, tmp_path / "other", SpaceSettings(word_threshold=4), spread=ALONE)
