"""The built-in tagger's F1 on UD English EWT (dev), beside TextBlob's lexicon tagger.

Both tag the treebank's own tokens. The built-in rules were adjusted on the even-numbered sentences.
"""

import argparse
from pathlib import Path

from textblob.en import parser as textblob_parser

from harness.tagger_accuracy import Sentence, built_in, f1, treebank
from phraselab.corpus.formats.tagsets import coarse_tag
from phraselab.corpus.settings import IngestSettings


def textblob(sentences: list[Sentence]) -> list[str]:
    tagged = (textblob_parser.find_tags([form for form, _ in s]) for s in sentences)
    return [coarse_tag(tag, IngestSettings()).name for sentence in tagged for _, tag in sentence]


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
