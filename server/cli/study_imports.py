"""The command `study imports`."""

from typing import Any

from click import argument, command

from common.phrasing import counted
from exchange.imports.records import as_listed, listed_imports
from experiments.lifecycle.studies import find_study
from server.cli._options import CommandLine


@command()
@argument("slug")
def run(options: CommandLine) -> dict[str, Any]:
    return {"imports": list(map(as_listed, listed_imports(find_study(options.slug))))}


def describe(result: dict[str, Any]) -> str:
    """A line for each import, newest first."""
    lines = [
        f"{each['number']}. {each['file']}: {counted(each['answers'], 'answer')}"
        f"{' by the model ' * bool(each['model'])}{each['model']}, "
        f"{each['created_at'][:10]}, {each['state']}"
        for each in result["imports"]
    ]
    return "\n".join(lines) or "Nothing has been imported."
