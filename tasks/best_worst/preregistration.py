"""The analysis that a best-worst study will get, as its ethics document states it."""

ANALYSIS = (
    "A text's counted score is the share of its showings in which it is best, less the share in "
    "which it is worst (Kiritchenko and Mohammad, 2017). Pooled scores come from a maxdiff model "
    "(Marley and Louviere, 2005), with 95% posterior intervals that allow for the correlation of "
    "answers within tuples and within annotators. Reliability is the mean correlation between the "
    "scores of random halves of the answers."
)
