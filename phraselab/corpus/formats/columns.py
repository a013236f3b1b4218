"""One token a line, in tab-separated columns: CoNLL-U and verticals."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraselab.corpus.formats.tagsets import coarse_tag
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.tags import Tag
from phraselab.corpus.tokenizer import normalise
from phraselab.corpus.tokens import Tokens, distinct, matches

_BOUNDARY = r"^\s*(</?(s|p|text|doc|head|div|u)([\s/][^>]*)?>)?\s*$"
_FINAL_TAG = r"^(SENT|\.|\$\.|Fp|FS)$"
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


@dataclass(frozen=True)
class Columns:
    word: int = 0
    tag: int = 1
    lemma: int = 2  # the word's own column, in a file without lemmas
    numbered: bool = False  # only lines that start with a whole number are tokens
    lemma_suffix: bool = False  # president-n
    sentence_marks: bool = True  # otherwise a full stop's tag ends a sentence


def conllu_columns(lines: list[str]) -> Columns | None:
    rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
    tokens = [row for row in rows if len(row) >= 6 and re.fullmatch(r"\d+([-.]\d+)?", row[0])]
    if not tokens or len(tokens) < 0.9 * len(rows) or _share([" " in r[1] for r in tokens]) > 0.2:
        return None
    universal = any(row[3] != "_" for row in tokens)
    return Columns(word=1, lemma=2, tag=3 if universal else 4, numbered=True)


def vertical_columns(lines: list[str], lemma: int | None = None) -> Columns | None:
    """Unless `lemma` names it, the lemma column is the one that most resembles the words."""
    rows = [line.split("\t") for line in lines if not re.fullmatch(r"\s*(<[^\t]*>)?\s*", line)]
    width = 3 if _share([len(row) >= 3 for row in rows]) > 0.5 else 2
    tokens = [row for row in rows if len(row) >= width]
    spaced = _share([" " in "".join(row[:width]).strip() for row in tokens])
    if not tokens or len(tokens) < 0.8 * len(rows) or spaced > 0.2:
        return None
    if width == 2:
        lemma = 0
    elif lemma is None:
        lemma = max((2, 1), key=lambda at: sum(row[at][:2] == row[0][:2].lower() for row in tokens))
    return Columns(
        tag=2 if lemma == 1 else 1,
        lemma=lemma,
        lemma_suffix=_share([bool(re.search(r".-[a-z]\s*$", r[lemma])) for r in tokens]) > 0.8,
        sentence_marks=any(re.match(r"\s*<s[\s>]", line) for line in lines),
    )


def _share(flags: list[bool]) -> float:
    return sum(flags) / max(len(flags), 1)


def read_columns(lines: pa.Array, columns: Columns, settings: IngestSettings) -> Tokens:
    width = max(columns.word, columns.tag, columns.lemma) + 1
    fields = pc.split_pattern(lines, "\t", max_splits=width)
    is_token = pc.list_value_length(fields).to_numpy() >= width
    is_token &= matches(lines, r"^\d+\t[^\t]" if columns.numbered else r"^ *[^\t ]")
    others = np.flatnonzero(~is_token)
    boundaries = others[matches(lines.take(others), _BOUNDARY)]
    first = np.zeros(is_token.sum() + 1, bool)
    first[np.cumsum(is_token)[boundaries]] = first[0] = True

    fields = fields.filter(is_token)
    wanted = [pc.list_element(fields, at) for at in (columns.word, columns.lemma, columns.tag)]
    rows, ids = distinct(pc.binary_join_element_wise(*wanted, "\t"))
    forms, lemmas, given = _clean(rows, columns)
    if not columns.sentence_marks:
        first[1:] |= matches(given, _FINAL_TAG)[ids]
    names, name_ids = distinct(given)
    tags = np.array([coarse_tag(name, settings) for name in names.to_pylist()], np.uint8)[name_ids]
    tags[~matches(forms, r"[\pL\pN]")] = Tag.PUNCT
    return Tokens.of(forms, lemmas, tags, ids, first[:-1])


def _clean(rows: pa.Array, columns: Columns) -> tuple[pa.Array, pa.Array, pa.Array]:
    rows = pa.array([normalise(row) for row in rows.to_pylist()], pa.string())
    for entity, character in _ENTITIES.items():
        rows = pc.replace_substring(rows, entity, character)
    fields = pc.split_pattern(rows, "\t")
    forms, lemmas, tags = (pc.utf8_trim_whitespace(pc.list_element(fields, i)) for i in range(3))
    if columns.lemma_suffix:
        lemmas = pc.replace_substring_regex(lemmas, r"-[a-z]$", "")
    lemmas = pc.replace_substring_regex(lemmas, r"^([^|]+)\|.*", r"\1")  # the first alternative
    missing = matches(lemmas, r"^(|_|<unknown>|@\w+@)$")
    return forms, pc.if_else(missing, forms, lemmas), tags
