"""What the systems wrote. A study's pairs are made of these outputs."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import models

from experiments.design.own_columns import Values
from experiments.models import Study, staged_study_key
from phraselab.tables.cells import name_key

# The label of all gold: `text` is a better output for `source` than its one distractor.
BETTER = "better"
PROMPT_ID = "prompt_id"  # an own column by which imported answers may name a prompt
FEW_PROMPTS = 10  # below this, intervals are wide however many answers there are

Texts = dict[str, dict[str, str]]  # prompt -> system -> text


class Output(models.Model):
    """One system's text for one prompt. It may be empty."""

    study = staged_study_key("outputs")
    prompt = models.TextField()
    system = models.TextField()
    text = models.TextField(blank=True)
    columns = models.JSONField(default=dict, blank=True)  # the researcher's own, by name
    struck = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.system}: {self.text}"


def outputs_in_use(study: Study) -> list[Output]:
    """Those that are not struck out, in the order of their upload."""
    return list(study.outputs.filter(struck=False).order_by("pk"))


def texts_of(outputs: Iterable[Output]) -> Texts:
    """The outputs as the design takes them."""
    texts: Texts = defaultdict(dict)
    for output in outputs:
        texts[output.prompt][output.system] = output.text
    return dict(texts)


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
