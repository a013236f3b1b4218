"""Which column of CoNLL or of a vertical holds the word, the lemma and the tag.

They are named by the user or by the file, or stand where the format has them. Where the usual
places plainly hold something else, we ask.
"""

import re
from dataclasses import dataclass, replace

from phraselab.corpus.formats.tagsets import is_known_tag
from phraselab.errors import InputError

_DECLARED = re.compile(r"(?:# *global\.columns *=|<!-- *#vrt positional-attributes:)([^>]*)")
_ROLES = {
    "word": ("form", "word", "token"),
    "lemma": ("lemma", "lempos", "lem", "hw"),
    "tag": ("upos", "upostag", "cpostag", "pos", "tag", "xpos", "xpostag", "postag", "msd"),
    "features": ("feats", "features", "morph"),
}
_CONLLU = "id form lemma upos xpos feats head deprel deps misc"
SENTENCE_TAGS = "s|sentence"
NO_LEMMA = r"^([^\pL\pN]*|<.*>|@\w+@|__\w+__|-PRON-)$"
NO_SPACE = r"[\t|]SpaceAfter=No"
_FEWEST_ROWS = 4  # that can show a column to be something else
Rows = list[list[str]]


@dataclass(frozen=True)
class ColumnRoles:
    """Where a token's parts stand in its line, and what else the file marks."""

    word: int = 0
    tag: int = 1
    lemma: int = 2  # the word's own column, in a file without lemmas
    numbered: bool = False  # only lines that start with a whole number are tokens
    lemma_suffix: bool = False  # president-n
    sentence_marks: bool = True  # otherwise a full stop ends a sentence
    spacing: bool = False  # SpaceAfter=No or <g/> tells where no space stood
    features: int | None = None  # as in Case=Nom|Number=Sing


def named_columns(lines: list[str], names: str = "") -> ColumnRoles | None:
    """The columns that `names` lists, or else a comment in the file, if either does."""
    declared = next(filter(None, map(_DECLARED.match, lines)), None)
    if not (names := names or (declared[1] if declared else "")):
        return None
    columns = place_columns(names, _token_rows(lines))
    return _with_marks(columns, lines)


def place_columns(names: str, rows: Rows) -> ColumnRoles:
    """Columns from a list of their names, such as "word,_,lemma,tag"."""
    listed = [name.strip("/").lower() for name in re.split(r" *, *| +", names.strip())]
    places = {
        role: [listed.index(name) for name in known if name in listed]
        for role, known in _ROLES.items()
    }
    if not (places["word"] and places["tag"]):
        raise InputError(
            f"The columns “{names.strip()[:100]}” lack a word or a tag. "
            "Name them in order, as in --columns word,_,lemma,tag."
        )
    filled = [at for at in places["tag"] if any(r[at : at + 1] not in ([], ["_"]) for r in rows)]
    word = places["word"][0]
    lemma = (places["lemma"] or [word])[0]
    tag, features = (filled or places["tag"])[0], next(iter(places["features"]), None)
    return ColumnRoles(word, tag, lemma, numbered=listed[0] == "id", features=features)


def conllu_columns(lines: list[str], name: str) -> ColumnRoles | None:
    """The columns of CoNLL-U or CoNLL-X, if the lines are numbered tokens."""
    rows = [line.split("\t") for line in lines if line.strip() and not line.startswith("#")]
    tokens = [row for row in rows if len(row) >= 6 and re.fullmatch(r"\d+([-.]\d+)?", row[0])]
    if not tokens or len(tokens) < 0.9 * len(rows):
        return None
    columns = place_columns(_CONLLU, tokens)
    if not _holds_tags(tokens, columns.tag):
        if _share([" " in row[1] for row in tokens]) > 0.2:
            return None  # numbered sentences
        if len(tokens[0]) != len(_CONLLU.split()) and _tag_columns(tokens):
            raise _ask(name, tokens)
    return _with_marks(columns, lines)


def vertical_columns(lines: list[str], name: str, lemma: int | None = None) -> ColumnRoles | None:
    """A word, then a tag and a lemma in either order, unless `lemma` says where that is."""
    rows = _token_rows(lines)
    width = 3 if _share([len(row) >= 3 for row in rows]) > 0.5 else 2
    tokens = [row for row in rows if len(row) >= width]
    if not tokens or len(tokens) < 0.8 * len(rows):
        return None
    tagged = _tag_columns(tokens)
    if not tagged and _share([" " in "".join(row[:width]).strip() for row in tokens]) > 0.2:
        if any(
            _likeness(tokens, at) > 0.6 and _are_words(tokens, at)
            for at in range(1, len(tokens[0]))
        ):
            raise _ask(name, tokens)  # lemmas, so it is a vertical
        return None  # prose with tabs
    if width == 2:
        return _with_marks(ColumnRoles(lemma=0), lines)
    if lemma is None:
        lemma = max((2, 1), key=lambda at: (at not in tagged, _likeness(tokens, at)))
        if len(tokens) > 1 and not _are_usual(tokens, lemma, tagged):
            raise _ask(name, tokens)
    return _with_marks(ColumnRoles(tag=3 - lemma, lemma=lemma), lines)


def has_spaced_columns(lines: list[str]) -> bool:
    """Whether the lines are a token each, with spaces for tabs."""
    rows = [line.split() for line in lines if line.strip()]
    even = _share([len(row) == len(rows[0]) for row in rows]) > 0.9
    return len(rows) >= _FEWEST_ROWS and even and bool(_tag_columns(rows))


def _are_usual(rows: Rows, lemma: int, tagged: list[int]) -> bool:
    """Whether nothing suggests that the lemma or the tag stands in another column."""
    lemmas = [row for row in rows if _is_word(row[0]) and row[lemma].lstrip("|")[:1].isalnum()]
    return (
        (not tagged or 3 - lemma in tagged)
        and (len(lemmas) < _FEWEST_ROWS or _likeness(lemmas, lemma) > 0.3)
        and _share([row[0].isdecimal() for row in rows]) < 0.9
        and all(_likeness(rows, at) < 0.6 for at in range(3, len(rows[0])))
    )


def _with_marks(columns: ColumnRoles, lines: list[str]) -> ColumnRoles:
    lemmas = [row[columns.lemma] for row in _token_rows(lines) if len(row) > columns.lemma]
    opens_sentence = re.compile(rf"\s*<({SENTENCE_TAGS})[\s>]").match
    return replace(
        columns,
        lemma_suffix=_share([bool(re.search(r".-[a-z]\s*$", lemma)) for lemma in lemmas]) > 0.8,
        sentence_marks=columns.numbered or any(map(opens_sentence, lines)),
        spacing=any(re.search(NO_SPACE, line) or line.startswith("<g/>") for line in lines),
    )


def _ask(name: str, rows: Rows) -> InputError:
    return InputError(
        f"{name} has a token on each line, such as “{' | '.join(rows[0])[:100]}”, but it is not "
        "clear which column is which. Name them in order, as in --columns word,_,lemma,tag."
    )


def _token_rows(lines: list[str]) -> Rows:
    is_markup = re.compile(r"\s*(<[^\t]*>|#[^\t]*)?\s*").fullmatch
    return [line.split("\t") for line in lines if not is_markup(line)]


def _tag_columns(rows: Rows) -> list[int]:
    return [at for at in range(1, len(rows[0])) if _holds_tags(rows, at)]


def _holds_tags(rows: Rows, at: int) -> bool:
    """Whether a column has the tags of a tagset that we know."""
    return _share([len(row) > at and is_known_tag(row[at].strip()) for row in rows]) > 0.3


def _likeness(rows: Rows, at: int) -> float:
    """The share of words that a column's cell begins like, as their lemmas do."""
    words = [row for row in rows if len(row) > at and _is_word(row[0])]
    return _share([row[at].lstrip("|")[:2].lower() == row[0][:2].lower() for row in words])


def _are_words(rows: Rows, at: int) -> bool:
    return _share([" " in row[at].strip() for row in rows if len(row) > at]) < 0.2


def _is_word(cell: str) -> bool:
    return cell.lstrip("|")[:1].isalpha()


def _share(flags: list[bool]) -> float:
    return sum(flags) / max(len(flags), 1)
