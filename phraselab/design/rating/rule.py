"""The rule for an experiment's random effects, which is stated before any answer is given."""

MOST_CORRELATED = 4  # effects of a grouping: those of a 2x2 design

RULE = (
    "The model starts with intercepts for participants and items, and a slope for every effect "
    "that varies within them and is measured there more than once. Correlations are estimated "
    f"for up to {MOST_CORRELATED} effects a grouping, and are dropped if the fit is singular or "
    "does not converge. If it still does not converge, the slopes of the highest order go first. "
    "No slope is dropped for being insignificant."
)
