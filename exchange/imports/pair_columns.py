"""Which columns hold the two sides of a pair and the choice between them, by their names alone."""

from collections.abc import Sequence
from itertools import product

from exchange.imports.sides import plain, side_in_name
from exchange.imports.wide import members
from phraselab.tables import Table
from phraselab.tables.mapping import Field, guess_mapping

CHOICE_NAMES = (
    *("which_makes_more_sense", "choice", "chose_right", "chose_left", "winner", "judgment"),
    *("judgement", "response", "answer", "selected", "button_pressed"),
)
_TWINS = (("1", "2"), ("a", "b"), ("l", "r"), ("left", "right"))


def known_pair_columns(
    table: Table, names: list[str], fields: Sequence[Field], answer: str, stems: Sequence[str]
) -> dict[str, str]:
    """The columns for the `fields`, each if just one goes by its names.

    `left` and `right` may also be twins, such as text1 and text2 where text is among the `stems`.
    """
    names = [name for name in names if not name.startswith("_")]  # CrowdFlower's own
    found = guess_mapping(table, [each for each in fields if each.name != answer])
    if not {"left", "right"} & found.keys() and len(twins := _twins(names, stems)) == 1:
        found["left"], found["right"] = twins[0]
    left, right = found.get("left", "left"), found.get("right", "right")
    numbers = members(table, left).keys()
    others = [n for n in names if n not in found.values() and members(table, n).keys() == numbers]
    others = [name for name in others if not name.lower().startswith("input.")]
    usual = set(map(plain, CHOICE_NAMES))
    # From the surest kind of name to the least sure. Among several of a kind, a wrong guess would
    # give plausible nonsense.
    for choices in (
        [name for name in others if plain(name) == answer],
        [name for name in others if table.has(f"{name}_gold")],
        [name for name in others if plain(name) in usual or side_in_name(name, left, right)],
        [name for name in others if name.lower().startswith("answer.")],
        ["Value"] if table.format == "PCIbex" else [],
    ):
        if choices:
            return found | ({answer: choices[0]} if len(choices) == 1 else {})
    return found


def _twins(names: list[str], stems: Sequence[str]) -> list[tuple[str, str]]:
    """Columns such as text1 and text2, or Input.left_phrase_# and Input.right_phrase_#."""
    by_name: dict[tuple[str, bool], list[str]] = {}
    for name in names:
        if not name.endswith("#") or "left" in name.lower() or "right" in name.lower():
            by_name.setdefault((plain(name), "#" in name), []).append(name)
    ends = [(stem + a, stem + b) for stem in stems for a, b in _TWINS]
    ends += [(f"left{stem}", f"right{stem}") for stem in ("", *stems)]
    return [
        pair
        for a, b in ends
        for wide in (False, True)
        for pair in product(by_name.get((a, wide), []), by_name.get((b, wide), []))
    ]
