"""The built-in tagger's F1 on UD English EWT (dev), beside TextBlob's lexicon tagger.

Both tag the treebank's own tokens. The built-in rules were adjusted on the even-numbered sentences.
"""

import argparse
import lzma
from pathlib import Path

import numpy as np
import pyarrow as pa
from textblob.en import parser as textblob_parser

from phraselab.corpus.english.tagger import tag_english
from phraselab.corpus.formats.tagsets import coarse_tag
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.tokens import distinct

Sentence = list[tuple[str, str]]


def treebank(data: Path) -> list[Sentence]:
    blocks = lzma.decompress((data / "formats/ewt-dev.conllu.xz").read_bytes()).decode()
    rows = ([line.split("\t") for line in b.splitlines()] for b in blocks.strip().split("\n\n"))
    return [[(row[1], row[3]) for row in block if row[0].isdigit()] for block in rows]


def built_in(sentences: list[Sentence]) -> list[str]:
    forms, ids = distinct(pa.array([form for sentence in sentences for form, _ in sentence]))
    first = np.array([at == 0 for sentence in sentences for at in range(len(sentence))])
    tokens = tag_english(forms, ids, first)
    return [token["tag"] for n in range(len(tokens.starts) - 1) for token in tokens.sentence(n)]


def textblob(sentences: list[Sentence]) -> list[str]:
    tagged = (textblob_parser.find_tags([form for form, _ in s]) for s in sentences)
    return [coarse_tag(tag, IngestSettings()).name for sentence in tagged for _, tag in sentence]


def f1(sentences: list[Sentence], predicted: list[str], tag: str) -> float:
    truth = np.array([gold for sentence in sentences for _, gold in sentence]) == tag
    guess = np.array(predicted) == tag
    return 200 * (truth & guess).sum() / (truth.sum() + guess.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    everything = treebank(parser.parse_args().data)
    print("| tagger | sentences | ADJ F1 | NOUN F1 |\n|---|---|---|---|")
    for name, tagger in (("built-in", built_in), ("TextBlob", textblob)):
        for part, sentences in (("all", everything), ("odd-numbered, held out", everything[::2])):
            tags = tagger(sentences)
            scores = " | ".join(f"{f1(sentences, tags, tag):.1f}" for tag in ("ADJ", "NOUN"))
            print(f"| {name} | {part} | {scores} |")


if __name__ == "__main__":
    main()
