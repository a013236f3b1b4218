"""The answers and candidate sets of a rank-two study, handed to the analysis."""

import re
from functools import partial
from typing import Any

import pandas as pd

from experiments.design.own_columns import free_names
from experiments.models import Kind, Study
from jobs.run import Run
from modeling.answers import items_of
from modeling.task_interface import Tabulator, TaskTable
from phraselab.design.candidate_sets import CandidateSet
from phraselab.stats import rank_two

Inputs = tuple[pd.DataFrame, ...]


def inputs(study: Study, answers: pd.DataFrame) -> Inputs:
    """The answers, and the candidate sets that they are to."""
    # Sets are numbered by their first answer, since ids differ from one installation to the next.
    numbers, ids = pd.factorize(answers["item"])
    items = items_of(answers).values_list("pk", "source", "options", "methods")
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


def tabulator(study: Study) -> Tabulator:
    """A row for each answer. Rows for its candidates would not be independent: two always win."""
    in_use = study.items.filter(kind=Kind.REAL).exclude(retired=True, answered=0)
    methods = in_use.values_list("methods", flat=True).distinct()
    return partial(
        _table, study, sorted({name for each in methods for names in each for name in names})
    )


def _table(study: Study, compared: list[str], answers: pd.DataFrame) -> TaskTable:
    judgments, sets = inputs(study, answers)
    numbers, orders = judgments["item"].tolist(), judgments["order"].tolist()
    picks = list(zip(judgments["first"], judgments["second"], strict=True))
    options, methods = sets["options"].tolist(), sets["methods"].tolist()
    columns: dict[str, Any] = {}
    meanings = {}

    def add(name: str, meaning: str, values: list, kind: Any = "Int64") -> str:
        (name,) = free_names([name], columns)
        columns[name], meanings[name] = pd.Series(values, answers.index, kind), meaning
        return name

    outcomes = []
    for method in compared:
        own = [{k for k, names in enumerate(each) if method in names} for each in methods]
        stem = re.sub(r"\W+", "_", method)
        for prefix, places, what in (("picked", 2, "among the two"), ("first", 1, "ranked first")):
            hits = [
                int(not own[number].isdisjoint(pick[:places])) if own[number] else None
                for number, pick in zip(numbers, picks, strict=True)
            ]
            name = add(f"{prefix}_{stem}", f"1 if a candidate of {method} was {what}", hits)
            outcomes += [name] * (prefix == "picked")
    for place, name in enumerate(("first", "second")):
        texts = [options[n][pick[place]] for n, pick in zip(numbers, picks, strict=True)]
        add(name, f"The candidate that was ranked {name}", texts, object)
        shown = [
            o.index(pick[place]) + 1 if o else None for o, pick in zip(orders, picks, strict=True)
        ]
        add(f"{name}_position", "Where it was shown, from 1 at the top", shown)
    add("source", "The source sentence", sets["source"].to_numpy()[numbers].tolist(), object)
    rows, effects = pd.DataFrame(columns), "1 + (1|annotator) + (1|item)"
    if len(outcomes) < 2:
        outcome, family = (outcomes[0], "binomial") if outcomes else ("first_position", "ordinal")
        return TaskTable(rows, meanings, f"{outcome} ~ {effects}", family)
    return TaskTable(rows, meanings, f"I({outcomes[0]} - {outcomes[1]}) ~ {effects}", "gaussian")


def analyse(run: Run, inputs: Inputs, previous: Any) -> Any:
    """Each method's votes, the contrasts between methods, and people's agreement."""
    judgments, items = inputs
    sets = {
        number: CandidateSet(source, list(options), [list(names) for names in methods])
        for number, source, options, methods in items.itertuples()
    }
    run.progress(0, "Counting the votes")
    return rank_two.analyse(judgments, sets)
