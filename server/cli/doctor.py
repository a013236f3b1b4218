"""`phraselab doctor`: check what a paid crowd needs of this installation."""

from typing import Any

from click import command

from jobs.readiness import examine
from server.cli._options import CommandLine


@command()
def run(options: CommandLine) -> dict[str, Any]:
    """Run every check."""
    checks = examine()
    return {"ok": all(check["ok"] for check in checks), "checks": checks}


def describe(result: dict[str, Any]) -> str:
    """A line for each check."""
    return "\n".join(
        f"{'ok ' if check['ok'] else 'NO '} {check['name']:<12} {check['advice']}"
        for check in result["checks"]
    )
