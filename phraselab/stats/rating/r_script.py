"""An R script that reproduces a rating study's tables from its exported judgments."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from phraselab.stats.mixed.r_formula import r_string, r_strings

FUNCTIONS = Path(__file__).with_name("analysis.R")


def r_script(analysis: Mapping[str, Any]) -> str:
    """The script for the sets and models of `study.analyse`."""
    scale, models = analysis["scale"], {model["set"]: model for model in analysis["models"]}
    metric = "interval" if scale["kind"] == "slider" else "ordinal"
    lines = [FUNCTIONS.read_text(encoding="utf-8"), 'ratings <- read_ratings("judgments.csv")']
    for each in analysis["sets"]:
        name = r_string(each["set"])
        lines += ["", f"d <- ratings[ratings$set == {name}, ]"]
        lines.append(f'describe({name}, d, c({scale["low"]}, {scale["high"]}), "{metric}")')
        if each["set"] in models:
            lines += _model(models[each["set"]])
        elif not each["experiment"]:
            lines.append(f"pool({name}, d, c({scale['low']}, {scale['high']}))")
    return "\n".join([*lines, ""])


def _model(model: Mapping[str, Any]) -> list[str]:
    coding, name = model["coding"], r_string(model["set"])
    columns = [f"{x} = c({', '.join(f'{v:g}' for v in c['codes'])})" for x, c in coding.items()]
    formula = " + ".join([*coding, *_random(model)])
    terms = r_strings(column["term"] for column in coding.values())
    return [
        f"codes <- cbind({', '.join(columns)})",
        f"rownames(codes) <- {r_strings(model['conditions'])}",
        f"model({name}, d, rating ~ {formula},",
        f'      "{model["family"]}", codes, {terms},',
        f"      df = {model['df']}, phraselab = {model['loglik']:.4f})",
    ]


def _random(model: Mapping[str, Any]) -> list[str]:
    """Effects with no variance are left out: the fit is the same, and R's errors need them gone."""
    groups: dict[str, list[str]] = {}
    for effect in [each for each in model["random"] if each["sd"]] or model["random"][:1]:
        groups.setdefault(effect["group"], []).append(effect["symbol"])
    if model["correlated"]:
        return [f"({' + '.join(symbols)} | {group})" for group, symbols in groups.items()]
    return [
        f"({'' if symbol == '1' else '0 + '}{symbol} | {group})"
        for group, symbols in groups.items()
        for symbol in symbols
    ]
