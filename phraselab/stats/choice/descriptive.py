"""The parts of the analysis that need no model: Figure 1 and the reliability of the scores."""

import numpy as np

from phraselab.stats.choice.results import Bin, Reliability
from phraselab.stats.choice.study import ChoiceData
from phraselab.stats.correlation import correlation

BINS = 11
SPLITS = 20
FEWEST_PHRASES = 10


def distribution(study: ChoiceData) -> list[Bin]:
    """A histogram of raw scores, in bins centred on the tenths that ten showings can give."""
    counts = np.bincount(np.floor(study.score * (BINS - 1) + 0.5).astype(int), minlength=BINS)
    edges = np.clip((np.arange(BINS + 1) - 0.5) / (BINS - 1), 0, 1).tolist()
    return [Bin(low=edges[k], high=edges[k + 1], phrases=int(counts[k])) for k in range(BINS)]


def reliability(study: ChoiceData) -> Reliability | None:
    """Split-half reliability of the raw scores. None until enough phrases have two annotators."""
    random, count = np.random.default_rng(0), len(study.shown)
    people = study.annotator.max(initial=0) + 1
    wins = np.bincount(study.winner, minlength=count)
    correlations, sizes = [], []
    for _ in range(SPLITS):
        half = (random.permutation(people) % 2)[study.annotator]
        won, left, right = (
            np.bincount(phrases, half, count) for phrases in (study.winner, study.left, study.right)
        )
        shown, rest = left + right, study.shown - left - right
        both = (shown > 0) & (rest > 0)
        if both.sum() >= FEWEST_PHRASES:
            scores = won[both] / shown[both], (wins - won)[both] / rest[both]
            correlations.append(correlation(*scores))
            sizes.append(both.sum())
    if not sizes:
        return None
    mean = max(float(np.mean(correlations)), 0.0)
    return Reliability(value=2 * mean / (1 + mean), splits=len(sizes), phrases=int(np.mean(sizes)))
