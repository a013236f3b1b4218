"""Stimuli and gold from a stored corpus, as JSON values, for jobs and commands."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

from corpora.ingesting import open_store
from corpora.locks import in_use
from corpora.models import Corpus
from jobs.run import Run
from phraselab.design import gold_phrases, unattested
from phraselab.design.phrase_settings import PhraseSettings
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.design.word_lists import WordLists


def word_lists(run: Run, corpus: Corpus, settings: PhraseSettings) -> dict[str, Any]:
    """List the corpus's frequent `adjectives` and `nouns`, with `notes`.

    Each word has a text, a frequency, and whether it is sensitive or struck.
    """
    return _listed(unattested.word_lists(open_store(corpus), settings, run.progress))


def generate(
    run: Run, corpus: Corpus, settings: PhraseSettings, veto: Sequence[Corpus] = ()
) -> dict[str, Any]:
    """The word lists, with `phrases` (each: phrase, adjective, noun, expected_count), the number
    `available` to draw from, the numbers `vetoed` and `without_forms`, and the basis of their
    `agreement`. A small corpus may give fewer than asked."""
    with in_use(corpus, *veto):
        stores = [open_store(other) for other in veto]
        made = unattested.generate_phrases(open_store(corpus), settings, stores, run.progress)
    return _listed(made.lists) | {
        "phrases": [vars(phrase) for phrase in made.phrases],
        "available": made.available,
        "vetoed": made.vetoed,
        "agreement": made.agreement,
        "without_forms": made.without_forms,
        "notes": made.notes,
    }


def propose_gold(
    run: Run,
    corpus: Corpus,
    count: int = 30,
    seed: int = 0,
    avoid: Collection[str] = (),
    sensitive: Collection[str] = SENSITIVE_WORDS,
) -> dict[str, Any]:
    """Up to `count` gold `proposals` of each label (phrase, label, frequency), with `notes`."""
    store = open_store(corpus)
    return asdict(gold_phrases.propose_gold(store, count, seed, avoid, sensitive, run.progress))


def _listed(lists: WordLists) -> dict[str, Any]:
    return {
        "adjectives": [vars(word) for word in lists.adjectives],
        "nouns": [vars(word) for word in lists.nouns],
        "notes": lists.notes,
    }
