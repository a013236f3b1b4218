"""Which of two options a cell names: by its text, or by a code such as 2, B, right or Poem 1."""

import re

from experiments.editing import quoted
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.cells import name_key

_WORDS = {
    **dict.fromkeys(["left", "l", "a", "first"], 0),
    **dict.fromkeys(["right", "r", "b", "second"], 1),
}
_NUMBERS = {"0": 0, "1": 1, "2": 2, "false": 0, "true": 1, "no": 0, "yes": 1}
_NUMBERED = re.compile(r"([012])(?:[.,]0+|[.):](?:\s.*)?)|[^\W\d]+[ _-]?([12])", re.DOTALL)
_LETTERED = re.compile(r"(?:option|choice|item|phrase|sentence|text|image)[ _-]?(\w+)")


def code_of(cell: str) -> tuple[str, int] | None:
    """("word", side) or ("number", the number), if the cell is a code at all."""
    text = cell.casefold()
    if found := _NUMBERED.fullmatch(text):
        text = found[1] or found[2]
    elif found := _LETTERED.fullmatch(text):
        text = found[1]
    if text in _NUMBERS:
        return "number", _NUMBERS[text]
    return ("word", _WORDS[text]) if text in _WORDS else None


def read_sides(table: Table, notes: list[str]) -> tuple[list[int], list[int | None]]:
    """The side chosen in each row, and the side expected; 0 is left and 1 is right."""
    pairs = list(zip(table.text("left"), table.text("right"), strict=True))
    chosen = table.text("chosen")
    expected = table.text("expected") if table.has("expected") else [""] * len(table)
    sides = [_by_text(cell, pair) for cell, pair in zip(chosen, pairs, strict=True)]
    codes: dict[str, int] = {}
    if None in sides:
        # A column is read one way throughout, or a phrase called "a" would turn into a code.
        unread = {cell: code_of(cell) for cell in dict.fromkeys(chosen)}
        if None in unread.values():
            no_code = [row for row, cell in enumerate(chosen) if unread[cell] is None]
            row = next((row for row in no_code if sides[row] is None), sides.index(None))
            raise table.error(
                row,
                f"the choice {quoted(chosen[row])} is neither {quoted(pairs[row][0])} nor "
                f"{quoted(pairs[row][1])}. Give the chosen text throughout, or 1 and 2, or left "
                "and right.",
            )
        unread |= {cell: code_of(cell) for cell in set(expected)}
        codes = _decode(table, {cell: code for cell, code in unread.items() if code}, notes)
    right_answers = [
        codes.get(cell, _by_text(cell, pair)) if cell else None
        for cell, pair in zip(expected, pairs, strict=True)
    ]
    return [codes.get(c, side or 0) for c, side in zip(chosen, sides, strict=True)], right_answers


def _by_text(cell: str, pair: tuple[str, str]) -> int | None:
    if cell in pair:
        return pair.index(cell)
    folded = [text.casefold() for text in pair]
    return folded.index(cell.casefold()) if folded.count(cell.casefold()) == 1 else None


def _decode(table: Table, codes: dict[str, tuple[str, int]], notes: list[str]) -> dict[str, int]:
    numbers = {value for kind, value in codes.values() if kind == "number"}
    column = table.original_name("chosen")
    words = set(name_key(column).split("_"))
    truths = any(cell.casefold() in ("true", "false", "yes", "no") for cell in codes)
    if {0, 2} <= numbers:
        raise InputError(
            f"{table.name}: “{column}” holds both 0 and 2. Use 1 and 2, or 0 and 1, and leave the "
            "cell empty where there was no answer."
        )
    if words & {"correct", "accuracy", "acc"} or (truths and not words & {"left", "right"}):
        raise InputError(f"{table.name}: “{column}” does not say which side was chosen.")
    if 2 in numbers:
        left, right = 1, 2
    elif "left" in words and "right" not in words:
        left, right = 1, 0
    elif 0 in numbers or "right" in words:
        left, right = 0, 1
    elif "1" in codes and "which" not in words:
        raise InputError(
            f"{table.name}: “{column}” holds only 1, which could mean either side. "
            "Write left or right instead."
        )
    else:
        left, right = 1, 2
    if numbers:
        notes.append(f"In “{column}”, {left} was read as left and {right} as right.")
    return {
        cell: value if kind == "word" else int(value == right)
        for cell, (kind, value) in codes.items()
    }
