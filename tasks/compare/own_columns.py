"""The researcher's own columns: those of a prompt, and those of an output."""

from collections import defaultdict
from collections.abc import Iterable

from experiments.design.own_columns import Values
from phraselab.tables.cells import name_key
from tasks.compare.models import Output

PROMPT_ID = "prompt_id"  # an own column by which imported answers may name a prompt


class OwnColumns:
    """The researcher's columns. One that never differs within a prompt is the prompt's own."""

    def __init__(self, outputs: Iterable[Output]) -> None:
        self._of_output: dict[tuple[str, str], Values] = {}
        self._of_prompt: dict[str, Values] = defaultdict(dict)
        self._varying: dict[str, None] = {}
        for output in outputs:
            self._of_output[output.prompt, output.system] = output.columns
            for name, value in output.columns.items():
                if self._of_prompt[output.prompt].setdefault(name, value) != value:
                    self._varying[name] = None

    def of_pair(self, prompt: str, *systems: str) -> Values:
        """As `Item.columns` holds them: a prompt's as a text, and an output's as a list of two."""
        sides = [self._of_output.get((prompt, system), {}) for system in systems]
        return self._of_prompt.get(prompt, {}) | {
            name: [side.get(name, "") for side in sides] for name in self._varying
        }


def prompt_ids(outputs: Iterable[Output]) -> dict[str, str]:
    """The prompt for each value of the own column `prompt_id`, if it stands for just one."""
    prompts = defaultdict(set)
    for output in outputs:
        for name, value in output.columns.items():
            if name_key(name) == PROMPT_ID:
                prompts[str(value)].add(output.prompt)
    return {name: each.pop() for name, each in prompts.items() if len(each) == 1}
