"""The built-in tagger's tags for a treebank, and their F1."""

import lzma
from pathlib import Path

import numpy as np
import pyarrow as pa

from phraselab.corpus.english.tagger import tag_english
from phraselab.corpus.tokens import distinct

Sentence = list[tuple[str, str]]


def treebank(data: Path) -> list[Sentence]:
    """The sentences of UD English EWT (dev), as forms with their true tags."""
    blocks = lzma.decompress((data / "formats/ewt-dev.conllu.xz").read_bytes()).decode()
    rows = ([line.split("\t") for line in b.splitlines()] for b in blocks.strip().split("\n\n"))
    return [[(row[1], row[3]) for row in block if row[0].isdigit()] for block in rows]


def built_in(sentences: list[Sentence]) -> list[str]:
    """The built-in tagger's tag for each token."""
    forms, ids = distinct(pa.array([form for sentence in sentences for form, _ in sentence]))
    first = np.array([at == 0 for sentence in sentences for at in range(len(sentence))])
    tokens = tag_english(forms, ids, first)
    return [token["tag"] for n in range(len(tokens.starts) - 1) for token in tokens.sentence(n)]


def f1(sentences: list[Sentence], predicted: list[str], tag: str) -> float:
    """The F1 of one tag, as a percentage."""
    truth = np.array([gold for sentence in sentences for _, gold in sentence]) == tag
    guess = np.array(predicted) == tag
    return 200 * (truth & guess).sum() / (truth.sum() + guess.sum())
