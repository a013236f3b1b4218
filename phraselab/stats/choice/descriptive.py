"""The parts of the analysis that need no model: Figure 1 and Table 3."""

import numpy as np
from scipy.stats import binomtest
from statsmodels.stats.proportion import proportion_confint

from phraselab.stats.choice.nested import FEWEST_ROWS
from phraselab.stats.choice.results import Accuracy, Bin
from phraselab.stats.choice.study import Study
from phraselab.stats.multiplicity import holm

BINS = 11
LOWER_WINS = ("density_", "surprisal")


def distribution(study: Study) -> list[Bin]:
    """Bins are centred on tenths, which are the scores that ten showings can give."""
    counts = np.bincount(np.floor(study.score * (BINS - 1) + 0.5).astype(int), minlength=BINS)
    edges = np.clip((np.arange(BINS + 1) - 0.5) / (BINS - 1), 0, 1).tolist()
    return [Bin(low=edges[k], high=edges[k + 1], phrases=int(counts[k])) for k in range(BINS)]


def accuracy(study: Study) -> list[Accuracy]:
    """Each measure alone against the commoner side. Pairs that it ties are left out."""
    table = []
    for measure in study.measures:
        direction = -1 if measure.startswith(LOWER_WINS) else 1
        lead = direction * (study.values[measure][study.right] - study.values[measure][study.left])
        decided = np.abs(lead) > 0
        chose_right = study.chose_right[decided]
        if len(chose_right) < FEWEST_ROWS:
            continue
        majority = float(max(chose_right.mean(), 1 - chose_right.mean()))
        test = binomtest(
            int(((lead[decided] > 0) == chose_right).sum()), len(chose_right), majority
        )
        low, high = proportion_confint(test.k, test.n, method="beta")
        table.append(
            Accuracy(
                measure=measure,
                direction=direction,
                rows=len(chose_right),
                accuracy=float(test.statistic),
                low=float(low),
                high=float(high),
                majority=majority,
                p=float(test.pvalue),
                p_holm=1.0,
            )
        )
    for row, p in zip(table, holm([row["p"] for row in table]), strict=True):
        row["p_holm"] = p
    return table
