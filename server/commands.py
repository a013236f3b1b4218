"""The commands in server/cli, listed without importing them: some take seconds to import."""

import ast
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType


@dataclass
class Command:
    path: Path

    @property
    def words(self) -> list[str]:
        """study_add_items.py is `study add-items`."""
        return [word.replace("_", "-") for word in self.path.stem.split("_", 1)]

    @cached_property
    def constants(self) -> dict[str, object]:
        return {
            ast.unparse(node.targets[0]): node.value.value
            for node in ast.parse(self.path.read_bytes()).body
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
        }

    @property
    def needs_database(self) -> bool:
        return bool(self.constants.get("NEEDS_DATABASE", True))

    def load(self) -> ModuleType:
        return import_module(f"server.cli.{self.path.stem}")


def all_commands() -> list[Command]:
    return [Command(path) for path in sorted(Path(__file__).with_name("cli").glob("[!_]*.py"))]


def overview(commands: list[Command]) -> str:
    lines = [f"  {' '.join(c.words):<19} {c.constants.get('HELP', '')}" for c in commands]
    return "\n".join(["usage: phraselab COMMAND [--help] [--json] ...", "", *lines])
