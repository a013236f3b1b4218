"""Each model's agreement with people and its biases, which a result keeps under `judges`."""

from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import TextField
from django.db.models.functions import Cast

from experiments.models import Study
from judgments.briefing import briefing_of
from judgments.model_answers import ModelAnswer
from modeling.answers import frame, parse_indexes
from modeling.judges.sections import SAME
from phraselab.judge.prompt import Briefing
from phraselab.stats.judge_agreement import agreement, mean, share

FEWEST_SOURCES = 5  # with fewer, a text above the options is a heading and not a sampled prompt
_TIE = -1


def measure_judges(study: Study, people: pd.DataFrame) -> list[dict[str, Any]]:
    """Compare each model that has answered with `people`, from `modeling.answers.load`."""
    stored = ModelAnswer.objects.of(study)
    texts = [Cast(name, TextField()) for name in ("choice", "order")]
    rows = stored.order_by("pk").values_list("imported__model", "item", *texts)
    answers = parse_indexes(frame(rows, ["model", "item", "choice", "order"]))
    if answers.empty:
        return []
    items = study.items.filter(pk__in=stored.values("item")).order_by("pk")
    items = frame(items.values_list("pk", "source", "group"), ["item", "source", "group"])
    clusters = _clusters(items.set_index("item"))
    people, answers = (t.assign(cluster=t["item"].map(clusters)) for t in (people, answers))
    briefing = briefing_of(study)
    return [
        {"model": name, **_measure(briefing, people[people["item"].isin(own["item"])], own)}
        for name, own in answers.groupby("model", sort=False)
    ]


def _clusters(items: pd.DataFrame) -> pd.Series:
    """Items belong together if they are versions of one another, or have the same prompt."""
    keys = "item " + items.index.to_series().astype(str)
    if items["source"].nunique() >= FEWEST_SOURCES:
        keys = keys.mask(items["source"] != "", "source " + items["source"])
    keys = keys.mask(items["group"].notna(), "group " + items["group"].astype(str))
    return pd.Series(pd.factorize(keys)[0], items.index)


def _measure(briefing: Briefing, people: pd.DataFrame, model: pd.DataFrame) -> dict[str, Any]:
    def picks(place: int) -> list[pd.DataFrame]:
        return [
            t.assign(value=np.array([c[place] if c else _TIE for c in t["choice"]], int))
            for t in (people, model)
        ]

    found = {name: agreement(*picks(place)) for place, name in enumerate(briefing.places or [SAME])}
    theirs, its = picks(0)
    figures: dict[str, Any] = {"answers": len(model), "items": model["item"].nunique()}
    if briefing.on_a_scale:
        if (points := max(map(len, model["order"]))) > 3:
            reach = max(points // 10, 1)
            found[f"Within {reach} point{'s' * (reach > 1)}"] = agreement(theirs, its, reach)
        above = theirs["item"].map(its.groupby("item")["value"].mean()) - theirs["value"]
        figures["leniency"] = mean(above.to_numpy(float), theirs)
    else:
        sides = [t[t["value"] != _TIE] for t in (theirs, its)]
        if len(sides[0]) < len(theirs) or len(sides[1]) < len(its):
            found["Same side, without ties"] = agreement(sides[0], sides[1])
            ties = (share((t["value"] == _TIE).to_numpy(float), t) for t in (theirs, its))
            figures["ties"] = dict(zip(("people", "model"), ties, strict=True))
        figures["first_shown"] = _first_shown(*sides)
        figures["consistency"] = _consistency(model)
    return figures | {"agreement": [{"measure": name, **row} for name, row in found.items()]}


def _first_shown(people: pd.DataFrame, model: pd.DataFrame) -> dict[str, Any]:
    """How often the first pick was the option on the left, or at the top."""
    found: dict[str, Any] = {}
    for name, answers in {"people": people, "model": model}.items():
        answers = answers[np.array(list(map(bool, answers["order"])), bool)]
        first = np.array([order[0] for order in answers["order"]], int) == answers["value"]
        found[name] = share(first.to_numpy(float), answers)
    sizes = [len(order) for order in model["order"] if order]
    return found | {"chance": float(np.mean(np.reciprocal(sizes, dtype=float))) if sizes else None}


def _consistency(model: pd.DataFrame) -> Any:
    """How often the model gives the same answer to an item that it sees in another order."""
    said: dict[Any, Counter] = {}
    for cluster, item, order, choice in model[["cluster", "item", "order", "choice"]].to_numpy():
        if order:
            said.setdefault((cluster, item), Counter())[order, choice] += 1
    clusters, shares = [], []
    for (cluster, _), counts in said.items():
        pairs = [(a, b) for a, b in combinations(counts, 2) if a[0] != b[0]]
        if pairs:
            weights = [counts[a] * counts[b] for a, b in pairs]
            shares.append(
                sum(w for w, (a, b) in zip(weights, pairs, strict=True) if a[1] == b[1])
                / sum(weights)
            )
            clusters.append(cluster)
    return share(np.array(shares), pd.DataFrame({"cluster": clusters}))
