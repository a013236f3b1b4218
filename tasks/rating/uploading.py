"""Storing a spreadsheet of materials."""

from common.phrasing import counted
from experiments.changes import Outcome, require_editable, why_locked
from experiments.models import Study
from experiments.provenance import without_stimuli
from experiments.storage.discarding import discard, held_items
from experiments.storage.edits import editing
from phraselab.design.rating.factors import (
    name_conditions,
)
from phraselab.design.rating.materials import FACTOR_FIELDS, read_materials
from phraselab.design.rating.sets import (
    PRACTICE,
    list_count,
    sets_of,
)
from phraselab.errors import InputError
from phraselab.tables import Table
from tasks.rating.arranging import set_protocol, set_targets, size_lists
from tasks.rating.checking import checked, describe_sets, highest_numbers, require_factors
from tasks.rating.options import factor_columns, scale_of
from tasks.rating.stored import (
    arrangement_of,
    materials_of,
    stage_materials,
)


def add_materials(study: Study, table: Table, name: str = "", replace: bool = False) -> Outcome:
    """Check a spreadsheet and store its rows, after the study's own or in their place."""
    with editing(study) as edit:
        if replace:
            require_editable(study)
        old = materials_of(study)
        if replace:
            discard(edit, [material.id for material in old], held_items(study))
            edit.set(provenance=without_stimuli(study.provenance, "materials", "new-materials"))
            old = []
        columns = factor_columns(study.options)
        if replace:
            columns = [name for name in columns if table.has(name)]
        if mapped := [table.original_name(f.name) for f in FACTOR_FIELDS if table.has(f.name)]:
            columns = mapped if replace else list(dict.fromkeys([*columns, *mapped]))
        edit.set(options=study.options | {"factors": ", ".join(columns)})
        new = read_materials(table, scale_of(study), highest_numbers(old))
        name_conditions(new, columns)
        sets = sets_of([*old, *new], arrangement_of(study).designs)
        if why_locked(study) and (study.lists or list_count(sets)):
            raise InputError("More materials would change the lists. Clone the study to add them.")
        warnings = checked(sets, f"{table.name}: ")
        require_factors(sets, columns)
        overruled = study.protocol.session_length and not study.lists and list_count(sets)
        notes = size_lists(edit, sets)
        if overruled:
            notes.append("A session is one whole list, whatever length was set before.")
        stage_materials(edit, sets, new, [0] * len(new))
        set_targets(edit, sets)
        if practice := sum(len(each.materials) for each in sets if each.design == PRACTICE):
            set_protocol(edit, practice_trials=practice)
        elif replace:
            set_protocol(edit, practice_trials=0)
    summary = f"Stored {counted(len(new), 'text')}. {describe_sets(sets)}"
    return Outcome(summary, len(new), [*notes, *warnings])
