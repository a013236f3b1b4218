"""A design in figures, for its page, the API, the launch checklist and exports."""

import re
from collections import Counter
from typing import Any, TypedDict

from orjson import loads

from experiments.changes import real_items
from experiments.design.recall import kept_until_edited
from experiments.models import Study
from experiments.storage.streaming import raw
from phraselab.design.matches import count_pairs
from tasks.compare.models import texts_of

_SHORTEST_NAME = 4  # a system called A or v2 is in many texts by chance


class SystemCounts(TypedDict):
    """One system's part in the design."""

    system: str
    outputs: int
    empty: int
    pairs: int


@kept_until_edited
def count_outputs(study: Study) -> dict[str, Any]:
    """The outputs in use, and the pairs that they could make."""
    outputs = _in_use(study)
    texts = texts_of(outputs)
    differing, identical = count_pairs(texts)
    return {
        "systems": len({output.system for output in outputs}),
        "prompts": len(texts),
        "outputs": len(outputs),
        "empty": sum(not output.text for output in outputs),
        "possible_pairs": differing,
        "identical_pairs": identical,
    }


@kept_until_edited
def count_prompts(study: Study) -> int:
    """The prompts that have a pair in use."""
    return real_items(study).values("source").distinct().count()


@kept_until_edited
def count_systems(study: Study) -> list[SystemCounts]:
    """Each system that has an output or a pair in use, by name."""
    rows = study.outputs.filter(struck=False).values_list("system", flat=True)
    outputs, empty = Counter(rows), Counter(rows.filter(text=""))
    pairs: Counter[str] = Counter()
    for methods, count in Counter(real_items(study).values_list(raw("methods"), flat=True)).items():
        pairs.update({system: count for (system,) in loads(methods)})
    return [
        {"system": name, "outputs": outputs[name], "empty": empty[name], "pairs": pairs[name]}
        for name in sorted({*outputs, *pairs}, key=str.casefold)
    ]


@kept_until_edited
def self_naming(study: Study) -> list[int]:
    """The ids of the outputs that hold their own system's name, and so give it away."""
    return [
        output.pk
        for output in _in_use(study)
        if len(output.system) >= _SHORTEST_NAME
        and output.system.casefold() in output.text.casefold()  # far quicker than the pattern
        and re.search(rf"(?<!\w){re.escape(output.system)}(?!\w)", output.text, re.IGNORECASE)
    ]


def _in_use(study: Study) -> list[Any]:
    """The outputs in use as named tuples, which load five times faster than model instances."""
    outputs = study.outputs.filter(struck=False).order_by("pk")
    return list(outputs.values_list("pk", "prompt", "system", "text", named=True))
