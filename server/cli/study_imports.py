"""The command `study imports`."""

from typing import Any

from click import argument, command

from exchange.imports.records import describe, listed_imports
from experiments.lifecycle.studies import find_study
from server.cli._options import CommandLine


@command()
@argument("slug")
def run(options: CommandLine) -> dict[str, Any]:
    return {"imports": list(map(describe, listed_imports(find_study(options.slug))))}
