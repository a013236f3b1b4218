"""The `fit` command: a mixed model of any table."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import pandas as pd

from phraselab.errors import InputError
from phraselab.formula import parse
from phraselab.stats.mixed import fit
from phraselab.stats.mixed.columns import FEW_NUMBERS
from phraselab.stats.mixed.outcome import FAMILIES
from phraselab.stats.mixed.result import summary
from phraselab.tables import Table, read_table
from server.cli._reading import add_table_arguments, table_options

HELP = "Fit a mixed model, in lme4's notation, to any table"
NEEDS_DATABASE = False


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("--formula", required=True, metavar="F", help='such as "yes ~ length + (1|person)"')
    add("--family", choices=list(FAMILIES), default="binomial")
    add("--exact", action="store_true", help="use the exact solver, whatever the size")
    add("--na-is-word", action="store_true", help="NA among words is a word, not a missing value")
    add_table_arguments(parser)


def run(options: Namespace) -> dict[str, Any]:
    formula = parse(options.formula)
    names = sorted(formula.variables | formula.groups)
    table = read_table(options.file, expect=names, **table_options(options))
    labels = formula.labels
    data = pd.DataFrame({name: _column(table, name, name in labels) for name in names})
    na_is_word = options.na_is_word or table.na_is_word
    model = fit(
        options.formula, data, options.family, exact=options.exact or None, na_is_word=na_is_word
    )
    notes = list(table.notes)
    if not na_is_word and (unsure := [name for name in names if data[name].isin(["NA"]).any()]):
        notes.append(f"NA in {', '.join(unsure)} is taken as missing; if not, add --na-is-word.")
    return model.as_dict() | {"warnings": notes + model.warnings}


def _column(table: Table, name: str, is_label: bool) -> pd.Series:
    """A few numbers beside a word, such as none, 1 and 2, are categories, as they are in R."""
    try:
        return table.frame([name], text=[name] * is_label)[name]
    except InputError:
        if len(set(table.text(name))) > FEW_NUMBERS:
            raise
        return table.frame([name], text=[name])[name]


describe = summary
