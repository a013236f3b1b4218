"""Reading comparisons that were collected elsewhere, with or without their texts."""

from dataclasses import replace

from common.phrasing import counted, quoted
from exchange.imports.options import Options
from exchange.imports.questions import Identity, Question, Responses
from exchange.imports.sides import read_sides
from experiments.design.own_columns import Values, record_item_columns
from experiments.models import MAX_TEXT_LENGTH, Kind, Study
from experiments.storage.edits import Edit
from phraselab.design.matches import reading
from phraselab.errors import InputError
from phraselab.tables import Table
from phraselab.tables.cells import Memo
from tasks.compare.models import Texts, texts_of
from tasks.compare.options import details_for
from tasks.compare.outputs import LONGEST_NAME, check_lengths, check_systems
from tasks.compare.own_columns import OwnColumns, prompt_ids
from tasks.compare.pairs import COLUMNS, pair_row
from tasks.compare.ties import read_ties

_TEXTS = ("left_text", "right_text")
UNKNOWN = ("", "")  # the texts of a pair that came without them


def identify(question: Question) -> Identity:
    """Two systems may write the same, so an output is known by its system too."""
    systems = question.methods or ((), ())
    return question.source, tuple(zip(map(tuple, systems), question.options, strict=True))


def read_answers(study: Study, table: Table, options: Options, notes: list[str]) -> Responses:
    """Each row's systems and winner. Texts that the file lacks come from the study, if it can."""
    check_lengths(table, dict.fromkeys(("prompt", *_TEXTS), MAX_TEXT_LENGTH))
    if any(map(table.has, _TEXTS)) and not table.has(*_TEXTS):
        raise InputError(f"{table.name}: name the columns of both outputs, or of neither.")
    prompts, lefts, rights = map(table.text, ("prompt", "left", "right"))
    size, outputs = len(table), list(study.outputs.all())
    known, ids = _known_texts(study, texts_of(outputs)), prompt_ids(outputs)
    prompts = [prompt if prompt in known else ids.get(prompt, prompt) for prompt in prompts]
    gold = table.flags("gold") if table.has("gold") else [False] * size
    systems = Memo(lambda pair: ((pair[0],), (pair[1],)))
    pairs = list(zip(lefts, rights, strict=True))
    if table.has(*_TEXTS):
        texts = list(zip(*map(table.text, _TEXTS), strict=True))
    else:
        texts = [UNKNOWN] * size
    if known:
        rows = zip(texts, prompts, pairs, strict=True)
        texts = [own if any(own) else _look_up(known, prompt, pair) for own, prompt, pair in rows]
    picks, expected = read_sides(_with_named_sides(table, gold, texts), options, notes, "winner")
    for row, (prompt, pair, pick) in enumerate(zip(prompts, pairs, picks, strict=True)):
        if pick is not None and not gold[row]:
            _check_row(table, row, prompt, *pair)
    check_systems({name for pair in set(pairs) for name in pair if name})
    if unknown := texts.count(UNKNOWN):
        notes.append(
            f"The texts are not known for {counted(unknown, 'row')}; no one is shown those pairs."
        )
    return Responses(
        prompts,
        texts,
        [() if is_gold else systems[pair] for is_gold, pair in zip(gold, pairs, strict=True)],
        [True] * size,
        picks,
        [
            side[0] if side and all(pair) else None
            for side, pair in zip(expected, texts, strict=True)
        ],
        details=[details_for(study)] * size,
        columns=_own_columns(table, OwnColumns(outputs), prompts, pairs),
        further=read_ties(table),
    )


def _known_texts(study: Study, uploaded: Texts) -> Texts:
    """The study's outputs, and those that earlier imports brought."""
    earlier = study.items.filter(kind=Kind.REAL, import_number__isnull=False).order_by("pk")
    for prompt, texts, methods in earlier.values_list("source", "options", "methods").iterator():
        for (system,), text in zip(methods, texts, strict=True) if any(texts) else ():
            uploaded.setdefault(prompt, {}).setdefault(system, text)
    return uploaded


def _look_up(known: Texts, prompt: str, systems: tuple[str, str]) -> tuple[str, str]:
    texts, (left, right) = known.get(prompt, {}), systems
    return (texts[left], texts[right]) if left in texts and right in texts else UNKNOWN


def _with_named_sides(table: Table, gold: list[bool], texts: list[tuple[str, str]]) -> Table:
    """Gold needs no systems: without them, its sides go by their texts."""
    cells = list(table.cells)
    for side, name in enumerate(("left", "right")) if any(gold) else ():
        rows = zip(table.text(name), gold, texts, strict=True)
        cells[table.position(name)] = [cell or pair[side] * is_gold for cell, is_gold, pair in rows]
    return replace(table, cells=cells)


def _check_row(table: Table, row: int, prompt: str, left: str, right: str) -> None:
    if not (prompt and left and right):
        column = "right" if prompt and left else "left" if prompt else "prompt"
        raise table.error(row, f"“{table.original_name(column)}” is empty.")
    if left == right:
        raise table.error(row, f"{quoted(left)} is compared with itself.")
    if len(left) > LONGEST_NAME or len(right) > LONGEST_NAME:
        raise table.error(row, f"a system's name is longer than {LONGEST_NAME} characters.")


def _own_columns(
    table: Table, stored: OwnColumns, prompts: list[str], pairs: list[tuple[str, str]]
) -> list[Values | None]:
    """Those of the study's outputs, and the file's category."""
    name = table.original_name("category") if table.has("category") else ""
    categories = table.text("category") if name else [""] * len(table)
    values = Memo(lambda row: stored.of_pair(row[0], *row[1]) | ({name: row[2]} if row[2] else {}))
    return [values[row] or None for row in zip(prompts, pairs, categories, strict=True)]


def add_items(
    edit: Edit, asked: Responses, answered: list[int], turned: list[int], number: int
) -> list[int]:
    """Stage the pairs. One whose texts are unknown or identical is never to be shown."""
    names: dict[str, None] = {}
    rows = []
    for each, count, turns in zip(asked.questions(), answered, turned, strict=True):
        names |= dict.fromkeys(each.columns or ())
        hidden = reading(each.options[0]) == reading(each.options[1])
        row = pair_row(each.source, each.options, [name for (name,) in each.methods], each.columns)
        rows.append((*row, hidden, count, count, turns))
    record_item_columns(edit, names)
    return edit.insert_items(
        [*COLUMNS, "retired", "answered", "taken", "turned"],
        rows,
        reversible=True,
        details=details_for(edit.study),
        import_number=number,
    )
