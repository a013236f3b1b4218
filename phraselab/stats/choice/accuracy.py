"""Table 3: how often a measure alone picks the chosen phrase."""

import numpy as np
from scipy.stats import binomtest

from phraselab.stats.choice.ladder import FEWEST_ROWS, with_holm
from phraselab.stats.choice.results import Accuracy
from phraselab.stats.choice.views import Answers


def accuracies(answers: Answers, measures: list[str]) -> list[Accuracy]:
    """Pairs on which a measure is missing or tied are left out of its row."""
    table: list[Accuracy] = []
    for measure in measures:
        direction = -1 if measure.startswith("density_") else 1  # as the paper found
        values = answers.predictors[measure].to_numpy()
        lead = direction * (values[answers.right] - values[answers.left])
        decided = np.abs(lead) > 0
        if (rows := int(decided.sum())) < FEWEST_ROWS:
            continue
        chose_right = answers.chose_right[decided]
        majority = float(max(chose_right.mean(), 1 - chose_right.mean()))
        test = binomtest(int(((lead[decided] > 0) == chose_right).sum()), rows, majority)
        low, high = test.proportion_ci(method="exact")
        table.append(
            {
                "measure": measure,
                "direction": direction,
                "rows": rows,
                "accuracy": float(test.statistic),
                "low": float(low),
                "high": float(high),
                "majority": majority,
                "p": float(test.pvalue),
                "p_holm": float(test.pvalue),
            }
        )
    return with_holm(table)
