"""What a forced-choice study found, as claims that its sentences and plots share."""

from collections.abc import Iterable

from common.templatetags.workbench import percent
from modeling.findings import Claim, as_wins
from modeling.presentation import Row, effect_of
from phraselab.semantics.measures import LABELS, MEANINGS, MEASURES
from phraselab.stats.choice.results import Accuracy, Comparison


def label(name: str) -> str:
    """A predictor's name as the paper writes it."""
    return LABELS.get(name, name)


def largest_first(claims: Iterable[Claim]) -> list[Claim]:
    """The claims by the size of their effects."""
    return sorted(claims, key=lambda claim: -claim.size)


def on_choices(name: str, row: Row, spread: float) -> Claim:
    """How often a phrase wins by one standard deviation of a predictor. Units differ too much."""
    way = "more" if row["estimate"] >= 0 else "less"
    statement = (
        f"Phrases higher in {_explained(name)} were chosen {way} often. One standard deviation "
        "higher, a phrase beats an otherwise equal one {} of the time"
    )
    return Claim(as_wins(label(name), row, spread), statement, row, null=50, unit="%")


def on_scores(row: Comparison) -> Claim:
    """The change in a phrase's raw score for one standard deviation of a measure."""
    way = "higher" if row["estimate"] >= 0 else "lower"
    statement = (
        f"Phrases higher in {_explained(row['measure'])} scored {way}. One standard deviation "
        "changes the score, which runs from 0 to 1, by {}"
    )
    effect = effect_of(label(row["measure"]), row, unit=row["spread"])
    return Claim(effect, statement, row, decimals=3)


def on_accuracy(row: Accuracy) -> Claim:
    """How often a measure alone picks the phrase that was chosen."""
    value = "higher" if row["direction"] > 0 else "lower"
    statement = (
        f"Against {percent(row['chance'], 1)} by chance, people chose the phrase {value} in "
        f"{label(row['measure'])} {{}} of the time"
    )
    effect = effect_of(label(row["measure"]), row, "accuracy", 100)
    return Claim(effect, statement, row, 100 * row["chance"], "%")


def _explained(name: str) -> str:
    """The paper's measures have names that say little, so their meaning follows."""
    if name not in (*MEASURES, "langmod"):
        return label(name).lower() if name in LABELS else name
    meaning = MEANINGS.get(name) or MEANINGS[name.partition("_")[0]]
    return f"{label(name)} ({meaning.lower()})"
