"""The analysis that a rating study will get, as its ethics document states it."""

from common.phrasing import listed
from experiments.models import Study
from phraselab.design.rating.rule import RULE
from tasks.rating.stored import experiments_of, stored_sets

ANALYSIS = (
    "Each experiment gets a cumulative logit mixed model of its ratings: a logit one if only two "
    "points are used, and a linear one for a slider. Factors are sum-coded and fully crossed. "
    f"Random effects are maximal (Barr et al. 2013). {RULE} "
    "Wald tests have the degrees of freedom of the smaller sample, "
    "participants or items, and pairwise contrasts have Holm's correction within each experiment. "
    "Intervals of means are clustered by participant and by item. In norming, texts get their "
    "means and pooled scores. Agreement is given as Krippendorff's alpha and split-half "
    "reliability."
)


def terms(study: Study) -> dict[str, str]:
    """Each set's design, and each experiment's factors with the level of every condition."""
    sets = stored_sets(study)
    found = {f"Design of “{each.name}”": each.design.replace("-", " ") for each in sets}
    for name, factors in experiments_of(study, sets).items():
        crossed = [
            f"{factor} ({listed([f'{c}: {level}' for c, level in sorted(levels.items())])})"
            for factor, levels in factors.items()
        ]
        found[f"Factors of “{name}”"] = " × ".join(crossed) or "the condition"
    return found
