"""Plain text. A line break ends a sentence, unless the file is wrapped to a fixed width."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraselab.corpus.english.tagger import tag_english
from phraselab.corpus.tokenizer import TOKEN, normalise
from phraselab.corpus.tokens import Tokens, distinct, matches

# Small enough that temporary arrays stay in cache and their memory is reused.
SLICE_BYTES, SLICE_RUNS = 1 << 20, 20_000
_UNLESS_LOWER_CASE = 1  # how surely a token ends a sentence: 0 is never and 2 always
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
    """Join the lines of each hard-wrapped paragraph."""
    return _SOFT_BREAK.sub(" ", text)


def read_text(utf8: bytes) -> Tokens:
    """Split, tag and lemmatise lines of plain text with the built-in English tagger."""
    return tag_english(*split_text(utf8))


def split_text(utf8: bytes) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The distinct forms, the text as ids of them, and which tokens begin a sentence.

    Each distinct run of non-space characters is tokenised once, however often it occurs.
    """
    encoded = pa.chunked_array(map(_runs, _whole_lines(utf8))).dictionary_encode()
    runs = encoded.chunk(0).dictionary
    ends_line = pc.ends_with(runs, "\n").to_numpy(zero_copy_only=False)
    forms, parts, run_starts, run_lengths = _tokenize_runs(pc.ascii_rtrim_whitespace(runs))
    ends, continuing = _sentence_ends(forms, parts), matches(forms, r"^[\p{Ll},;]")

    def expand(chunk: pa.DictionaryArray) -> tuple[np.ndarray, np.ndarray]:
        run_ids = chunk.indices.to_numpy().astype(np.intp)
        lengths = run_lengths.take(run_ids).astype(np.intp)
        after = np.cumsum(lengths)
        in_parts = np.repeat(run_starts.take(run_ids) - after + lengths, lengths)
        in_parts += np.arange(len(in_parts))
        ids, ending = parts.take(in_parts), ends.take(in_parts)
        at = np.flatnonzero(ending[:-1] != 0)
        goes_on = (ending[at] == _UNLESS_LOWER_CASE) & continuing[ids[at + 1]]
        first = np.zeros(len(ids) + 1, bool)
        first[at[~goes_on] + 1] = first[after[ends_line.take(run_ids)]] = first[0] = True
        return ids, first[:-1]

    ids, first = map(np.concatenate, zip(*map(expand, encoded.chunks), strict=True))
    return forms, ids, first


def _whole_lines(utf8: bytes) -> Iterator[np.ndarray]:
    """The bytes in slices that end where lines end. No text is one empty line."""
    utf8, start = utf8 or b"\n", 0
    while start < len(utf8):
        end = utf8.find(b"\n", start + SLICE_BYTES) + 1 or len(utf8)
        yield np.frombuffer(utf8, np.uint8, end - start, start)
        start = end


def _runs(text: np.ndarray) -> pa.Array:
    """The text cut after each ASCII space character, without copying it."""
    cuts = np.ones(len(text) + 1, bool)
    cuts[1:-1] = ((text == ord(" ")) | (text - ord("\t") <= ord("\r") - ord("\t")))[:-1]
    offsets = np.flatnonzero(cuts).astype(np.int32)
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text))


def _tokenize_runs(runs: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray, np.ndarray]:
    """The forms; every run's form ids, end to end; and each run's start and length among those.

    A line break, which is form 0, stands before and after each run.
    """
    simple = pc.ascii_is_alpha(runs).to_numpy(zero_copy_only=False)
    words, others = runs.filter(simple), runs.filter(~simple)
    slices = (others[start : start + SLICE_RUNS] for start in range(0, len(others), SLICE_RUNS))
    texts = ("\n".join([*some.to_pylist(), ""]) for some in slices)
    found = (pa.array(TOKEN.findall(normalise(text)), pa.string()) for text in texts)
    pieces = pa.concat_arrays([pa.array(["\n"]), *found])
    forms, ids = distinct(pa.concat_arrays([pieces, words]))
    breaks = np.flatnonzero(ids == 0)
    word_parts = np.column_stack([ids[len(pieces) :], np.zeros(len(words), np.int32)]).ravel()
    starts, lengths = np.empty(len(runs), np.int32), np.ones(len(runs), np.int32)
    starts[~simple], lengths[~simple] = breaks[:-1] + 1, np.diff(breaks) - 1
    starts[simple] = len(pieces) + 2 * np.arange(len(words))
    return forms, np.concatenate([ids[: len(pieces)], word_parts]), starts, lengths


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
