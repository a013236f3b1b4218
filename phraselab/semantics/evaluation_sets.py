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
_RATING = (
    "rating",
    "similarity",
    "score",
    "sim",
    "relatedness",
    "mean",
    "human",
    "human (mean)",
    "simlex999",
)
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
class WordCategories:
    words: list[str]
    categories: list[str]


EvaluationSet = Similarities | WordCategories


def read_set(table: Table) -> EvaluationSet:
    """Read rows of two words or phrases and a rating, or of a word and its category.

    Columns are known by name, or by that order in a table that has no others.
    """
    table = _split_on_spaces(table)
    if len(table.columns) < 2:
        raise InputError(
            f"{table.name} needs two columns of words or phrases and one of ratings, "
            "or a column of words and one of categories."
        )
    if table.header_doubt and not _are_names(table.columns):
        raise InputError(
            f"{table.name}: {table.header_doubt} could be column names or data. Begin the file "
            "with a row that says left, right, rating or word, category; or use --header."
        )
    if len(table.columns) == 2 or (table.find(*_CATEGORY) and not table.find(*_RIGHT)):
        _limit(table, MAX_CATEGORISED)
        word, category = _columns(table, table.columns, word=("word",), category=_CATEGORY)
        categories = [name.lower() for name in table.text(category, required=True)]
        if not table.find(*_CATEGORY) and all(map(is_number, categories)):
            raise InputError(
                f"{table.name} needs two columns of words and one of ratings. "
                "If its numbers are categories, name their column “category”."
            )
        return WordCategories(table.text(word, required=True), categories)

    _limit(table, MAX_RATINGS)
    if bool(table.find(*_LEFT)) != bool(table.find(*_RIGHT)):
        raise InputError(f"{table.name} names only one side of each pair. Use “left” and “right”.")
    group = table.find(*_GROUP) if len(table.columns) > 3 else None
    others = [name for name in table.columns if name != group]
    left, right, rating = _columns(table, others, left=_LEFT, right=_RIGHT, rating=_RATING)
    return Similarities(
        table.text(left, required=True),
        table.text(right, required=True),
        table.numbers(rating, required=True),
        [name.lower() for name in table.text(group)] if group else [""] * len(table),
    )


def _columns(table: Table, among: list[str], **roles: tuple[str, ...]) -> list[str]:
    """The column of each role: by name, and the rest in order if none is left over."""
    named = {role: table.find(*names) for role, names in roles.items()}
    unnamed = [role for role, column in named.items() if column is None]
    rest = [column for column in among if column not in named.values()]
    if unnamed and len(rest) != len(unnamed):
        raise InputError(
            f"{table.name} has {len(table.columns)} columns. Name the one to use "
            f"for each of these in its first row: {', '.join(unnamed)}."
        )
    return [column or rest.pop(0) for column in named.values()]


def _are_names(columns: list[str]) -> bool:
    """A first pair with a mistyped rating looks like a header, and must not be lost as one."""
    first, second = columns[:2]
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


def _limit(table: Table, rows: int) -> None:
    if len(table) > rows:
        raise InputError(f"{table.name} has {len(table):,} rows; the limit is {rows:,}.")
