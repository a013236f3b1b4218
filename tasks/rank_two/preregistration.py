"""The analysis that a rank-two study will get, as its ethics document states it."""

ANALYSIS = (
    "Each method gets its share of the votes over its share by chance, a shared candidate counting "
    "for every method that chose it. Methods are compared in a rank-ordered logit, with Holm's "
    "correction. Intervals and standard errors are clustered by annotator, by source and by "
    "candidate sentence. Agreement on first place is given as kappa."
)
