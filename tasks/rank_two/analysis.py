"""The answers and candidate sets of a rank-two study, handed to the analysis."""

from typing import Any

import pandas as pd

from experiments.models import Kind, Study
from jobs.run import Run
from phraselab.design.candidate_sets import CandidateSet
from phraselab.stats import rank_two

Inputs = tuple[pd.DataFrame, ...]


def prepare(run: Run, study: Study) -> list[str]:
    return []  # the measures have had their say in choosing the candidates


def inputs(study: Study, answers: pd.DataFrame) -> Inputs:
    """The answers, and the candidate sets that they are to."""
    # Sets are numbered by their first answer, since ids differ from one installation to the next.
    numbers, ids = pd.factorize(answers["item"])
    items = study.items.filter(kind=Kind.REAL).values_list("pk", "source", "options", "methods")
    stored = {pk: content for pk, *content in items}
    sets = [
        (source, tuple(options), tuple(map(tuple, methods or [()] * len(options))))
        for source, options, methods in map(stored.__getitem__, ids)
    ]
    judgments = answers[["annotator", "order", "response_ms"]].assign(
        item=numbers,
        first=[choice[0] for choice in answers["choice"]],
        second=[choice[1] for choice in answers["choice"]],
    )
    return judgments, pd.DataFrame(sets, columns=["source", "options", "methods"])


def analyse(run: Run, inputs: Inputs, previous: Any) -> Any:
    judgments, items = inputs
    sets = {
        number: CandidateSet(source, list(options), [list(names) for names in methods])
        for number, source, options, methods in items.itertuples()
    }
    run.progress(0, "Counting the votes")
    return rank_two.analyse(judgments, sets)


def publish(run: Run, study: Study, inputs: Inputs, analysis: Any) -> None:
    """No other page shows a part of this analysis."""
