"""Simulated forced-choice answers, for tests, benchmarks, the demo and planning."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import expit

BASELINE_EFFECTS = {
    "adjective_length": 0.15,
    "noun_length": 0.2,
    "adjective_family": 0.2,
    "noun_family": 0.2,
    "langmod": 0.05,
}
SHOWINGS_PER_SIDE = 5


def simulate_merit(
    phrases: pd.DataFrame,
    effects: Mapping[str, float],
    *,
    word_sd: float = 0.45,
    seed: int = 0,
) -> pd.Series:
    """Each phrase's log-odds of winning: its two words' effects plus its predictors'.

    `phrases` is indexed by phrase, with `adjective`, `noun` and predictor columns. `effects` are
    log-odds per standard deviation; an absent, missing or constant predictor adds nothing.
    """
    random = np.random.default_rng([seed, 1])
    merit = pd.Series(0.0, index=phrases.index)
    for word in ("adjective", "noun"):
        codes, levels = pd.factorize(phrases[word], use_na_sentinel=False)
        merit += random.normal(0, word_sd, len(levels))[codes]
    for name, effect in effects.items():
        if name in phrases and (values := phrases[name].astype(float)).std() > 0:
            merit += effect * ((values - values.mean()) / values.std()).fillna(0)
    return merit


def simulate_choices(
    pairs: pd.DataFrame,
    merit: pd.Series,
    *,
    annotators: int,
    side_bias: float = 0.06,
    annotator_sd: float = 0.25,
    seed: int = 0,
) -> pd.DataFrame:
    """Adds `annotator` (0, 1, ...) and `chose_right` to a table of `left` and `right` phrases.

    As in a real crowd, a few annotators do much of the work. A pair listed twice may go to the
    same annotator.
    """
    random = np.random.default_rng([seed, 2])
    effort = random.exponential(size=annotators)
    annotator = random.choice(annotators, len(pairs), p=effort / effort.sum())
    bias = random.normal(side_bias, annotator_sd, annotators)[annotator]
    lead = merit.loc[pairs["right"]].to_numpy() - merit.loc[pairs["left"]].to_numpy()
    chose_right = random.random(len(pairs)) < expit(bias + lead)
    return pairs.assign(annotator=annotator, chose_right=chose_right)


def simulate_study(
    answers: int,
    *,
    effects: Mapping[str, float] = BASELINE_EFFECTS,
    adjectives: int | None = None,
    nouns: int | None = None,
    annotators: int | None = None,
    word_sd: float = 0.45,
    annotator_sd: float = 0.25,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The (judgments, phrases) of an invented study, with one predictor for each of `effects`.

    Sizes left unstated follow Vecchi et al.: up to 700 adjectives and 4,000 nouns, each phrase
    five times on each side, and 130 answers an annotator.
    """
    random = np.random.default_rng([seed, 3])
    count = max(-(-answers // SHOWINGS_PER_SIDE), 2)
    adjectives = adjectives or min(700, count // 4 + 2)
    nouns = nouns or min(4000, count // 2 + 2)
    count = min(count, adjectives * nouns)
    adjective, noun = np.divmod(random.choice(adjectives * nouns, count, replace=False), nouns)
    phrases = pd.DataFrame(
        {"adjective": [f"a{code}" for code in adjective], "noun": [f"n{code}" for code in noun]}
    )
    phrases.index = pd.Index(phrases["adjective"] + " " + phrases["noun"], name="phrase")
    for name in effects:
        if name.startswith("adjective"):
            phrases[name] = random.gamma(9, size=adjectives)[adjective]
        elif name.startswith("noun"):
            phrases[name] = random.gamma(9, size=nouns)[noun]
        else:
            phrases[name] = random.normal(size=count)
    rounds = np.array([random.permutation(count) for _ in range(answers // count + 1)])
    left, right = rounds.ravel()[:answers], np.roll(rounds, 1, axis=1).ravel()[:answers]
    judgments = simulate_choices(
        pd.DataFrame({"left": phrases.index[left], "right": phrases.index[right]}),
        simulate_merit(phrases, effects, word_sd=word_sd, seed=seed),
        annotators=annotators or answers // 130 + 3,
        annotator_sd=annotator_sd,
        seed=seed,
    )
    return judgments, phrases
