"""Which side of a pair a cell names: by its text, or by a code whose meaning we can know.

A code is known from its own name (left), from the names of the columns (Poem 2 beside poem2, 1 in
chose_left), or from a convention that all the column's codes follow. Any other is asked for.
"""

import re
from collections.abc import Collection

from common.phrasing import quoted
from exchange.imports.options import Options, Unclear
from exchange.imports.questions import is_blank
from phraselab.tables import Table
from phraselab.tables.cells import Memo

Picks = tuple[int, ...] | None
LEFT, RIGHT, TIE = (0,), (1,), ()
MEANINGS: dict[str, Picks] = {"left": LEFT, "right": RIGHT, "tie": TIE, "none": None}
TIE_COLUMN = "winner_tie"  # beside winner_model_a, whose 0 is then not always a defeat

_TIES = {"tie", "tied", "draw", "equal", "same", "both", "neither", "no preference", "both_bad"}
_SIDES = {"left": LEFT, "first": LEFT, "arrowleft": LEFT, "leftarrow": LEFT} | {
    "right": RIGHT, "second": RIGHT, "arrowright": RIGHT, "rightarrow": RIGHT
}  # fmt: skip
_MOST_CODES = 6  # a column with more holds texts, of which some are mistyped
_TRUTHS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_NUMBERED = re.compile(r"(\d)(?:[.,]0+|[.):](?:\s.*)?)", re.DOTALL)  # 2.0, or “2. Some text”
_LABEL = re.compile(r"(?:option|choice|item|phrase|sentence|text|image|poem)[ _-]?(\w+)")
_WON = "chose|chosen|choose|picked|preferred|prefers?|selected|winner|wins?|won|better"
_SIDE_WON = re.compile(rf"(?:is|was)?(?:(?:{_WON})(?:is|was)?(\w+)|(\w+?)(?:is|was)?(?:{_WON}))")
_BUTTON_NUMBER = re.compile(r"(answer)?(response|choice|answer|buttonpressed)")


def plain(name: str) -> str:
    """A name without case, separators or MTurk's prefix: choseLeft and chose.left are one."""
    return re.sub(r"^(input|answer)\.|[\W_]", "", name.casefold())


def side_in_name(column: str, left: str, right: str) -> Picks:
    """The side whose victory a column such as chose_left or winner_model_a records, if any."""
    found = _SIDE_WON.fullmatch(plain(column))
    side = found and (found[1] or found[2])
    # The number in winner1 may count the questions.
    return _named_sides(left, right).get(side) if side and not side.isdigit() else None


def read_sides(
    table: Table, options: Options, notes: list[str], answer: str = "chosen"
) -> tuple[list[Picks], list[Picks]]:
    """What was chosen in each row, by the column `answer`, and what was expected."""
    table = table.select({"chosen" if name == answer else name: name for name in table.columns})
    left, right, chosen = (table.text(name) for name in ("left", "right", "chosen"))
    told = {code: MEANINGS[word] for code, word in options.meanings(tuple(MEANINGS)).items()}
    fold = Memo(str.casefold)

    def by_text(cell: str, first: str, second: str) -> Picks:
        if not cell:
            return None
        if cell in (first, second):
            return LEFT if cell == first else RIGHT
        hits = fold[cell] == fold[first], fold[cell] == fold[second]
        return {(True, False): LEFT, (False, True): RIGHT}.get(hits)

    picks = list(map(by_text, chosen, left, right))
    others = {cell for cell, pick in zip(chosen, picks, strict=True) if pick is None}
    unanswered: dict[str, Picks] = {
        cell: None if is_blank(cell) else TIE for cell in others if _names_no_side(cell)
    }
    unanswered |= {c: told[fold[c]] for c in others if fold[c] in told and not told[fold[c]]}
    codes: dict[str, Picks] = {}
    if others - unanswered.keys():
        # A column is read one way throughout, or a phrase called "a" would turn into a code.
        codes = _decode(table, dict.fromkeys(chosen).keys() - unanswered.keys(), told)
        if unknown := set(chosen) - unanswered.keys() - codes.keys():
            raise _ask(table, unknown, picks)
        if not set(map(_bare, codes)) <= _SIDES.keys():
            notes.append(_how_it_was_read(table, codes))
    if others:
        picks = [
            codes[cell] if cell in codes else pick or unanswered[cell]
            for cell, pick in zip(chosen, picks, strict=True)
        ]
    if table.has(TIE_COLUMN):
        tied = table.flags(TIE_COLUMN)
        picks = [TIE if tie else pick for pick, tie in zip(picks, tied, strict=True)]
    if not table.has("expected"):
        return picks, [None] * len(table)
    expected = table.text("expected")
    coded = {*codes, *(cell for cell in set(expected) if not _names_no_side(cell))}
    codes = _decode(table, coded, told) | codes if codes else {}
    rows = zip(expected, left, right, strict=True)
    return picks, [codes.get(row[0]) or by_text(*row) for row in rows]


def _names_no_side(cell: str) -> bool:
    return is_blank(cell) or cell.casefold().partition(" (")[0] in _TIES


def _named_sides(left: str, right: str) -> dict[str, Picks]:
    """Every name for a side: model_b and b stand for the side that the column model_b is on."""
    left, right = plain(left), plain(right)
    stem = next((at for at, (a, b) in enumerate(zip(left, right, strict=False)) if a != b), 0)
    endings = {left[stem:]: LEFT, right[stem:]: RIGHT} if stem else {}
    return {**endings, left: LEFT, right: RIGHT, **_SIDES}


def _decode(table: Table, cells: Collection[str], told: dict[str, Picks]) -> dict[str, Picks]:
    """The meaning of those cells whose meaning is known."""
    column, left, right = map(table.original_name, ("chosen", "left", "right"))
    codes = {cell: _bare(cell) for cell in cells}
    used, named = set(codes.values()), _named_sides(left, right)
    if any(told.values()):
        # Beside the researcher's codes, only words are safe: 1=right leaves 2 open.
        known = _SIDES | told
        codes |= {cell: cell.casefold() for cell in cells if cell.casefold() in told}
    elif won := side_in_name(column, left, right):
        lost = RIGHT if won == LEFT else LEFT
        known = {code: won if truth else lost for code, truth in _TRUTHS.items()}
    elif "correct" in plain(column) or plain(column) in ("acc", "accuracy"):
        known = {}
    else:
        known = _convention(used, column, named) | named
        codes |= {cell: plain(cell) for cell in cells if cell[0].isalpha() and plain(cell) in named}
    return {cell: known[code] for cell, code in codes.items() if code in known}


def _bare(cell: str) -> str:
    found = _NUMBERED.fullmatch(cell) or _LABEL.fullmatch(cell.casefold())
    return found[1] if found else cell.casefold()


def _convention(used: set[str], column: str, named: dict[str, Picks]) -> dict[str, Picks]:
    """The usual reading of a column's codes, unless they could be keys or follow another."""
    schemes = [("a", "b"), ("l", "r")] if len(used) > 1 else []  # a lone letter may be any key
    used = used - _SIDES.keys()
    if "2" in used or "which" in plain(column):
        schemes.append(("1", "2"))
    if "0" in used and "1" not in named and _BUTTON_NUMBER.fullmatch(plain(column)):
        schemes.append(("0", "1"))
    return next(({a: LEFT, b: RIGHT} for a, b in schemes if used <= {a, b}), {})


def _ask(table: Table, unknown: set[str], by_text: list[Picks]) -> Exception:
    chosen, column = table.text("chosen"), table.original_name("chosen")
    codes = [cell for cell in dict.fromkeys(chosen) if not _names_no_side(cell)]
    if len(codes) > _MOST_CODES or 2 * by_text.count(None) <= len(by_text):
        rows = [row for row, cell in enumerate(chosen) if cell in unknown]
        row = next((row for row in rows if not by_text[row]), by_text.index(None))
        left, right = (quoted(table.text(side)[row]) for side in ("left", "right"))
        return table.error(
            row,
            f"the choice {quoted(chosen[row])} is neither {left} nor {right}. Correct it, choose "
            "another column, or give its meaning (left, right, tie or none) among the --codes.",
        )
    codes = [cell for cell in codes if cell.casefold() not in _SIDES] or codes
    example = ",".join(f"{code}=MEANING" for code in codes).replace("'", "'\\''")
    return Unclear(
        f"{table.name}: “{column}” holds {', '.join(map(quoted, codes))}. What does each mean: "
        "left, right, tie or none?",
        codes=f"'{example}'",
    )


def _how_it_was_read(table: Table, codes: dict[str, Picks]) -> str:
    sides = {
        word: sorted({_bare(cell) for cell, pick in codes.items() if pick == MEANINGS[word]})
        for word in ("left", "right")
    }
    read = [f"{' or '.join(map(quoted, each))} as {word}" for word, each in sides.items() if each]
    return f"In “{table.original_name('chosen')}”, read {' and '.join(read)}."
