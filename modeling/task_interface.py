"""What a task's `results`, `methods` and `analysis` modules provide.

`analysis` runs in a worker or a command. The others are light enough for the web process.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from experiments.models import Study
from modeling.presentation import Effect, Section

if TYPE_CHECKING:
    import pandas as pd

    from jobs.run import Run


class Presenter(Protocol):
    """The names in a task's `results` module."""

    def sections(self, analysis: Any) -> list[Section]:
        """The figures and tables of the Results page and the report."""

    def effects(self, analysis: Any) -> list[Effect]:
        """The estimates that are followed as answers accumulate."""


class MethodsWriter(Protocol):
    """The names in a task's `methods` module. `modeling.methods.prose` helps to write them."""

    CITATIONS: list[str]

    def describe_design(self, study: Study) -> str:
        """The methods paragraph's sentences on the stimuli and the task."""

    def describe_analysis(self, study: Study, analysis: Any) -> str:
        """The paragraph's sentences on the statistics."""


class TaskTable(NamedTuple):
    """A task's part of the analysis table, on which researchers fit their own models.

    `rows` keeps the index of the answers that they come from: an answer may have several rows, or
    none. `annotator`, `item`, `trial`, `response_ms` and the items' own columns are added for
    every task, each unless `rows` has a column of that name.
    """

    rows: "pd.DataFrame"  # numbers as numbers and words as text; the outcome first
    meanings: dict[str, str]  # of each column, in a few words
    formula: str  # a sound first model
    family: str  # its family: binomial, ordinal or gaussian


Tabulator = Callable[["pd.DataFrame"], TaskTable]  # takes answers as from `modeling.answers.load`


class Analyst(Protocol):
    """The names in a task's `analysis` module, which may also have `prepare` and `publish`."""

    def inputs(self, study: Study, answers: "pd.DataFrame") -> "tuple[pd.DataFrame, ...]":
        """All that the analysis reads, from `modeling.answers.load`'s table. It is digested."""

    def analyse(self, run: "Run", inputs: "tuple[pd.DataFrame, ...]", previous: Any) -> Any:
        """JSON values with at least `judgments`, `models` and `messages`. Stores nothing."""

    def tabulator(self, study: Study) -> Tabulator:
        """What gives the outcome and predictors of any of the study's answers, or of none.

        An export gives it some answers at a time. So it reads no more than those need, and its
        columns and their types do not depend on which they are.
        """


class Scorer(Protocol):
    """The names in a task's optional `scoring` module, for slow work that needs no analysis."""

    def store(self, run: "Run", study: Study, inputs: "tuple[pd.DataFrame, ...]") -> Any:
        """Store the scores, while `analyse` runs in another thread. Returns `messages` and any
        other entries to add to the analysis."""


def presenter(study: Study) -> Presenter:
    """The study's `results` module."""
    return study.task_app.part("results")


def methods_writer(study: Study) -> MethodsWriter:
    """The study's `methods` module."""
    return study.task_app.part("methods")


def analyst(study: Study) -> Analyst:
    """The study's `analysis` module, which loads NumPy."""
    return study.task_app.part("analysis")


def scorer(study: Study) -> Scorer | None:
    """The study's `scoring` module, if it has one."""
    return study.task_app.part("scoring") if "scoring" in study.task_app else None


def prepare(run: "Run", study: Study) -> list[str]:
    """Have the task store what its analysis needs besides answers, if anything. Returns notes."""
    own = study.task_app.optional("analysis", "prepare")
    return own(run, study) if own else []


def publish(run: "Run", study: Study, inputs: "tuple[pd.DataFrame, ...]", analysis: Any) -> None:
    """Have the task store what other pages and the exports show, if anything, such as scores.

    It may add to `analysis` what a reader should know of them.
    """
    if own := study.task_app.optional("analysis", "publish"):
        own(run, study, inputs, analysis)
