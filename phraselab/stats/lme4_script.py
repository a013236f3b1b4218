"""An R script that refits a forced-choice analysis in lme4, from the study's export."""

from collections.abc import Iterable
from pathlib import Path

from phraselab.stats.choice.results import Analysis, ChoiceModel
from phraselab.tables.cells import escape

FUNCTIONS = Path(__file__).with_name("lme4_refit.R")


def lme4_script(analysis: Analysis) -> str:
    """One call for each model, with Phraselab's log-likelihood beside it for comparison."""
    calls = [_call(model, "symmetric") for model in analysis["models"]]
    published = analysis["as_published"]
    if scores := published["score_baseline"]:
        calls.append(_call(scores, "by_phrase"))
        for row in published["score_comparisons"]:
            predictors = [*scores["predictors"], row["measure"]]
            added = scores.copy()
            added["name"], added["loglik"] = row["measure"], row["loglik"]
            added["predictors"] = added["complete"] = predictors
            calls.append(_call(added, "by_phrase"))
    if published["models"]:
        calls.append(
            "\n# As published: these models take the answers about a phrase for independent."
        )
        calls += [_call(model, "by_side") for model in published["models"]]
    check = f"check_answers({analysis['judgments']})"
    if not calls:
        calls = ['message("The study has too few answers for a model.")']
    return "\n".join([FUNCTIONS.read_text(encoding="utf-8"), check, *calls, ""])


def _call(model: ChoiceModel, layout: str) -> str:
    return (
        f"refit({_text(model['name'])}, {_text(layout)}, phraselab = {model['loglik']:.4f},\n"
        f"      predictors = {_columns(model['predictors'])},\n"
        f"      groups = c({', '.join(map(_text, model['sd']))}),\n"
        f"      complete = {_columns(model['complete'])})"
    )


def _columns(names: Iterable[str]) -> str:
    return f"c({', '.join(_text(escape(name)) for name in names)})"


def _text(text: str) -> str:
    """An R string. Researchers name their predictors, so all but plain characters are escaped."""
    plain = (c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in text)
    return f'"{"".join(plain)}"'
