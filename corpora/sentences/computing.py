"""Comparing sentences and making candidate sets on a stored corpus, for jobs and commands."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from corpora.models import Corpus
from jobs.run import Run
from phraselab.corpus.store import TokenStore
from phraselab.design import register as registers
from phraselab.design.candidate_sets import CandidateSet
from phraselab.design.candidates import PICKS, choose_candidates
from phraselab.design.sentence_pool import distinct, select_pool
from phraselab.semantics.sentences.compare import paper_measures
from phraselab.semantics.sentences.index import SentenceIndex
from phraselab.semantics.sentences.uploaded import OwnMethod


@dataclass(frozen=True)
class GeneratedSets:
    """Candidate sets from a corpus, with what they were made from."""

    sets: list[CandidateSet]
    pool: list[str]
    register: list[str]  # empty for an uploaded pool
    agreement: list[dict[str, Any]]
    provenance: dict[str, Any]  # JSON: the settings, the two fields above and `notes`


def ensure_index(run: Run, corpus: Corpus) -> SentenceIndex:
    """The corpus's sentence index, which is built first if it has none."""
    store = TokenStore.open(corpus.store_folder)
    return SentenceIndex.ensure(store, corpus.sentence_folder, run.progress)


def propose_register(run: Run, corpus: Corpus, size: int = 300) -> list[str]:
    """Up to `size` lemmas of the corpus, by which a pool of sentences can be chosen."""
    return registers.propose_register(TokenStore.open(corpus.store_folder), size, run.progress)


def generate(
    run: Run,
    corpus: Corpus,
    register: Sequence[str] | None = None,
    pool: Sequence[str] | None = None,
    size: int = 1000,
    keep: float = 0.5,
    seed: int = 0,
    struck: Iterable[str] = (),
    own_methods: Sequence[OwnMethod] = (),
    neural_model: str = "",
) -> GeneratedSets:
    """Candidate sets from `pool`, or else from `size` sentences of the corpus in `register`."""
    facts: dict[str, Any] = {"corpus": corpus.name, "corpus_tokens": corpus.tokens}
    notes = []
    if pool is None:
        register = register or propose_register(run.within(0, 0.03), corpus)
        store, progress = TokenStore.open(corpus.store_folder), run.within(0.03, 0.08).progress
        selected = select_pool(store, register, size, struck, progress)
        sentences = selected.sentences
        facts |= {"min_share": selected.min_share, "most_words": selected.most_words}
        if len(sentences) < size:
            notes.append(f"The corpus has {len(sentences):,} suitable sentences, not {size:,}.")
    else:
        register, sentences = [], distinct(pool, without=struck)
        if left_out := len(pool) - len(sentences):
            notes.append(f"Left out {left_out:,} that were repeated, struck out or wordless.")
    measures = paper_measures(ensure_index(run.within(0.08, 0.2), corpus), neural_model)
    progress = run.within(0.2, 1).progress
    chosen = choose_candidates(sentences, measures, own_methods, keep, seed, progress)
    facts |= {
        "register": list(register),
        "pool": len(sentences),
        "sources": len(chosen.sets),
        "keep": keep,
        "seed": seed,
        "picks": PICKS,
        "measures": {measure.name: measure.settings for measure in measures},
        "own_methods": [method.name for method in own_methods],
        "agreement": chosen.agreement,
        "notes": notes + chosen.notes,
    }
    return GeneratedSets(chosen.sets, sentences, list(register), chosen.agreement, facts)
