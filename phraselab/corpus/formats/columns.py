"""One token a line, in tab-separated columns: CoNLL-U and verticals."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraselab.corpus.formats.column_roles import NO_LEMMA, NO_SPACE, SENTENCE_TAGS, ColumnRoles
from phraselab.corpus.formats.tagsets import coarse_tag
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.spelling import Spelling
from phraselab.corpus.tags import Tag
from phraselab.corpus.tokenizer import normalise
from phraselab.corpus.tokens import Tokens, distinct, matches

_BOUNDARY = rf"^\s*(</?({SENTENCE_TAGS}|p|paragraph|text|doc|head|div|u)([\s/][^>]*)?>)?\s*$"
_FINAL_TAG = r"^(SENT|\.|\$\.|Fp|FS)$"
_FINAL_MARK = r"^([.。।؟]|[!?！？]+)$"
_CLOSER = r"^([”»)\]]|'')$"
_AGREEING = r"[\t|](Gender|Number|Case|NounClass)="
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


def read_columns(lines: pa.Array, columns: ColumnRoles, settings: IngestSettings) -> Tokens:
    """The tokens in lines of CoNLL or of a vertical."""
    width = max(columns.word, columns.tag, columns.lemma) + 1
    fields = pc.split_pattern(lines, "\t", max_splits=width)
    is_token = pc.list_value_length(fields).to_numpy() >= width
    is_token &= matches(lines, r"^\d+\t[^\t]" if columns.numbered else r"^ *[^\t ]")
    others = np.flatnonzero(~is_token)
    markup, tokens_before = lines.take(others), np.cumsum(is_token)[others]
    first = np.zeros(is_token.sum() + 1, bool)
    first[tokens_before[matches(markup, _BOUNDARY)]] = first[0] = True
    glued = np.zeros(0, bool)
    if columns.spacing:
        glued = matches(lines, NO_SPACE)[is_token]
    spelling = _spelling(markup, tokens_before, glued, columns)

    fields = fields.filter(is_token)
    wanted = [pc.list_element(fields, at) for at in (columns.word, columns.lemma, columns.tag)]
    rows, ids = distinct(pc.binary_join_element_wise(*wanted, "\t"))
    forms, lemmas, given = _clean(rows, columns)
    if not columns.sentence_marks:
        stops = (matches(given, _FINAL_TAG) | matches(forms, _FINAL_MARK))[ids]
        first[1:] |= _after_closers(stops, matches(forms, _CLOSER)[ids])
    names, name_ids = distinct(given)
    tags = np.array([coarse_tag(name, settings) for name in names.to_pylist()], np.uint8)[name_ids]
    tags[~matches(forms, r"[\pL\pN]")] = Tag.PUNCT
    tokens = Tokens.of(forms, lemmas, tags, ids, first[:-1], spelling)
    if columns.features is None:
        return tokens
    rows = np.flatnonzero(is_token)
    # Features serve agreement alone, so they are not kept where adjectives show none.
    if not matches(lines.take(rows[(tags == Tag.ADJ)[ids]]), _AGREEING).any():
        return tokens
    return replace(tokens, features=_features(lines.take(rows), columns.features))


def _features(lines: pa.Array, column: int) -> tuple[pa.Array, np.ndarray]:
    cells = pc.split_pattern(lines, "\t", max_splits=column + 1)
    found = pc.list_slice(cells, column, column + 1, return_fixed_size_list=True).values
    return distinct(pc.utf8_trim(found.fill_null(""), "_ \n"))


def _after_closers(stops: np.ndarray, closers: np.ndarray) -> np.ndarray:
    """Which tokens end a sentence: a stop, or the last quotation mark or bracket after one."""
    for _ in range(3):
        stops[1:] |= stops[:-1] & closers[1:]
    stops[:-1] &= ~stops[1:]
    return stops


def _spelling(
    markup: pa.Array, tokens_before: np.ndarray, glued: np.ndarray, columns: ColumnRoles
) -> Spelling | None:
    """What the lines between tokens add: a vertical's <g/>, and CoNLL-U's ranges such as 3-4."""
    if len(glued):
        after = tokens_before[matches(markup, r"^<g/>")]
        glued[after[after > 0] - 1] = True
    is_range = matches(markup, r"^\d{1,3}-\d{1,3}\t[^\t]") & columns.numbered
    if not (is_range.any() or len(glued)):
        return None
    ranges = markup.filter(is_range)
    cells = pc.split_pattern(ranges, "\t", max_splits=2)
    numbers = pc.split_pattern(pc.list_element(cells, 0), "-").flatten().cast(pa.int32())
    low, high = numbers.to_numpy().reshape(-1, 2).T
    firsts = tokens_before[is_range]
    afters = firsts + np.maximum(high - low, 0) + 1
    glued[afters[matches(ranges, NO_SPACE) & (afters <= len(glued))] - 1] = True
    spans = np.concatenate([firsts, afters]).astype(np.int32)
    return Spelling(glued, spans, _normalised(pc.list_element(cells, 1)))


def _normalised(texts: pa.Array) -> pa.Array:
    """`normalise` in one call for all."""
    lines = "\n".join(pc.replace_substring(texts, "\n", "").to_pylist())
    return pa.array(normalise(lines).split("\n")[: len(texts)], pa.string())


def _clean(rows: pa.Array, columns: ColumnRoles) -> tuple[pa.Array, pa.Array, pa.Array]:
    rows = _normalised(rows)
    for entity, character in _ENTITIES.items():
        rows = pc.replace_substring(rows, entity, character)
    fields = pc.split_pattern(rows, "\t")
    forms, lemmas, tags = (pc.utf8_trim_whitespace(pc.list_element(fields, i)) for i in range(3))
    if columns.lemma_suffix:
        lemmas = pc.replace_substring_regex(lemmas, r"-[a-z]$", "")
    lemmas = pc.replace_substring_regex(lemmas, r"^\|?([^|]+)\|.*", r"\1")  # the first alternative
    missing = matches(lemmas, NO_LEMMA)
    return forms, pc.if_else(missing, forms, lemmas), tags
