"""What the commands that make a space share."""

from collections.abc import Collection
from dataclasses import fields
from typing import Any

from click import Choice, option

from phraselab.semantics.settings import DIRECTIONS, SpaceSettings
from server.cli._options import CommandLine, Decorator, together


def space_options(leave_out: Collection[str] = ()) -> Decorator:
    """An option for each of a space's settings."""
    options = []
    for setting in fields(SpaceSettings):
        default, about = setting.default, setting.metadata
        how: dict[str, Any] = {"type": float if isinstance(default, float) else int, "metavar": "N"}
        if isinstance(default, bool):
            how = {"is_flag": True}
        elif isinstance(default, str):
            how = {"type": Choice(DIRECTIONS)}
        shown = "scaled to the corpus" if default is None else default
        text = f"{about['label']}. {about['help']}" + (f" Default: {shown}." if shown else "")
        if setting.name not in leave_out:
            name = f"--{setting.name.replace('_', '-')}"
            options.append(option(name, default=default, help=text, **how))
    return together(*options)


def chosen_settings(options: CommandLine) -> SpaceSettings:
    """A command's options for a semantic space, as its settings."""
    names = {setting.name for setting in fields(SpaceSettings)} & set(vars(options))
    return SpaceSettings(**{name: getattr(options, name) for name in names})


def describe_space(summary: dict[str, Any]) -> str:
    """A space's size and settings, as a command prints them."""
    lines = [
        "{adjectives:,} adjectives, {nouns:,} nouns and {phrases:,} phrases in {dimensions} "
        "dimensions; {lexical_functions:,} adjectives have a lexical function.".format(**summary)
    ]
    if summary["tuning"]:
        tuned = "Tuned: adjective weight {adjective_weight}, λ = {stretch:g} towards the {towards}."
        lines.append(tuned.format(**summary["settings"]))
    return "\n".join(lines + summary["notes"])
