"""Plain text. A line break ends a sentence, unless the file is wrapped to a fixed width."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraselab.corpus.english.tagger import tag_english
from phraselab.corpus.tokenizer import TOKEN, normalise
from phraselab.corpus.tokens import Tokens, distinct, matches, spans

_SOFT_BREAK = re.compile(r"\n(?![ \t]*\n)(?<=[^\n]\n)")
_SENTENCE_END = re.compile(r"""[.!?:]["'”’)\]]*$""")


def is_wrapped(lines: list[str]) -> bool:
    """Whether most lines stop near one margin, in mid-sentence, in text that has full stops."""
    lines = [line.rstrip() for line in lines if line.strip()]
    if len(lines) < 3 or not any(". " in line for line in lines):
        return False
    margin = np.quantile([len(line) for line in lines], 0.9)
    full = sum(len(line) > margin - 15 and not _SENTENCE_END.search(line) for line in lines)
    return bool(40 <= margin <= 135 and full >= 0.4 * len(lines))


def unwrap(text: str) -> str:
    return _SOFT_BREAK.sub(" ", text)


def read_text(lines: pa.Array) -> Tokens:
    return tag_english(*split_text(lines))


def split_text(lines: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The distinct forms, the text as ids of them, and which tokens begin a sentence.

    Each distinct run of non-space characters is tokenised once, however often it occurs.
    """
    by_line = pc.ascii_split_whitespace(lines)
    runs, run_ids = distinct(by_line.flatten())
    forms, parts, run_starts, run_lengths = _tokenize_runs(runs)
    ends = _sentence_ends(forms, parts)

    lengths = run_lengths.take(run_ids)
    in_parts = spans(run_starts.take(run_ids), lengths)
    ids = parts.take(in_parts)
    first = np.zeros(len(ids) + 1, bool)
    ending = ends.take(in_parts)
    at = np.flatnonzero(ending[:-1])
    goes_on = (ending[at] == _UNLESS_LOWER_CASE) & matches(forms, r"^[\p{Ll},;]")[ids[at + 1]]
    first[at[~goes_on] + 1] = True
    tokens_before = np.concatenate([[0], np.cumsum(lengths, dtype=np.int32)])
    first[tokens_before[by_line.offsets.to_numpy()]] = True
    return forms, ids, first[:-1]


def _tokenize_runs(runs: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray, np.ndarray]:
    """The forms; every run's form ids, end to end; and each run's start and length among those.

    A line break, which is form 0, stands before and after each run.
    """
    simple = pc.ascii_is_alpha(runs).to_numpy(zero_copy_only=False)
    words = runs.filter(simple)
    text = normalise("\n".join(["", *runs.filter(~simple).to_pylist(), ""]))
    pieces = pa.array(TOKEN.findall(text), pa.string())
    forms, ids = distinct(pa.concat_arrays([pieces, words]))
    breaks = np.flatnonzero(ids == 0)
    word_parts = np.column_stack([ids[len(pieces) :], np.zeros(len(words), np.int32)]).ravel()
    starts, lengths = np.empty(len(runs), np.int32), np.ones(len(runs), np.int32)
    starts[~simple], lengths[~simple] = breaks[:-1] + 1, np.diff(breaks) - 1
    starts[simple] = len(pieces) + 2 * np.arange(len(words))
    return forms, np.concatenate([ids[: len(pieces)], word_parts]), starts, lengths


_UNLESS_LOWER_CASE, _ALWAYS = 1, 2


def _sentence_ends(forms: pa.Array, parts: np.ndarray) -> np.ndarray:
    """Which tokens of the runs end a sentence: a stop, or the last quotation mark after one."""
    stop = matches(forms, r"^([.!?]+|…)$")[parts]
    full_stop = matches(forms, r"^\.$")[parts]
    closer = matches(forms, r"""^["'”»)\]]$""")[parts]
    capitalised = matches(forms, r"^\p{Lu}\p{Ll}")[parts]
    closed = stop.copy()
    for _ in range(3):
        closed[1:] |= closed[:-1] & closer[1:]
    space_follows = np.roll(parts == 0, -1)
    ends = closed & (space_follows | np.roll(capitalised, -1))
    return ends.astype(np.uint8) + (full_stop & space_follows)
