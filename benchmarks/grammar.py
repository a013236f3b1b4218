"""How many generated phrases are in the right order and agree, by a treebank's own annotation.

The checker reads the CoNLL-U itself and shares nothing with the generator: it takes an
adjective's side from the dependency trees, which the generator never sees. Each treebank is also
given without its features, as a vertical would be.
"""

import argparse
import lzma
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from phraselab.corpus.ingest import ingest
from phraselab.design.gold_phrases import propose_gold
from phraselab.design.unattested import PhraseSettings, generate_phrases

TREEBANKS = ("german-gsd", "french-gsd")
FEATURES = ("Gender", "Number", "Case")


class Treebank:
    """The annotated analyses of each adjective's and noun's form, and each adjective's sides."""

    def __init__(self, text: str) -> None:
        self.analyses: dict[tuple[str, str], list[tuple[str, dict]]] = defaultdict(list)
        self.sides: dict[str, Counter[bool]] = defaultdict(Counter)
        for line in text.splitlines():
            cells = line.split("\t")
            if len(cells) == 10 and cells[0].isdigit() and cells[3] in ("ADJ", "NOUN"):
                number, form, lemma, tag, _, listed, head, relation = cells[:8]
                features = dict(each.split("=") for each in listed.split("|") if "=" in each)
                self.analyses[form.lower(), tag].append((lemma.lower(), features))
                if tag == "ADJ" and relation == "amod":
                    self.sides[lemma.lower()][int(number) > int(head)] += 1

    def check(self, phrase: str) -> tuple[bool, bool]:
        """Whether the order is the adjective's commonest, and whether the forms also agree."""
        words, ordered, agreeing = phrase.lower().split(), False, False
        for after in (False, True):
            adjective, noun = words[::-1] if after else words
            for lemma, own in self.analyses[adjective, "ADJ"]:
                sides = self.sides[lemma]
                if sides[after] and sides[after] >= sides[not after]:
                    for _, other in self.analyses[noun, "NOUN"]:
                        shared = [name for name in FEATURES if name in own and name in other]
                        ordered = True
                        agreeing |= bool(shared) and all(own[n] == other[n] for n in shared)
        return ordered, agreeing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--show", type=int, default=0, help="print this many phrases of each")
    options = parser.parse_args()
    print("| treebank | pairs kept | left out | right order | and agreeing | gold |")
    print("|---|---|---|---|---|---|")
    for name in TREEBANKS:
        text = lzma.decompress(
            (options.data / "formats" / f"{name}.conllu.xz").read_bytes()
        ).decode()
        treebank, rows = Treebank(text), [line.split("\t") for line in text.splitlines()]
        bare = "\n".join("\t".join([*r[:5], "_", *r[6:]] if len(r) == 10 else r) for r in rows)
        for label, given in ((name, text), (f"{name}, without features", bare)):
            with tempfile.TemporaryDirectory() as scratch:
                (path := Path(scratch, "corpus.conllu")).write_text(given, encoding="utf-8")
                store = ingest([path], Path(scratch, "store"))
                made = generate_phrases(store, PhraseSettings(count=2000, seed=1))
                gold = [proposal.phrase for proposal in propose_gold(store).proposals]
            phrases = [each.phrase for each in made.phrases]
            ordered, agreeing = map(sum, zip(*map(treebank.check, phrases), strict=True))
            print(
                f"| {label} | {made.available:,} | {made.without_forms:,} "
                f"| {ordered / len(phrases):.1%} | {agreeing / len(phrases):.1%} "
                f"| {sum(treebank.check(each)[1] for each in gold)} of {len(gold)} |"
            )
            if options.show:
                wrong = [each for each in phrases if not treebank.check(each)[1]]
                for title, shown in (("phrases", phrases), ("wrong", wrong), ("gold", gold)):
                    print(f"{title}: {', '.join(shown[: options.show])}")


if __name__ == "__main__":
    main()
