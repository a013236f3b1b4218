"""The ties that identical outputs imply, each carried by one answer.

They borrow that answer's annotator, since new ones would make a small crowd look large. In an
export they stand in its row, and so a study that imports the row has them too.
"""

from collections.abc import Collection, Sequence
from hashlib import sha256
from itertools import cycle

import orjson

from exchange.imports.picks import is_texts
from experiments.models import Study
from experiments.storage.bulk import as_json, ids_of
from judgments.models import Answer
from phraselab.design.matches import count_pairs, implied_ties
from phraselab.tables import Table
from tasks.compare.models import outputs_in_use, texts_of
from tasks.compare.own_columns import OwnColumns

TIES = "implied_ties"  # in `Answer.details`, and in the export: a JSON list of ties
TIE_FIELDS = ("prompt", "left", "right", "columns")
_PROMPT_LETTERS = 200


def short_prompt(prompt: str) -> str:
    """A prompt's start and a digest of the rest, by which many ties fit in one cell."""
    if len(prompt) <= _PROMPT_LETTERS:
        return prompt
    return f"{prompt[: _PROMPT_LETTERS - 17]}…{sha256(prompt.encode()).hexdigest()[:16]}"


def ties_by_answer(study: Study, used: Sequence[int], systems: Collection[str]) -> dict[int, list]:
    """The ties of those of the `used` answers that carry any. The answers compare `systems`."""
    imported = dict(study.answers.filter(imported__isnull=False).values_list("pk", "details"))
    carried = {pk: orjson.loads(details[TIES]) for pk in used if (details := imported.get(pk))}
    # Only our own design is known to have left identical outputs out.
    ours = [pk for pk in used if pk not in imported]
    outputs = [output for output in outputs_in_use(study) if output.system in systems]
    own = OwnColumns(outputs)
    for pk, tie in zip(cycle(ours), implied_ties(texts_of(outputs), len(ours))):
        fields = short_prompt(tie.prompt), tie.left, tie.right, own.of_pair(*tie)
        carried.setdefault(pk, []).append(fields)
    return dict(sorted(carried.items()))


def implied_details(study: Study) -> dict[int, dict[str, str]]:
    """The `details` with which the answers that count are exported."""
    if not count_pairs(texts_of(outputs_in_use(study)))[1]:
        return {}
    counted = Answer.objects.counted(study)
    pairs = counted.values_list("item__methods", flat=True).distinct()
    ties = ties_by_answer(study, ids_of(counted), {name for pair in pairs for (name,) in pair})
    return {pk: {TIES: as_json(each)} for pk, each in ties.items()}


def read_ties(table: Table) -> list[dict[str, str] | None]:
    """Each row's `Answer.details`, from an export's column."""
    cells = table.text(TIES) if table.has(TIES) else []
    for row, cell in enumerate(cells):
        if cell and not _are_ties(cell):
            raise table.error(row, f"“{TIES}” is not as Phraselab exported it. Leave it as it was.")
    return [{TIES: cell} if cell else None for cell in cells] if any(cells) else []


def _are_ties(cell: str) -> bool:
    try:
        return all(
            is_texts([prompt, left, right])
            and left != right
            and all(isinstance(v, str) or list(map(type, v)) == [str, str] for v in own.values())
            for prompt, left, right, own in orjson.loads(cell)
        )
    except (ValueError, TypeError, AttributeError):
        return False
