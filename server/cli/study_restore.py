"""`study restore`: make a study from an archive."""

from pathlib import Path
from typing import Any

from click import argument, command, option

from exchange.archive.restoring import restore_study
from jobs.run import terminal_run
from server.cli._options import CommandLine


@command()
@argument("file", type=Path, help="what `study archive` wrote")
@option("--slug", default="", help="another short name than the study's own")
def run(options: CommandLine) -> dict[str, Any]:
    study = restore_study(path=options.file, slug=options.slug, run=terminal_run())
    return {"slug": study.slug, "state": study.state, "judgments": study.answers.count()}
