"""What a built and an imported space both derive from their vectors and the corpus."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.progress import Progress
from phraselab.semantics.clusters import assign, find_exemplars
from phraselab.semantics.phrases import Phrases
from phraselab.semantics.predictors import PredictorValues
from phraselab.semantics.rows import SpaceRows, commonest_partners
from phraselab.semantics.settings import SpaceSettings
from phraselab.semantics.space import VERSION, Space
from phraselab.semantics.tuning import training_phrases, tune
from phraselab.semantics.vectors import lengths, ranks, unit
from phraselab.storage import ArrayFolder, FolderWriter

REFERENCE_PHRASES = 400
# The paper's stimuli cross this many of the most frequent adjectives and nouns.
STIMULUS_ADJECTIVES, STIMULUS_NOUNS = 700, 4000


def assemble(
    writer: FolderWriter,
    store: TokenStore,
    *,
    rows: SpaceRows,
    vectors: np.ndarray,
    pairs: csr_array,
    settings: SpaceSettings,
    summary: dict[str, Any],
    progress: Progress,
) -> None:
    """Completes a space. `vectors` are not normalised; `summary` has what only the caller knows."""
    progress(0, "Clustering words")
    training = training_phrases(len(rows.phrases), settings)
    writer.array("lengths", lengths(vectors))
    vectors = unit(vectors)
    writer.array("vectors", vectors)
    writer.array("phrases", rows.phrases)
    writer.array("trains_lf", training)
    writer.array("lemma_ids", rows.words)
    writer.strings("words", store.lemmas.texts(rows.words))

    pairings = vstack([pairs[rows.adjectives], pairs.T.tocsr()[rows.nouns]], format="csr")
    row_of_lemma = ranks(rows.words, len(store.lemmas))
    writer.array("family", np.diff(pairings.indptr))
    writer.array("partners", commonest_partners(pairings, row_of_lemma, settings.partners))
    attested = pairs[rows.adjectives][:, rows.nouns]
    clusters = _write_langmod(writer, vectors, attested)

    examples = np.bincount(rows.phrases[training, 0], minlength=1)
    order = grammar_of(store).order
    writer.meta["adjective_after_noun"] = order.after
    writer.meta["order_exceptions"] = sorted(order.exceptions)
    writer.meta["summary"] = summary = summary | {
        "adjectives": len(rows.adjectives),
        "nouns": len(rows.nouns),
        "phrases": len(rows.phrases),
        "dimensions": vectors.shape[1],
        "adjective_clusters": clusters[0],
        "noun_clusters": clusters[1],
        "lexical_functions": int((examples >= settings.lf_examples).sum()),
        "settings": asdict(settings),
        "tuning": [],
        "built_at": datetime.now(UTC).isoformat(),
    }

    def so_far() -> Space:
        return Space(ArrayFolder(writer.path, VERSION, writer.meta))

    if settings.tune:
        progress(0.5, "Tuning the compositions")
        tuned, summary["tuning"] = tune(so_far(), store)
        summary["settings"] = asdict(tuned)
    progress(0.7, "Scoring reference phrases")
    writer.meta["reference"] = _reference(so_far(), store, attested)


def _write_langmod(writer: FolderWriter, vectors: np.ndarray, attested: csr_array) -> list[int]:
    """Stores P(noun cluster | adjective cluster) and returns the numbers of clusters."""
    split, nouns = attested.shape
    groups = [vectors[:split], vectors[split : split + nouns]]
    exemplars = find_exemplars(*groups[::-1])[::-1]
    clusters = [assign(group, group[own]) for group, own in zip(groups, exemplars, strict=True)]
    seen = attested.tocoo()
    counts = np.zeros([len(own) for own in exemplars])
    np.add.at(counts, (clusters[0][seen.row], clusters[1][seen.col]), seen.data)
    totals = counts.sum(axis=1, keepdims=True)
    writer.array("langmod", counts / np.where(totals > 0, totals, np.nan))
    writer.array("clusters", np.concatenate(clusters))
    writer.array("adjective_exemplars", exemplars[0])
    writer.array("noun_exemplars", split + exemplars[1])
    return list(counts.shape)


def _reference(space: Space, store: TokenStore, attested: csr_array) -> dict[str, list[float]]:
    """The sorted predictors of random pairs of frequent words that never occur as a phrase."""
    seen = attested[:STIMULUS_ADJECTIVES, :STIMULUS_NOUNS].toarray()
    unseen = np.flatnonzero(seen == 0)
    size = min(REFERENCE_PHRASES, len(unseen))
    sample = np.c_[np.divmod(np.random.default_rng(0).choice(unseen, size, False), seen.shape[1])]
    pairs = [(space.words[a], space.words[space.adjective_count + n]) for a, n in sample]
    return {
        name: [float(f"{value:.4g}") for value in np.sort(values[~np.isnan(values)])]
        for name, values in PredictorValues(Phrases(space, store, pairs)).values.items()
    }
