"""The paper's three measures side by side, for a list of pairs or for one pair in detail."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phraselab.errors import InputError
from phraselab.progress import Progress, silent
from phraselab.semantics.sentences.bigram import Bigram
from phraselab.semantics.sentences.compexp import CompExp
from phraselab.semantics.sentences.contexts import contexts_of
from phraselab.semantics.sentences.index import UNKNOWN, SentenceIndex, Text, is_word
from phraselab.semantics.sentences.measure import Embedding, Measure, stages, to_unit_length
from phraselab.semantics.sentences.vectorbag import VectorBag

EXPECTED_SHOWN = 8


def paper_measures(index: SentenceIndex, embedding_model: str | Path = "") -> list[Measure]:
    """BIGRAM, VECTORBAG and COMPEXP with their default settings, and any embedding model.

    The model goes first, so that a wrong name fails at once.
    """
    measures = [Bigram(), VectorBag(index), CompExp(index)]
    return [Embedding(embedding_model), *measures] if embedding_model else measures


def compare(
    measures: Sequence[Measure],
    left: Sequence[str],
    right: Sequence[str],
    progress: Progress = silent,
) -> dict[str, np.ndarray]:
    """Each measure's similarity for every pair, by the measure's name."""
    if len(left) != len(right):
        raise InputError(f"There are {len(left):,} left texts but {len(right):,} right ones.")
    left, right = list(left), list(right)
    return {each.name: each.pairs(left, right, stage) for each, stage in stages(measures, progress)}


def describe_pair(index: SentenceIndex, left: str, right: str) -> dict[str, Any]:
    """The three similarities, and the words most expected at each position, as JSON values."""
    compexp, texts = CompExp(index), index.encode([left, right])
    contexts = [contexts_of(text) for text in texts]
    found = list(compexp.probabilities([*contexts[0], *contexts[1]]))
    by_text = found[: len(contexts[0])], found[len(contexts[0]) :]
    nothing = np.zeros_like(compexp.shares)
    sums = to_unit_length(np.array([sum(each, nothing) / compexp.shares for each in by_text]))
    scores = {
        name: values[0]
        for name, values in compare([Bigram(), VectorBag(index)], [left], [right]).items()
    }
    scores[compexp.name] = np.minimum(sums[0] @ sums[1], 1) if sums.size else np.nan
    return {
        **{name: None if np.isnan(score) else float(score) for name, score in scores.items()},
        "left": _describe(index, left, texts[0], by_text[0]),
        "right": _describe(index, right, texts[1], by_text[1]),
    }


def describe_stored_pair(folder: Path, left: str, right: str) -> dict[str, Any]:
    """`describe_pair`, with the sentence index that is stored in `folder`."""
    return describe_pair(SentenceIndex.open(folder), left, right)


def _describe(
    index: SentenceIndex, typed: str, text: Text, probabilities: list[np.ndarray]
) -> dict[str, Any]:
    slots = [text.tokens[place] for place in text.word_places]
    if len(text.tokens) == 1:
        slots = [f"_ {slots[0]}", f"{slots[0]} _"]
    unknown = (text.tokens[place] for place in text.word_places if text.ids[place] == UNKNOWN)
    return {
        "text": typed,
        "unknown": list(dict.fromkeys(unknown)),
        "positions": [
            {"word": slot, "expected": _most_expected(index, chances)}
            for slot, chances in zip(slots, probabilities, strict=True)
        ],
    }


def _most_expected(index: SentenceIndex, chances: np.ndarray) -> list[dict[str, Any]]:
    """The likeliest words, before the division by frequency. Of equals, the commoner goes first."""
    if not chances.any():
        return []
    spare = min(5 * EXPECTED_SHOWN, len(chances))  # some are punctuation
    top = np.flatnonzero(chances >= np.partition(chances, -spare)[-spare])
    top = top[np.argsort(-chances[top], kind="stable")[:spare]]
    return [
        {"word": word, "probability": chance}
        for word, chance in zip(index.words.texts(top), chances[top].tolist(), strict=True)
        if chance > 0 and is_word(word)
    ][:EXPECTED_SHOWN]
