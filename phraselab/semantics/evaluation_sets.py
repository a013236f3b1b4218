"""Reads human similarity and categorisation sets. Light enough for the web process to import."""

from dataclasses import dataclass, replace

from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.cells import name_key
from phraselab.tables.numbers import is_number

MAX_RATINGS = 200_000
MAX_CATEGORISED = 5000
_LEFT = ("left", "word1", "word 1", "w1", "phrase1", "first")
_RIGHT = ("right", "word2", "word 2", "w2", "phrase2", "second")
_RATING = ("rating", "similarity", "score", "sim", "relatedness", "mean", "human", "simlex999")
_GROUP = ("type", "group")
_CATEGORY = ("category", "class")
COLUMN_NAMES = (*_LEFT, *_RIGHT, *_RATING, "word", *_CATEGORY)


@dataclass(frozen=True)
class Similarities:
    """One entry for each rating, so a pair may be listed many times."""

    left: list[str]
    right: list[str]
    ratings: list[float]
    groups: list[str]

    @property
    def of_phrases(self) -> bool:
        return 2 * sum(len(text.split()) == 2 for text in self.left) > len(self.left)


@dataclass(frozen=True)
class Categories:
    words: list[str]
    categories: list[str]


EvaluationSet = Similarities | Categories


def read_set(table: Table) -> EvaluationSet:
    """Two words or phrases and a rating; or a word and its category."""
    table = _split_on_spaces(table)
    numeric = [at for at, cells in enumerate(table.cells) if _mostly_numbers(cells)]
    texts = [at for at in range(len(table.columns)) if at not in numeric]
    if len(texts) < 2:
        raise InputError(
            f"{table.name} needs two columns of words or phrases and one of ratings, "
            "or a column of words and one of categories."
        )
    if (table.find(*_CATEGORY) and not table.find(*_RIGHT)) or (not numeric and len(texts) == 2):
        _limit(table, MAX_CATEGORISED)
        category = table.position(table.find(*_CATEGORY) or texts[1])
        word = table.find("word") or next(at for at in texts if at != category)
        categories = [name.lower() for name in table.text(category, required=True)]
        return Categories(table.text(word, required=True), categories)

    _limit(table, MAX_RATINGS)
    rating = table.find(*_RATING)
    if rating is None and len(numeric) != 1:
        raise InputError(
            f"{table.name} has {len(numeric)} columns of numbers. Name the one to use “rating”."
        )
    if table.has_header and not _are_names(table.columns, texts):
        raise InputError(
            f"{table.name}: the first row ({', '.join(table.columns)[:80]}) has no number for a "
            "rating. Correct it or, if it is a header, name the columns left, right and rating."
        )
    if bool(table.find(*_LEFT)) != bool(table.find(*_RIGHT)):
        raise InputError(f"{table.name} names only one side of each pair. Use “left” and “right”.")
    group = table.find(*_GROUP)
    texts = [at for at in texts if table.columns[at] != group] if len(texts) > 2 else texts
    return Similarities(
        table.text(table.find(*_LEFT) or texts[0], required=True),
        table.text(table.find(*_RIGHT) or texts[1], required=True),
        table.numbers(rating or numeric[0], required=True),
        [name.lower() for name in table.text(group)] if group else [""] * len(table),
    )


def _are_names(columns: list[str], texts: list[int]) -> bool:
    """A first pair with a mistyped rating looks like a header, and must not be lost as one."""
    first, second = (columns[at] for at in texts[:2])
    twins = first[:-1] == second[:-1] and first[-1] + second[-1] in ("12", "ab", "AB", "xy")
    parts = {part for name in columns for part in name_key(name).split("_")}
    return twins or bool(parts & {*COLUMN_NAMES, "phrase", "term", "item", "target", "cue"})


def _split_on_spaces(table: Table) -> Table:
    """MEN and others are published with spaces between their three columns."""
    rows = [cell.split() for cell in table.cells[0]] if len(table.columns) == 1 else []
    if not rows or any(len(row) != 3 for row in rows):
        return table
    cells = [list(column) for column in zip(*rows, strict=True)]
    return replace(table, columns=["left", "right", "rating"], cells=cells)


def _mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(map(is_number, cells[:200])) > len(cells[:200])


def _limit(table: Table, rows: int) -> None:
    if len(table) > rows:
        raise InputError(f"{table.name} has {len(table):,} rows; the limit is {rows:,}.")
