"""Simulated rank-two answers, for tests, benchmarks and the demo. They are no one's judgments."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from phraselab.design.candidate_sets import CandidateSet

# Gives shares of the vote that resemble those of Washtell's Table 2.
PAPER_LIKE = {"bigram": 1.7, "vectorbag": 1.9, "compexp": 1.1}


def simulate_answers(
    sets: Sequence[CandidateSet],
    annotators: int = 40,
    per_source: int = 5,
    seed: int = 0,
    *,
    preference: Mapping[str, float] = PAPER_LIKE,
    position_effect: float = -0.05,
    candidate_sd: float = 1.5,
    annotator_sd: float = 0.3,
    sentence_sd: float = 0,
    care_sd: float = 0,
    position_sd: float = 0,
) -> pd.DataFrame:
    """Answers in the form that `rank_two.analyse` takes; `item` is an index into `sets`.

    An option's utility is the sum of `preference` over the methods that chose it (each person's
    differs by `annotator_sd`), its appeal in its set (`candidate_sd`) and in every set that has it
    (`sentence_sd`), `position_effect` for each place down the screen (each person's differs by
    `position_sd`), and Gumbel noise, whose log size differs among people by `care_sd`. Nobody
    answers a source twice, and a few answer most.
    """
    chance = np.random.default_rng(seed)
    per_source = min(per_source, annotators)
    width = max(len(item.options) for item in sets)
    chose = np.zeros((len(sets), width, len(preference)))
    for row, item in enumerate(sets):
        for column, method in enumerate(preference):
            chose[row, list(item.chosen_by(method)), column] = 1

    keenness = chance.normal(size=annotators) + chance.gumbel(size=(len(sets), annotators))
    annotator = np.argpartition(-keenness, per_source - 1, axis=1)[:, :per_source].ravel()
    source = np.repeat(np.arange(len(sets)), per_source)
    size = np.array([len(item.options) for item in sets])[source]
    absent = np.arange(width) >= size[:, None]
    order = np.argsort(chance.random(absent.shape) + absent, axis=1)

    taste = chance.normal(list(preference.values()), annotator_sd, (annotators, len(preference)))
    utility = np.einsum("aom,am->ao", chose[source], taste[annotator])
    utility += chance.normal(0, candidate_sd, (len(sets), width))[source]
    others = np.random.default_rng([seed, 1])
    if sentence_sd:
        texts = [[*item.options, *[""] * (width - len(item.options))] for item in sets]
        codes, distinct = pd.factorize(np.ravel(texts))
        utility += others.normal(0, sentence_sd, len(distinct))[codes.reshape(-1, width)][source]
    noise = (
        chance.gumbel(size=absent.shape) * others.lognormal(0, care_sd, annotators)[annotator, None]
    )
    habit = others.normal(position_effect, position_sd, annotators)[annotator, None]
    utility += habit * np.argsort(order, axis=1) + noise
    ranking = np.argsort(np.where(absent, np.inf, -utility), axis=1)
    return pd.DataFrame(
        {
            "annotator": annotator,
            "item": source,
            "first": ranking[:, 0],
            "second": ranking[:, 1],
            "order": [row[:count] for row, count in zip(order.tolist(), size, strict=True)],
            "response_ms": chance.lognormal(np.log(24_000), 0.5, len(source)).astype(int),
        }
    )
