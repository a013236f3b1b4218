"""`study ethics`: write or freeze a study's document, and list the departures from it."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from experiments.lifecycle.studies import find_study
from modeling.ethics.document import freeze, set_aims, write_draft
from modeling.ethics.summary import summarise_ethics
from phraselab.errors import InputError
from server.cli._options import CommandLine


@command()
@argument("slug")
@option("--aims", metavar="TEXT", help="set the aims and hypotheses, in Markdown")
@option("--freeze", is_flag=True, help="store the document for good, with a dated digest")
@option("--reason", default="", metavar="TEXT", help="why a frozen document is amended")
@option("--number", type=int, metavar="N", help="write this frozen document; 1 is the first")
@option("--out", type=Path, metavar="FILE", help="write the document, as HTML")
def run(options: CommandLine) -> dict[str, Any]:
    study, frozen = find_study(options.slug), None
    if options.reason and not options.freeze:
        raise InputError("--reason goes with --freeze.")
    if options.number is not None:
        if options.freeze or not options.out:
            raise InputError("--number goes with --out, and not with --freeze.")
        numbered = {each.number: each for each in study.registrations.all()}
        if not (frozen := numbered.get(options.number)):
            raise InputError(f"{study.slug} has no frozen document {options.number}.")
    if options.aims is not None:
        set_aims(study=study, text=options.aims)
    if options.freeze:
        frozen = freeze(study=study, reason=options.reason)
    if options.out:
        options.out.write_bytes(frozen.document if frozen else write_draft(study))
    return summarise_ethics(study) | {"file": options.out}


def describe(result: dict[str, Any]) -> str:
    lines = [f"Wrote {result['file']}."] if result["file"] else []
    for each in result["registrations"]:
        lines += [
            f"{each['title']}: frozen at {each['frozen_at'][:16]} UTC with {each['answers']:,} "
            f"answers stored and {each['removed_answers']:,} removed",
            f"  SHA-256 {each['sha256']}",
            *("  {subject}: {registered} → {actual}".format(**d) for d in each["departures"]),
        ]
    return "\n".join(lines if result["registrations"] else [*lines, "Nothing is frozen yet."])
