"""What the commands that make a space share."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from dataclasses import fields
from typing import Any

from phraselab.semantics.settings import DIRECTIONS, SpaceSettings


def add_settings(parser: ArgumentParser, leave_out: Collection[str] = ()) -> None:
    for setting in fields(SpaceSettings):
        default, about = setting.default, setting.metadata
        how: dict[str, Any] = {"type": float if isinstance(default, float) else int, "metavar": "N"}
        if isinstance(default, bool):
            how = {"action": "store_true"}
        elif isinstance(default, str):
            how = {"choices": DIRECTIONS}
        shown = "scaled to the corpus" if default is None else default
        text = f"{about['label']}. {about['help']}" + (f" Default: {shown}." if shown else "")
        if setting.name not in leave_out:
            parser.add_argument(
                f"--{setting.name.replace('_', '-')}", default=default, help=text, **how
            )


def chosen_settings(options: Namespace) -> SpaceSettings:
    names = [setting.name for setting in fields(SpaceSettings)]
    return SpaceSettings(**{name: getattr(options, name) for name in names if name in options})


def describe_space(summary: dict[str, Any]) -> str:
    lines = [
        "{adjectives:,} adjectives, {nouns:,} nouns and {phrases:,} phrases in {dimensions} "
        "dimensions; {lexical_functions:,} adjectives have a lexical function.".format(**summary)
    ]
    if summary["tuning"]:
        tuned = "Tuned: adjective weight {adjective_weight}, λ = {stretch:g} towards the {towards}."
        lines.append(tuned.format(**summary["settings"]))
    return "\n".join(lines + summary["notes"])
