"""Spaces in word2vec's text format: a line "rows dimensions", then a key and its numbers per line.

Keys are `red-j`, `car-n` and `red-j_car-n`, or untagged `red`, `car` and `red_car`.
"""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import orjson
from xopen import xopen

from phraselab.atomic import replacing
from phraselab.corpus.grammar import grammar_of
from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import Tag
from phraselab.errors import InputError
from phraselab.progress import Progress, silent, within
from phraselab.semantics.assembly import assemble
from phraselab.semantics.counting import count_pairs
from phraselab.semantics.lexicon import SUFFIXES
from phraselab.semantics.predictors import NO_FULL_SPACE, NO_PHRASE_ROWS
from phraselab.semantics.rows import SpaceRows
from phraselab.semantics.settings import SpaceSettings
from phraselab.semantics.space import KIND, VERSION, Space
from phraselab.semantics.vector_files import read_vectors
from phraselab.semantics.vectors import blocks, unit
from phraselab.storage import writing

_BLOCK = 1000


def export_space(space: Space, path: Path | str, progress: Progress = silent) -> int:
    """Writes every row at its own length and returns how many. The name may end in .gz or .xz."""
    words = [
        "_".join(word.split()) + SUFFIXES["adjective" if row < space.adjective_count else "noun"]
        for row, word in enumerate(space.words)
    ]
    phrases = (space.order.arrange(space.words[a], words[a], words[n]) for a, n in space.phrases)
    keys = words + ["_".join(pair) for pair in phrases]
    parts = [(keys, space.vectors * space.lengths[:, None])]
    if space.imported:
        parts.append((space.other_words.to_pylist(), space.other_vectors))
    total = sum(len(names) for names, _ in parts)
    path = Path(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file.")
    with replacing(path) as partial, xopen(partial, "wb", threads=0) as file:
        file.write(f"{total} {space.vectors.shape[1]}\n".encode())
        for names, vectors in parts:
            for block in blocks(len(names), _BLOCK):
                progress(block.start / len(names), "Writing vectors")
                file.writelines(map(_line, names[block], vectors[block]))
    return total


def _line(key: str, vector: np.ndarray) -> bytes:
    numbers = orjson.dumps(vector, option=orjson.OPT_SERIALIZE_NUMPY)  # shortest exact digits
    return b"%b %b\n" % (key.encode(), numbers[1:-1].replace(b",", b" "))


def import_space(
    store: TokenStore,
    path: Path | str,
    folder: Path | str,
    settings: SpaceSettings | None = None,
    progress: Progress = silent,
    name: str = "",
    encoding: str | None = None,
) -> Space:
    """Replaces the space in `folder` with a file's vectors. The corpus still gives the counts.

    The rows are the corpus's most frequent adjectives and nouns that the file has, and the
    file's phrases of those. Its other words are kept for looking up.
    """
    settings, name = settings or SpaceSettings(), name or Path(path).name
    index, vectors, notes = read_vectors(Path(path), name, within(progress, 0, 0.6), encoding)
    adjectives, adjective_keys = _words(store, index, Tag.ADJ, "-j", settings.adjectives)
    nouns, noun_keys = _words(store, index, Tag.NOUN, "-n", settings.nouns)
    if min(len(adjectives), len(nouns)) == 0:
        raise InputError(
            f"{name} has vectors for {len(adjectives):,} of the corpus's adjectives and "
            f"{len(nouns):,} of its nouns. Its keys must be lemmas, as in 'car' or 'car-n'."
        )
    adjective_rows = {key: row for row, key in enumerate(adjective_keys)}
    noun_rows = {key: row for row, key in enumerate(noun_keys, len(adjectives))}
    phrases: dict[tuple[int, int], str] = {}
    order = grammar_of(store).order
    lemma_of = dict(zip(adjective_keys, store.lemmas.texts(adjectives), strict=True))
    for key in index:
        first, _, second = key.partition("_")
        for adjective, noun, after in ((first, second, False), (second, first, True)):
            listed = adjective in adjective_rows and noun in noun_rows
            if (
                listed
                and order.follows(lemma_of[adjective]) == after
                and len(phrases) < settings.phrases
            ):
                phrases[adjective_rows[adjective], noun_rows[noun]] = key
    phrases = dict(sorted(phrases.items()))
    keys = [*adjective_keys, *noun_keys, *phrases.values()]
    used = set(keys)
    others = [key for key in index if key not in used]

    pairs = count_pairs(store, within(progress, 0.6, 0.7))
    summary = {
        "source": name,
        "columns": None,
        "asked": asdict(settings),
        "notes": [*notes, NO_FULL_SPACE] + [NO_PHRASE_ROWS] * (not phrases),
    }
    with writing(folder, KIND, VERSION) as writer:
        writer.strings("other_words", others)
        writer.array("other_vectors", unit(vectors[[index[key] for key in others]]))
        assemble(
            writer,
            store,
            rows=SpaceRows(adjectives, nouns, np.array(list(phrases), np.int64).reshape(-1, 2)),
            vectors=vectors[[index[key] for key in keys]],
            pairs=pairs,
            settings=settings,
            summary=summary,
            progress=within(progress, 0.7, 1),
        )
    return Space.open(folder)


def _words(
    store: TokenStore, index: dict[str, int], tag: Tag, suffix: str, limit: int
) -> tuple[np.ndarray, list[str]]:
    """The ids and keys of the most frequent lemmas that the file has."""
    ids = store.lemmas.with_tag(tag)
    keys = [text + suffix if text + suffix in index else text for text in store.lemmas.texts(ids)]
    found = [number for number, key in enumerate(keys) if key in index][:limit]
    return ids[found], [keys[number] for number in found]
