"""The tasks that this installation offers. Each is an app under tasks/, listed in the settings.

A layer asks a task for the module that it needs, by name: `task_named(key).part("files")`. The
layer's `task_interface` says what that module holds. Parts load on first use, so the web process
never imports those that need NumPy.
"""

from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from django.apps import AppConfig, apps

from phraselab.errors import InputError


class Task(AppConfig):
    """A kind of question. Its `verbose_name` is what researchers call it."""

    key: str  # as stored on a study and typed in commands
    question = ""  # what a researcher wants to know who would choose it

    def part(self, name: str) -> Any:
        """The module of this name in the task's folder."""
        return import_module(f"{self.name}.{name}")

    def __contains__(self, name: str) -> bool:
        """Whether the task has an optional part."""
        return find_spec(f"{self.name}.{name}") is not None

    def optional(self, part: str, name: str) -> Any:
        """What a part has under this name; None if the task has no such thing."""
        return getattr(self.part(part), name, None) if part in self else None

    def templates(self, shared: str) -> list[str]:
        """A shared template's name, after that of the task's own version of it."""
        return [f"{self.label}/{shared.rpartition('/')[2]}", shared]


@cache
def all_tasks() -> dict[str, Task]:
    """The installed tasks by key, in the order of the settings."""
    return {app.key: app for app in apps.get_app_configs() if isinstance(app, Task)}


def task_named(key: str) -> Task:
    """The task with this key; refuses one that is not installed."""
    if key not in all_tasks():
        raise InputError(f"The task must be one of: {', '.join(all_tasks())}.")
    return all_tasks()[key]


def task_choices() -> list[tuple[str, str]]:
    """The tasks as a field's choices."""
    return [(key, str(task.verbose_name)) for key, task in all_tasks().items()]
