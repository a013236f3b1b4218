"""Predictors and mixed models for a forced-choice study."""

from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype

from corpora.models import Corpus
from experiments.design.own_columns import free_names
from experiments.models import Item, Kind, Study
from experiments.storage.bulk import as_json, with_ids
from experiments.storage.streaming import parsed, raw, stream
from jobs.run import Run
from modeling.analysis_table import typed_columns
from modeling.answers import ROWS_AT_ONCE, frames
from modeling.freshness import space_stamp
from modeling.stimuli import update_stimuli
from modeling.task_interface import Tabulator, TaskTable
from phraselab.errors import InputError
from phraselab.semantics.measures import BASELINE, LABELS, MEASURES, PREDICTORS, letters
from phraselab.semantics.rows import TooSmall
from phraselab.tables.memory import without_cycle_collection
from tasks.forced_choice.models import WORDS, PredictorSource

Inputs = tuple[pd.DataFrame, ...]


def prepare(run: Run, study: Study) -> list[str]:
    """Store the predictors that phrases lack."""
    notes = []
    if study.corpus and study.corpus.ready and study.stimuli.exists():
        try:
            _score_phrases(run, study, study.corpus)
        except TooSmall as error:
            notes.append(f"The corpus gives no predictors. {error}")
    # Stored predictors outlive their corpus; other phrases get what needs none.
    unscored = study.stimuli.filter(predictors={})
    lengths = [
        (as_json({"adjective_length": letters(adjective), "noun_length": letters(noun)}), pk)
        for adjective, noun, pk in unscored.values_list(*WORDS, "pk")
        if noun
    ]
    update_stimuli(["predictors"], lengths)
    return notes


def _score_phrases(run: Run, study: Study, corpus: Corpus) -> None:
    """Give predictors to new phrases, and to all if the corpus has a new space."""
    from corpora.spaces.computing import ensure_space, score  # slow to load, as below

    ensure_space(run.within(0, 0.5), corpus)
    stimuli, stamp = study.stimuli.all(), space_stamp(study)
    if PredictorSource.objects.filter(study=study, stamp=stamp).exists():
        stimuli = stimuli.exclude(predictors__has_key="langmod")
    if phrases := dict(stimuli.values_list("text", "pk")):
        scored = score(run.within(0.5, 1), corpus, list(phrases))
        values = map(as_json, _records(scored[list(PREDICTORS)]))
        update_stimuli(["predictors"], list(zip(values, phrases.values(), strict=True)))
    PredictorSource.objects.update_or_create(study=study, defaults={"stamp": stamp})


def inputs(study: Study, answers: pd.DataFrame) -> Inputs:
    """The judgments with their sides as shown, and the phrases with their predictors."""
    judgments = _judgments(answers)
    # A phrase that was shown keeps its answers, even if it has since been struck or deleted.
    live = pd.Series(
        list(study.stimuli.filter(struck=False).values_list("text", flat=True)), dtype=str
    )
    texts = pd.concat([live, judgments["left"], judgments["right"]]).unique().tolist()
    index = pd.Index(sorted(texts), name="phrase")  # in Python: databases collate differently
    return judgments, _phrases(study, index).reindex(index)


def _phrases(study: Study, texts: pd.Index | None = None) -> pd.DataFrame:
    """The words and predictors of the study's phrases, or of those among the `texts`."""
    rows = study.stimuli.values_list("text", *WORDS, raw("predictors"), raw("uploaded"))
    pieces = []
    for piece in frames(rows, ["text", "adjective", "noun", "computed", "uploaded"], 4_000):
        some = (piece if texts is None else piece[are_in(piece["text"], texts)]).set_index("text")
        numbers = [_numbers(some.pop(name)) for name in ("computed", "uploaded")]
        pieces.append((some, *numbers))
    words, computed, uploaded = map(pd.concat, zip(*pieces, strict=True))
    # Isolation is exported but, as in the paper, not tested: it all but repeats density.
    tested = [name for name in (*BASELINE, *MEASURES) if name in computed and name not in uploaded]
    return pd.concat([words, computed[tested], uploaded.sort_index(axis=1)], axis=1)


def are_in(texts: Any, index: pd.Index) -> np.ndarray:
    """As `isin`, which is slow for many texts."""
    return index.get_indexer(texts) >= 0


def _numbers(objects: pd.Series) -> pd.DataFrame:
    """A column for each key in these JSON objects."""
    codes, distinct = pd.factorize(objects)
    return pd.DataFrame(parsed(distinct.tolist()), dtype=float).iloc[codes].set_axis(objects.index)


def _judgments(answers: pd.DataFrame) -> pd.DataFrame:
    items, places = np.unique(answers["item"].to_numpy(int), return_inverse=True)
    pieces = np.array_split(items, len(items) // ROWS_AT_ONCE + 1)
    pairs = pd.concat(map(_pairs, pieces)).iloc[places].set_axis(answers.index)
    on_left = np.array([order[0] if order else 0 for order in answers["order"].tolist()], int)
    chosen = np.array([choice[0] for choice in answers["choice"].tolist()], int)
    judgments = pd.DataFrame(
        {
            "annotator": answers["annotator"],
            "left": pairs["first"].where(on_left == 0, pairs["second"]),
            "right": pairs["second"].where(on_left == 0, pairs["first"]),
            "chose_right": chosen != on_left,
        }
    )
    return judgments.assign(prompt=pairs["prompt"]) if (pairs["prompt"] != "").any() else judgments


@without_cycle_collection()
def _pairs(ids: np.ndarray) -> pd.DataFrame:
    # Read from the items themselves, which say what was on screen whatever became of a phrase.
    items = with_ids(Item, ids.tolist()).order_by("pk").values_list("source", raw("options"))
    rows = list(stream(items))
    if len(rows) < len(ids):
        raise InputError("Some answers were removed while they were being read. Try again.")
    texts = pd.Series(list(chain.from_iterable(parsed([row[1] for row in rows]))), dtype=str).array
    prompts = pd.Series([row[0] for row in rows], dtype=str).array
    return pd.DataFrame({"first": texts[::2], "second": texts[1::2], "prompt": prompts})


def tabulator(study: Study) -> Tabulator:
    """A row for each answer. A phrase's numbers are given as right minus left."""
    phrases = _phrases(study)
    own = typed_columns(dict(study.stimuli.exclude(columns=None).values_list("text", "columns")))
    for name in own.columns.difference(phrases.columns):
        phrases[name] = own[name]
    words = ["adjective", "noun"]
    phrases[words] = phrases[words].mask(phrases[words] == "")
    has_prompts = study.items.filter(kind=Kind.REAL).exclude(source="").exists()
    return partial(_table, phrases.dropna(axis=1, how="all"), has_prompts)


def _table(phrases: pd.DataFrame, has_prompts: bool, answers: pd.DataFrame) -> TaskTable:
    judgments = _judgments(answers)
    meanings = {
        "chose_right": "1 if the phrase on the right was chosen, 0 if the one on the left",
        "left": "The phrase that this annotator saw on the left",
        "right": "The phrase that they saw on the right",
        **({"prompt": "The text above the pair"} if has_prompts else {}),
    }
    shown = judgments.reindex(columns=list(meanings), fill_value="")
    columns = dict(shown.astype({"chose_right": int}).items())
    by_side = {s: phrases.reindex(judgments[s]).set_axis(answers.index) for s in ("left", "right")}
    differences = []
    for name in phrases.columns:
        sides = {side: theirs[name] for side, theirs in by_side.items()}
        found = {}
        if is_any_real_numeric_dtype(phrases[name]):
            meaning = f"{LABELS.get(name, name)}: right minus left"
            found[f"{name}_diff"] = sides["right"] - sides["left"], meaning
            differences += [f"{name}_diff"] * bool(found[f"{name}_diff"][0].notna().all())
        if name not in PREDICTORS:
            found |= {f"{s}_{name}": (sides[s], f"The {s} phrase's {name}") for s in sides}
        for wanted, (values, meaning) in found.items():
            (free,) = free_names([wanted], columns)
            columns[free], meanings[free] = values, meaning
    rows = pd.DataFrame(columns, copy=False)
    return TaskTable(rows, meanings, _first_formula(rows, differences), "binomial")


def _first_formula(rows: pd.DataFrame, differences: list[str]) -> str:
    """Signed effects, as in the study's own model, and one predictor that every phrase has."""
    plain = [name for name in differences if name.isidentifier() and name in rows]
    terms = [plain[-1] if plain else "1", "(1|annotator)", "(1|right - left)"]
    for word in ("adjective", "noun"):
        sides = [f"right_{word}", f"left_{word}"]
        if sides[0] in rows and rows[sides].notna().all(axis=None):
            terms.append(f"(1|{' - '.join(sides)})")
    return f"chose_right ~ {' + '.join(terms)}"


def analyse(run: Run, inputs: Inputs, previous: Any) -> Any:
    """The tables, fitted from where the `previous` analysis ended."""
    # Slow to load, and an export needs only `tabulator`.
    from phraselab.stats.forced_choice import analyse as analyse_choices

    judgments, phrases = inputs
    return analyse_choices(judgments, phrases, previous and previous["warm"], run.progress)


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
