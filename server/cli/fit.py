from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from phraselab.stats.mixed import fit
from phraselab.stats.mixed.families import FAMILIES
from phraselab.stats.mixed.formula import parse
from phraselab.stats.mixed.result import summary
from phraselab.tables import read_table

HELP = "Fit a mixed model, in lme4's notation, to any table"
NEEDS_DATABASE = False


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE")
    add("--formula", required=True, metavar="F", help='such as "yes ~ length + (1|person)"')
    add("--family", choices=list(FAMILIES), default="binomial")
    add("--exact", action="store_true", help="use the exact solver, whatever the size")


def run(options: Namespace) -> dict[str, Any]:
    formula = parse(options.formula)
    variables, groups = sorted(formula.variables), sorted(formula.groups - formula.variables)
    table = read_table(options.file, expect=[*variables, *groups])
    data = table.frame([*variables, *groups], text=groups)
    return fit(options.formula, data, options.family, exact=options.exact or None).as_dict()


describe = summary
