"""The answers of a study that compares systems, handed to the leaderboard."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from orjson import loads

from common.phrasing import counted, listed
from experiments.models import Study
from experiments.storage.streaming import raw, stream
from jobs.run import Run
from modeling.answers import items_of
from modeling.task_interface import Tabulator, TaskTable
from phraselab.stats.leaderboard import leaderboard
from phraselab.stats.leaderboard.results import MOST_VALUES
from phraselab.tables.cells import Memo, name_key
from phraselab.tables.memory import without_cycle_collection
from tasks.compare.models import FEW_PROMPTS
from tasks.compare.own_columns import PROMPT_ID
from tasks.compare.ties import TIE_FIELDS, short_prompt, ties_by_answer

# The answers, and for each the own columns of its prompt, its left output and its right one.
Inputs = tuple[pd.DataFrame, ...]
_PAIR = ["prompt", "left", "right", "left_length", "right_length", "columns"]


@without_cycle_collection()
def _as_shown(answers: pd.DataFrame) -> pd.DataFrame:
    """The columns `_PAIR`, `turned` and `winner`, with the sides that each annotator saw."""
    lists = map(raw, ("options", "methods", "columns"))
    rows = items_of(answers).values_list("pk", "source", *lists)
    shared = Memo(lambda text: text and loads(text))
    ids, pairs = [], []
    for pk, prompt, options, methods, own in stream(rows):
        (left,), (right,) = shared[methods]
        lengths = map(len, texts) if any(texts := loads(options)) else (np.nan, np.nan)
        ids.append(pk)
        pairs.append((prompt, left, right, *lengths, shared[own]))
    shown = pd.DataFrame(pairs, ids, _PAIR).loc[answers["item"]].set_index(answers.index)
    turned = np.array([order[0] for order in answers["order"]], bool)
    for a, b in (("left", "right"), ("left_length", "right_length")):
        shown[a], shown[b] = shown[a].mask(turned, shown[b]), shown[b].mask(turned, shown[a])
    shown["turned"] = turned
    shown["winner"] = [
        "tie" if not choice else "left" if choice[0] == order[0] else "right"
        for choice, order in zip(answers["choice"], answers["order"], strict=True)
    ]
    return shown


def inputs(study: Study, answers: pd.DataFrame) -> Inputs:
    """The answers as shown, with the ties that identical outputs imply, and the own columns."""
    given = _as_shown(answers).assign(annotator=answers["annotator"], implied=False)
    given["prompt"] = given["prompt"].map(Memo(short_prompt).__getitem__)
    carried = ties_by_answer(study, answers["id"].tolist(), {*given["left"], *given["right"]})
    if ties := [tie for each in carried.values() for tie in each]:
        carriers = [pk for pk, each in carried.items() for _ in each]
        implied = pd.DataFrame(ties, columns=TIE_FIELDS).assign(
            winner="tie",
            implied=True,
            turned=False,
            annotator=answers.set_index("id")["annotator"].loc[carriers].to_numpy(),
        )
        given = pd.concat([given, implied], ignore_index=True)
    return given.drop(columns=["turned", "columns"]), *_own_columns(given)


def _own_columns(answers: pd.DataFrame) -> Inputs:
    """Those of the prompts, of the left outputs, and of the right ones."""
    own = pd.DataFrame([values or {} for values in answers["columns"]], answers.index)
    of_outputs = [name for name in own if any(isinstance(value, list) for value in own[name])]
    sides = [
        pd.DataFrame(
            {
                name: [
                    (value[side ^ turned] or None) if isinstance(value, list) else value
                    for value, turned in zip(own[name], answers["turned"], strict=True)
                ]
                for name in sorted(of_outputs)
            },
            answers.index,
        )
        for side in (0, 1)
    ]
    return own[sorted(set(own) - set(of_outputs))], *sides


def analyse(run: Run, inputs: Inputs, previous: Any) -> Any:
    """The leaderboard, one for each value of a prompts' column, and one of each outputs' column."""
    answers, of_prompts, lefts, rights = inputs
    if answers.empty:
        return {"judgments": 0, "models": [], "messages": [], "systems": []}
    messages: list[str] = []
    splits = {f"own {name}": of_prompts[name] for name in _few_valued(of_prompts, messages)}
    run.progress(0, "Ranking the systems")
    found = leaderboard(answers.assign(**splits), by=list(splits))
    found["by"] = {name.removeprefix("own "): parts for name, parts in found["by"].items()}
    found["between"] = {
        name: ranked
        for name in _few_valued(pd.concat([lefts, rights]), messages)
        if (ranked := _rank_values(answers, lefts[name], rights[name]))
    }
    return found | {
        "judgments": found["answers"],
        "models": [],
        "messages": [*_cautions(found), *messages],
    }


def _few_valued(columns: pd.DataFrame, messages: list[str]) -> list[str]:
    """The columns that results can be given by."""
    counts = {name: columns[name].nunique() for name in columns if name_key(name) != PROMPT_ID}
    if many := [f"“{name}”" for name, count in counts.items() if count > MOST_VALUES]:
        messages.append(f"No results are given by {listed(many)}: over {MOST_VALUES} values.")
    return [name for name, count in counts.items() if 1 < count <= MOST_VALUES]


def _rank_values(answers: pd.DataFrame, left: pd.Series, right: pd.Series) -> list[dict[str, Any]]:
    """A leaderboard of a column's values, such as families of systems, where two differ."""
    differ = pd.notna(left) & pd.notna(right) & (left != right)
    rows = answers.assign(left=left, right=right)[differ]
    return [] if rows["implied"].all() else leaderboard(rows)["systems"]


def _cautions(found: dict[str, Any]) -> list[str]:
    cautions = []
    if found["prompts"] == 1:
        cautions.append("One prompt says nothing about others, so there are no intervals yet.")
    elif found["prompts"] < FEW_PROMPTS:
        cautions.append(
            f"The intervals are wide because they rest on {counted(found['prompts'], 'prompt')}. "
            "More prompts narrow them; more answers to the same prompts hardly do."
        )
    if found["unlinked"]:
        cautions.append(
            f"Not ranked, since no chain of answers links them to the rest: "
            f"{listed(found['unlinked'])}."
        )
    return cautions


def tabulator(study: Study) -> Tabulator:
    """A row for each answer. Outputs are named, so that a model can give each an effect."""
    return partial(_table, {})


def _table(numbers: dict[str, int], answers: pd.DataFrame) -> TaskTable:
    shown = _as_shown(answers)
    numbered = [numbers.setdefault(text, len(numbers) + 1) for text in shown["prompt"]]
    prompt = pd.Series(numbered, shown.index, int)
    lengths = shown[["left_length", "right_length"]].astype(float)
    rows = pd.DataFrame(
        {
            "preference": shown["winner"].map({"right": -1, "tie": 0, "left": 1}).astype(int),
            "prompt": prompt,
            **{f"{side}_system": shown[side] for side in ("left", "right")},
            **{
                f"{side}_output": prompt.astype(str) + ":" + shown[side].astype(str)
                for side in ("left", "right")
            },
            **lengths,
        }
    )
    meanings = {
        "preference": "1 if the left output won, 0 for a tie, -1 if the right one won",
        "prompt": "The prompt's number, in the order of first answers",
    }
    for side in ("left", "right"):
        meanings[f"{side}_system"] = f"The system shown on the {side}"
        meanings[f"{side}_output"] = f"The prompt's number and the system on the {side}"
        meanings[f"{side}_length"] = f"Characters in the {side} output, if its text is known"
    formula = (
        "preference ~ 1 + (1|left_system - right_system) + (1|left_output - right_output) "
        "+ (1|annotator)"
    )
    return TaskTable(rows, meanings, formula, "gaussian")
