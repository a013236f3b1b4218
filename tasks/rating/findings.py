"""What an experiment found, in sentences: each effect's direction, size and interval."""

from common.phrasing import listed
from common.templatetags.workbench import fixed
from modeling.findings import ALPHA
from modeling.presentation import Row, p_clause


def findings(tests: list[Row], model: Row, scale: Row) -> list[str]:
    """A sentence for each main effect and interaction."""
    return [_finding(test, model, scale) for test in tests]


def _finding(test: Row, model: Row, scale: Row) -> str:
    (factor, pair), *others = test["levels"].items()
    sign = -1 if test["estimate"] < 0 and others else 1
    high, low = (f"“{level}”" for level in pair)
    evidence, amount = _evidence(test, model, sign), _amount(sign * test["points"], scale)
    clear = test["p"] < ALPHA
    if not others:
        widest = ", the widest gap among its levels" * (test["df"] > 1)
        gap = f"{high} was rated {amount} higher than {low}{widest} ({evidence})."
        lead = (
            f"{factor[0].upper()}{factor[1:]}"
            if clear
            else f"There is no clear effect of {factor}:"
        )
        return f"{lead} {gap}"
    names = listed(list(test["levels"]))
    verdict = f"{names} interact" if clear else f"there is no clear interaction of {names}"
    *inner, (_, last) = others
    more, less = last[::sign]
    gap = f"the gap of {high} over {low}"
    for _, (first, second) in inner:
        gap = f"the change in {gap} from “{second}” to “{first}”"
    sentence = f"{verdict}: {gap} was {amount} larger for “{more}” than for “{less}” ({evidence})."
    return sentence[0].upper() + sentence[1:]


def _amount(points: float, scale: Row) -> str:
    if scale["kind"] == "yes-no":
        return f"{fixed(100 * points, 0)} percentage points"
    return f"{fixed(points)} points"


def _evidence(test: Row, model: Row, sign: int) -> str:
    low, high = sorted((sign * test["low"], sign * test["high"]))
    unit = "points in the model" if model["family"] == "gaussian" else "log-odds"
    overall = "over all levels, " * (test["df"] > 1)
    return (
        f"{fixed(sign * test['estimate'])} {unit}, 95% interval {fixed(low)} to {fixed(high)}; "
        f"{overall}{p_clause(test['p'])}"
    )
