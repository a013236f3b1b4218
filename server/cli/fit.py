"""The `fit` command: a mixed model of any table."""

from pathlib import Path
from typing import Any

import pandas as pd
from click import Choice, argument, command, option

from phraselab.atomic import replacing
from phraselab.errors import InputError
from phraselab.formula import MixedFormula, parse
from phraselab.stats.mixed import Fit, contrasts, fit, marginal_means, predict, r_script, term_tests
from phraselab.stats.mixed.columns import FEW_NUMBERS
from phraselab.stats.mixed.means import ADJUSTMENTS
from phraselab.stats.mixed.ordinal import THRESHOLDS
from phraselab.stats.mixed.outcome import FAMILIES
from phraselab.stats.mixed.result import summary
from phraselab.tables import Table, read_table, write_table
from server.cli._options import CommandLine
from server.cli._reading import table_options, table_parameters


@command()
@argument("file", type=Path)
@option("--formula", required=True, metavar="F", help='such as "yes ~ length + (1|person)"')
@option("--family", type=Choice(list(FAMILIES)), default="binomial")
@option("--reml", is_flag=True, help="restricted likelihood, for the gaussian family")
@option("--weights", metavar="COLUMN", help="counts of answers, trials, or precisions")
@option("--thresholds", type=Choice(THRESHOLDS), default="free", help="for the ordinal family")
@option("--terms", is_flag=True, help="test each fixed term")
@option("--means", metavar="A,B", help="marginal means and pairwise contrasts of these predictors")
@option("--by", metavar="A,B", help="contrast the means within each value of these predictors")
@option("--adjust", type=Choice(ADJUSTMENTS), default="tukey", help="the contrasts' correction")
@option("--predictions", type=Path, metavar="FILE", help="write each row's prediction to a table")
@option("--new-rows", type=Path, metavar="FILE", help="predict these rows, not the fitted ones")
@option("--r-script", type=Path, metavar="FILE", help="write R code that refits it, with its data")
@option("--exact", is_flag=True, help="use the exact solver, whatever the size")
@option("--na-is-word", is_flag=True, help="NA among words is a word, not a missing value")
@table_parameters
def run(options: CommandLine) -> dict[str, Any]:
    """The fit as JSON, with whatever else was asked for. Files are written only if it converged."""
    if options.by and not options.means:
        raise InputError("--by needs --means.")
    if options.new_rows and not options.predictions:
        raise InputError("--new-rows needs --predictions, which names the file to write.")
    formula = parse(options.formula)
    names = sorted(formula.variables | formula.groups | {options.weights} - {None})
    table = read_table(options.file, expect=names, **table_options(options))
    data, na_is_word = _typed(table, names, formula), options.na_is_word or table.na_is_word
    model = fit(
        options.formula,
        data,
        options.family,
        options.reml,
        weights=options.weights,
        thresholds=options.thresholds,
        exact=options.exact or None,
        na_is_word=na_is_word,
    )
    notes = list(table.notes)
    if not na_is_word and (unsure := [name for name in names if data[name].isin(["NA"]).any()]):
        notes.append(f"NA in {', '.join(unsure)} is taken as missing; if not, add --na-is-word.")
    result = model.as_dict()
    if model.converged:
        result |= _tests(model, options)
        if options.predictions:
            if options.new_rows:
                table = read_table(options.new_rows, expect=names, **table_options(options))
                notes += table.notes
            _write_predictions(model, table, names, options.predictions)
        if options.r_script:
            result["r_data"] = _write_script(model, data, options.r_script)
    return result | {"warnings": notes + model.warnings}


def _tests(model: Fit, options: CommandLine) -> dict[str, Any]:
    found: dict[str, Any] = {"terms": term_tests(model)} if options.terms else {}
    if options.means:
        means, by = (
            [name.strip() for name in listed.split(",")] if listed else []
            for listed in (options.means, options.by)
        )
        found["means"] = marginal_means(model, by + means)
        found["contrasts"] = contrasts(model, means, by, options.adjust)
    return found


def _write_predictions(model: Fit, table: Table, names: list[str], path: Path) -> None:
    """The table as it was, and the predictions: for a typical group if it names no groups."""
    formula = model.source.design.formula
    data = _typed(table, [name for name in names if table.has(name)], formula)
    random = any(map(table.has, formula.groups - formula.variables)) or table.has(*formula.groups)
    found = predict(model, data.reindex(range(len(table))), random=random)
    rows = zip(*table.cells, *(found[name] for name in found), strict=True)
    added = [f"predicted_{name}" if table.has(name) else name for name in found]
    write_table(path, [*table.columns, *added], rows)


def _write_script(model: Fit, data: pd.DataFrame, path: Path) -> str:
    """The data go beside the script as plain CSV, since R cannot read every table that we can."""
    beside = path.with_name(f"{path.name}.csv")
    write_table(beside, list(data.columns), data.itertuples(index=False))
    with replacing(path) as partial:
        partial.write_text(r_script({"model": model}, beside.name), encoding="utf-8")
    return str(beside)


def _typed(table: Table, names: list[str], formula: MixedFormula) -> pd.DataFrame:
    labels = formula.labels
    return pd.DataFrame({name: _column(table, name, name in labels) for name in names})


def _column(table: Table, name: str, is_label: bool) -> pd.Series:
    """A few numbers beside a word, such as none, 1 and 2, are categories, as they are in R."""
    try:
        return table.frame([name], text=[name] * is_label)[name]
    except InputError:
        if len(set(table.text(name))) > FEW_NUMBERS:
            raise
        return table.frame([name], text=[name])[name]


describe = summary
