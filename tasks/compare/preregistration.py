"""The analysis that a comparison of systems will get, as its ethics document states it."""

ANALYSIS = (
    "Systems are scored by a Bradley-Terry model, with Rao and Kupper's ties if there are any and "
    "a term for the side, centred on zero under a weak normal prior (SD 3). Identical outputs are "
    "not shown, and enter as ties. The 95% intervals come from a jackknife over prompts, plus the "
    "variance between annotators. A system's range of ranks leaves out those that tests against "
    "every other system rule out, with Bonferroni's correction. A second model adds the difference "
    "in length between the two outputs."
)
