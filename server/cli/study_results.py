"""`study results`: analyse a study's answers as they stand."""

from typing import Any

from click import argument, command, option

from experiments.lifecycle.studies import find_study
from jobs.run import terminal_run
from modeling.judges.sections import judge_sections
from modeling.presentation import Section
from modeling.refitting import current_result, reproduce
from modeling.summary import summarise
from modeling.task_interface import presenter
from phraselab.errors import InputError
from server.cli._options import CommandLine


@command()
@argument("slug")
@option(
    "--reproduce", type=int, metavar="ID", help="compute a stored result again, from its answers"
)
def run(options: CommandLine) -> dict[str, Any]:
    study = find_study(options.slug)
    if options.reproduce is None:
        result = current_result(terminal_run(), study)
    elif stored := study.results.filter(pk=options.reproduce).first():
        result = stored
        result.analysis = reproduce(terminal_run(), stored)  # shown, not saved
    else:
        raise InputError(f"{study.slug} has no stored result {options.reproduce}.")
    return summarise(result) | {"study": study.slug}


def describe(result: dict[str, Any]) -> str:
    caveats = [name for name in ("simulated", "interim") if result[name]]
    heading = ", ".join([f"Result {result['id']}: {result['judgments']:,} judgments", *caveats])
    sections = (
        presenter(find_study(result["study"])).sections(result) + judge_sections(result)
        if result["judgments"]
        else []
    )
    return "\n\n".join([heading, *result["messages"], *filter(None, map(as_text, sections))])


def as_text(section: Section) -> str:
    """A section's findings, its table in aligned columns, and its note. Charts are left out."""
    head = [section.title, *section.findings]
    if (table := section.table) is None:
        if section.chart and not section.findings:
            return ""
        return "\n".join([*head, section.note, *section.warnings])
    rows = [table.columns, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.ljust(width) if place < table.text_columns else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]
    return "\n".join([*head, *lines, section.note, *section.warnings])
