"""What all requests to draw stimuli or gold from a study's corpus have in common."""

from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from corpora.models import Corpus
from experiments.changes import NO_CORPUS, Outcome, require_editable
from experiments.design.interface import design_of
from experiments.design.steps import Step, start_step
from experiments.models import Study
from jobs.models import Job
from jobs.run import Run
from phraselab.errors import InputError


class Limits(NamedTuple):
    """A number that a researcher chooses, for forms and the API alike."""

    lowest: float
    highest: float
    usual: float


GOLD_PROPOSED = Limits(1, 500, 30)


def usable_corpora(user: Any, study: Study | None = None) -> QuerySet[Corpus]:
    """The corpora that the user may give a study: their own, and the one that it has."""
    own = Q(pk__in=Corpus.objects.visible_to(user)) | Q(pk=study.corpus_id if study else None)
    return Corpus.objects.filter(own, ready=True)


def corpus_of(study: Study) -> Corpus:
    """The study's corpus; refuses if it has none."""
    if study.corpus is None:
        raise InputError(NO_CORPUS)
    return study.corpus


def require_task(study: Study, task: str) -> None:
    """Refuse a study of another task."""
    if study.task != task:
        raise InputError(f"This step is for {task} studies.")


def propose_gold_for(*, study: Study, user: Any, count: int) -> Job:
    """Queue the proposing of gold."""
    if reason := design_of(study.task).why_no_proposals(study):
        raise InputError(reason)
    step = Step(propose_gold, count=count)
    return start_step(step, study=study, user=user, title="Proposing gold", page="study-gold")


def propose_gold(run: Run, study: Study, *, count: int) -> Outcome:
    """The step in which the study's task proposes up to `count` gold items."""
    propose = design_of(study.task).propose_gold
    assert propose, "`why_no_proposals` refuses a task that has none"
    return propose(run, study, count)


def require_drawable(study: Study, task: str) -> None:
    """Refuse unless the study is of this task, may change, and has a corpus."""
    require_task(study, task)
    require_editable(study)
    corpus_of(study)
