"""Adding, striking out and withdrawing the systems' outputs. The pairs follow each change."""

from collections.abc import Sequence

from common.phrasing import counted, plain, quoted, skipped
from experiments.changes import Changed, Outcome, is_frozen
from experiments.design import materials
from experiments.design.own_columns import Values, own_columns, record_item_columns, values_in
from experiments.models import MAX_TEXT_LENGTH, Item, Study
from experiments.storage.bulk import as_json, id_list, ids_of, update_ids
from experiments.storage.discarding import discard_real_items
from experiments.storage.edits import Edit, editing
from phraselab.design.matches import MOST_SYSTEMS, count_pairs, reading
from phraselab.errors import InputError
from phraselab.tables import Table
from tasks.compare.models import Output, outputs_in_use, texts_of
from tasks.compare.own_columns import OwnColumns, prompt_ids
from tasks.compare.pairs import make_pairs, pairs_showing, stored_pairs

MOST_OUTPUTS = 200_000
LONGEST_NAME = 200


def check_lengths(table: Table, limits: dict[str, int]) -> None:
    """Refuse a row that has too long a cell in any of these columns."""
    for name in filter(table.has, limits):
        for row, cell in enumerate(table.text(name)):
            if len(cell) > limits[name]:
                column = table.original_name(name)
                raise table.error(row, f"“{column}” has more than {limits[name]:,} characters.")


def add_outputs(*, study: Study, table: Table) -> Outcome:
    """Store the rows of a table of prompt, system and text, at any time, and pair them."""
    with editing(study) as edit:
        stored = list(study.outputs.order_by("pk"))
        new, notes = _read(table, stored)
        if not new:
            return Outcome("Added no outputs.", 0, notes)
        outputs = [*(output for output in stored if not output.struck), *new]
        if len(stored) + len(new) > MOST_OUTPUTS:
            raise InputError(f"A study takes at most {MOST_OUTPUTS:,} outputs.")
        check_systems({output.system for output in outputs})
        record_item_columns(edit, dict.fromkeys(name for each in new for name in each.columns))
        rows = ((o.prompt, o.system, o.text, as_json(o.columns)) for o in new)
        edit.insert(Output, ["prompt", "system", "text", "columns"], rows)
        _give_texts(edit, outputs)
        pairs = make_pairs(edit, outputs)
    systems = counted(len({output.system for output in new}), "system")
    summary = f"Added {counted(len(new), 'output')} of {systems}."
    return Outcome(summary, len(new), [pairs_note(study, pairs), *notes, *_oddities(outputs)])


def pairs_note(study: Study, pairs: int) -> str:
    """The size of the design, in a sentence."""
    return (
        f"The design has {counted(pairs, 'pair')}, for {counted(pairs * study.overlap, 'answer')}."
    )


def _read(table: Table, stored: Sequence[Output]) -> tuple[list[Output], list[str]]:
    """The table's new outputs, and notes on its other rows."""
    check_lengths(
        table, {"prompt": MAX_TEXT_LENGTH, "system": LONGEST_NAME, "text": MAX_TEXT_LENGTH}
    )
    prompts, systems = (table.text(name, required=True) for name in ("prompt", "system"))
    known = {(output.prompt, output.system): output for output in stored}
    spellings = {plain(output.system): output.system for output in stored}
    new, repeated, had = [], 0, 0
    own = own_columns(table, used=("prompt", "system", "text"))
    for row, (prompt, system, text) in enumerate(
        zip(prompts, systems, table.text("text"), strict=True)
    ):
        if (usual := spellings.setdefault(plain(system), system)) != system:
            raise table.error(row, f"the system {quoted(system)} is also spelt {quoted(usual)}.")
        output = Output(prompt=prompt, system=system, text=text, columns=values_in(own, row) or {})
        if (earlier := known.setdefault((prompt, system), output)) is output:
            new.append(output)
        elif earlier.text != text:
            raise table.error(
                row,
                f"{quoted(system)} already has another output for {quoted(prompt)}. A system has "
                "one for each prompt: give a new version a name of its own.",
            )
        elif earlier.pk:
            had += 1
        else:
            repeated += 1
    return new, skipped(repeated, had, "output")


def check_systems(systems: set[str]) -> None:
    """Refuse too few systems to compare, or too many."""
    if len(systems) > MOST_SYSTEMS:
        raise InputError(f"There are {len(systems):,} systems, and the limit is {MOST_SYSTEMS}.")
    if len(systems) == 1:
        raise InputError(f"There is only {quoted(*systems)}; comparing takes at least two systems.")


def _oddities(outputs: Sequence[Output]) -> list[str]:
    texts, notes = texts_of(outputs), []
    if empty := sum(not output.text for output in outputs):
        notes.append(f"{counted(empty, 'empty output')} will be shown as empty.")
    if identical := count_pairs(texts)[1]:
        notes.append(f"{counted(identical, 'pair')} of identical outputs will be tied unseen.")
    if lone := sum(len(each) == 1 for each in texts.values()):
        notes.append(f"{counted(lone, 'prompt')} cannot be used: only one system has an output.")
    return notes


def _give_texts(edit: Edit, outputs: Sequence[Output]) -> None:
    """Pairs that were imported without their texts get them from these outputs."""
    texts, ids, own, found = texts_of(outputs), prompt_ids(outputs), OwnColumns(outputs), []
    for pair in stored_pairs(edit.study.items.filter(retired=True, options__0="", options__1="")):
        name, *systems = pair.match
        prompt = name if name in texts else ids.get(name)
        if prompt and texts[prompt].keys() >= set(systems):
            options = [texts[prompt][system] for system in systems]
            found.append((pair.pk, prompt, options, own.of_pair(prompt, *systems)))
    edit.for_batches(_set_texts, found)


def _set_texts(pairs: list[tuple[int, str, list[str], Values]]) -> None:
    for pk, prompt, texts, columns in pairs:
        values = {"source": prompt, "options": texts, **({"columns": columns} if columns else {})}
        update_ids(Item, [pk], values | {"retired": reading(texts[0]) == reading(texts[1])})


def strike_outputs(edit: Edit, ids: Sequence[int], struck: bool) -> Changed:
    """Strike out or restore outputs, and pair the rest afresh."""
    study = edit.study
    chosen = set(ids_of(study.outputs.filter(pk__in=id_list(ids), struck=not struck)))
    edit.update_ids(Output, sorted(chosen), struck=struck)
    outputs = [o for o in study.outputs.order_by("pk") if o.struck == (o.pk in chosen)]
    return len(chosen), [pairs_note(study, make_pairs(edit, outputs))]


def withdraw_outputs(edit: Edit, ids: Sequence[int]) -> Changed:
    """Stop showing outputs during collection."""
    wanted = set(ids)
    chosen = [output for output in outputs_in_use(edit.study) if output.pk in wanted]
    pairs = pairs_showing(edit.study, chosen)
    edit.update_ids(Output, [output.pk for output in chosen], struck=True)
    edit.update_ids(Item, pairs, retired=True)
    return len(chosen), [f"That takes {counted(len(pairs), 'pair')} out of use."]


def drop_system(*, study: Study, name: str) -> Outcome:
    """Strike out all of a system's outputs; or, once real answers exist, withdraw them."""
    if not (ids := ids_of(study.outputs.filter(system=name, struck=False))):
        raise InputError(f"The design has no system called {quoted(name)}.")
    action = "withdraw" if is_frozen(study) else "strike"
    return materials.review(study=study, action=action, ids=ids)


def clear_outputs(edit: Edit) -> None:
    """Remove all outputs and pairs."""
    discard_real_items(edit)
    edit.delete(edit.study.outputs.all())
