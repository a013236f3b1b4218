"""Changes to a study's phrases or sentences, whichever its task has."""

from collections.abc import Sequence

from experiments.editing import Outcome, changing, is_frozen, require_editable
from experiments.gold import make_known_items
from experiments.models import Study
from experiments.task_types.registry import TASK_TYPES
from phraselab.errors import InputError

# What the provenance says of the study rather than of its present stimuli.
LASTING_FACTS = ("preset", "planned_size", "cloned_from")
ACTIONS = ("strike", "restore", "withdraw")


def review(*, study: Study, action: str, ids: Sequence[int]) -> Outcome:
    """Strike out or restore before the design freezes; withdraw after."""
    task = TASK_TYPES[study.task]
    if action not in ACTIONS:
        raise InputError(f"The action must be one of: {', '.join(ACTIONS)}.")
    if not ids:
        raise InputError(f"Choose at least one {task.material_name} first.")
    with changing(study):
        if action == "withdraw":
            if not is_frozen(study):
                raise InputError(
                    "Nobody has answered yet. Return to draft and strike it out instead."
                )
            return task.withdraw(study=study, ids=ids)
        outcome = task.strike(study=study, ids=ids, struck=action == "strike")
        if study.gold.exclude(source="").exists():  # its unrelated sentences are the study's own
            make_known_items(study)
    return outcome


def clear_design(*, study: Study) -> Outcome:
    task = TASK_TYPES[study.task]
    with changing(study):
        require_editable(study)
        task.clear(study)
        study.provenance = {k: v for k, v in study.provenance.items() if k in LASTING_FACTS}
        study.save(update_fields=["provenance"])
    return Outcome(f"Removed all {task.material_name}s and {task.item_name}s.")
