"""How each task is analysed and presented.

`<task>.py` presents an analysis and is light enough for the web process. `<task>_work.py`
computes it, in a worker or a command.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from experiments.models import Study
from modeling.presentation import Effect, Section

if TYPE_CHECKING:
    import pandas as pd

    from jobs.run import Run


class Presenter(Protocol):
    CITATIONS: list[str]

    def sections(self, analysis: Any) -> list[Section]: ...

    def effects(self, analysis: Any) -> list[Effect]: ...

    def describe_design(self, study: Study) -> str:
        """The methods paragraph's sentences on the stimuli and the task."""

    def describe_analysis(self, study: Study, analysis: Any) -> str:
        """Its sentences on the statistics."""


class Analyst(Protocol):
    def prepare(self, run: "Run", study: Study) -> list[str]:
        """Store what the analysis needs besides answers, such as predictors. Returns any notes."""

    def inputs(self, study: Study, answers: "pd.DataFrame") -> "tuple[pd.DataFrame, ...]":
        """All that the analysis reads, from `modeling.answers.load`'s table. It is digested."""

    def analyse(self, run: "Run", inputs: "tuple[pd.DataFrame, ...]", previous: Any) -> Any:
        """JSON values with at least `judgments`, `models` and `messages`. Stores nothing."""

    def publish(
        self, run: "Run", study: Study, inputs: "tuple[pd.DataFrame, ...]", analysis: Any
    ) -> None:
        """Store what other pages and the exports show, such as each phrase's score, and add to
        `analysis` what a reader should know of it."""


def _module(study: Study, suffix: str = "") -> Any:
    return import_module(f"{__name__}.{study.task.replace('-', '_')}{suffix}")


def presenter(study: Study) -> Presenter:
    return cast(Presenter, _module(study))


def analyst(study: Study) -> Analyst:
    return cast(Analyst, _module(study, "_work"))
