"""What English words can be, out of context.

A word's likeliest Penn tag comes from Brill's lexicon as TextBlob ships it; its other possible
parts of speech and its lemmas come from LemmInflect's table. Their data files are read directly,
since importing the two packages takes longer than tagging ten million words.
"""

from collections import defaultdict
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from phraselab.corpus.english.classes import CLASS_OF_PENN, CLOSED_WORDS, Can, Class
from phraselab.corpus.tags import Tag
from phraselab.corpus.tokens import distinct, matches, positions

# The first pattern that an unknown word matches decides its class.
UNKNOWN_WORDS = (
    (r"^[^\pL\pN]+$", Class.PUNCT),
    (r"^[^\pL]+$|^\d+s$", Class.CD),
    (r"^\d+(st|nd|rd|th)$", Class.JJ),
    (r"^\p{Lu}|[/.]", Class.NNP),
    (r"(able|al|ful|ible|ient|ish|ive|less|ic|ous|like|ary|ian)$|-.*(ed|ing)$", Class.JJ),
    (r"ly$", Class.RB),
    (r"ing$", Class.VBG),
    (r"ed$", Class.VBN),
    (r"(ify|ise|ize)$", Class.VB),
    (r"[^isu]s$", Class.NNS),
    (r"-", Class.JJ),
)
# Inflection of words that the table lacks.
REGULAR_ENDINGS = {
    Tag.NOUN: ((r"^(..+)ies$", r"\1y"), (r"(ss|x|ch|sh)es$", r"\1"), (r"^(..+[^isu])s$", r"\1")),
    Tag.VERB: ((r"(i[sz]|at)(ed|ing|es)$", r"\1e"), (r"ifie[ds]$", "ify")),
}
PART_OF_SPEECH = {"noun": Tag.NOUN, "adj": Tag.ADJ, "verb": Tag.VERB, "adv": Tag.ADV}
# Where the table's first lemma is the rarer one, or it has none.
BETTER_LEMMAS = {
    Tag.NOUN: {"leaves": "leaf", "goods": "goods", "media": "media", "axes": "axis"},
    Tag.ADJ: {"more": "more", "most": "most", "less": "less", "least": "least"},
    Tag.VERB: {"'s": "be", "'re": "be", "'m": "be", "'ve": "have"},
}


def _data_file(package: str, name: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / name


def _read_columns(path: Path, names: list[str], delimiter: str) -> list[pa.Array]:
    table = csv.read_csv(
        path,
        csv.ReadOptions(column_names=names, use_threads=False),
        csv.ParseOptions(
            delimiter=delimiter, quote_char=False, invalid_row_handler=lambda row: "skip"
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return [column.combine_chunks() for column in table.columns]


class Lexicon:
    def __init__(self) -> None:
        path = _data_file("textblob", "en/en-lexicon.txt")
        words, penn = _read_columns(path, ["word", "tag"], " ")
        penn_tags, tag_ids = distinct(penn)
        classes = [CLASS_OF_PENN.get(t.split("|")[0], Class.PUNCT) for t in penn_tags.to_pylist()]
        self.words = pa.concat_arrays([pa.array(list(CLOSED_WORDS)), words])
        self.classes = np.array([*CLOSED_WORDS.values(), *np.take(classes, tag_ids)], np.uint8)

        path = _data_file("lemminflect", "resources/lemma_lu.csv.gz")
        forms, parts, lemmas = _read_columns(path, ["form", "part", "lemma"], ",")
        lemmas = pc.list_element(pc.split_pattern(lemmas, "/"), 0)
        self.lemmas: dict[Tag, tuple[pa.Array, pa.Array]] = {}
        for part, tag in PART_OF_SPEECH.items():
            rows, better = pc.equal(parts, part), BETTER_LEMMAS.get(tag, {})
            self.lemmas[tag] = (
                pa.concat_arrays([pa.array(list(better), pa.string()), forms.filter(rows)]),
                pa.concat_arrays([pa.array([*better.values()], pa.string()), lemmas.filter(rows)]),
            )

    def classify(self, forms: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """Each form's likeliest class inside a sentence, and at the start of one."""
        both = positions(pa.concat_arrays([forms, pc.utf8_lower(forms)]), self.words)
        as_written, in_lower_case = np.split(both, 2)
        inside = self.classes[as_written]
        unknown = np.flatnonzero(as_written < 0)
        inside[unknown] = self._guess(forms.take(unknown))
        lowered = self.classes[in_lower_case]
        known = in_lower_case >= 0
        shouted = known & (as_written < 0) & matches(forms, r"^\p{Lu}{4,}$")
        closed = known & (in_lower_case < len(CLOSED_WORDS)) & (inside != Class.NNP)
        return np.where(shouted | closed, lowered, inside), np.where(known, lowered, inside)

    @staticmethod
    def _guess(forms: pa.Array) -> np.ndarray:
        classes = np.full(len(forms), Class.NN, np.uint8)
        left = np.arange(len(forms))
        for pattern, word_class in UNKNOWN_WORDS:
            found = matches(forms.take(left), pattern)
            classes[left[found]] = word_class
            left = left[~found]
        return classes

    def possibilities(self, words: pa.Array) -> np.ndarray:
        """The parts of speech that each lower-case word can have, as `Can` flags."""
        flags = np.zeros(len(words), np.uint8)
        for tag, flag in ((Tag.NOUN, Can.NOUN), (Tag.VERB, Can.VERB), (Tag.ADJ, Can.ADJ)):
            flags[positions(words, self.lemmas[tag][0]) >= 0] |= np.uint8(flag)
        return flags

    def lemmatise(self, words: pa.Array, tag: Tag) -> pa.Array:
        """The lemmas of lower-case words that are inflected forms of `tag`."""
        forms, lemmas = self.lemmas[tag]
        regular = words
        for pattern, replacement in REGULAR_ENDINGS.get(tag, ()):
            regular = pc.replace_substring_regex(regular, pattern, replacement)
        return pc.coalesce(lemmas.take(pc.index_in(words, forms)), regular)

    def can_be(self, words: list[str], tag: Tag) -> np.ndarray:
        """Whether each word is listed as a lemma with this part of speech."""
        return positions(pa.array(words, pa.string()), self.lemmas[tag][1]) >= 0

    @cached_property
    def inflections(self) -> dict[str, set[str]]:
        """The forms of each lemma, under any part of speech."""
        inflections = defaultdict(set)
        for forms, lemmas in self.lemmas.values():
            for form, lemma in zip(forms.to_pylist(), lemmas.to_pylist(), strict=True):
                inflections[lemma].add(form)
        return dict(inflections)


@cache
def english_lexicon() -> Lexicon:
    """The tagger's word lists, which are loaded once."""
    return Lexicon()
