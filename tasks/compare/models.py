"""What the systems wrote. A study's pairs are made of these outputs."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import models

from experiments.models import Study, staged_study_key

# The label of all gold: `text` is a better output for `source` than its one distractor.
BETTER = "better"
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
    """The outputs that are not struck out, in the order of their upload."""
    return list(study.outputs.filter(struck=False).order_by("pk"))


def texts_of(outputs: Iterable[Output]) -> Texts:
    """The outputs as the design takes them."""
    texts: Texts = defaultdict(dict)
    for output in outputs:
        texts[output.prompt][output.system] = output.text
    return dict(texts)
