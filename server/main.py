"""The `phraselab` command. Names that are not ours go to Django (`check`, `shell`, ...)."""

import atexit
import errno
import gc
import os
import sys
from contextlib import redirect_stdout
from importlib import import_module
from typing import Any, NoReturn

import click
import orjson

from phraselab.errors import InputError
from server.cli._options import CommandLine
from server.commands import COMMANDS, WITHOUT_DATABASE


class Commands(click.Group):
    """The commands that begin with `words`. Each is imported only when it is called."""

    def __init__(self, *words: str) -> None:
        super().__init__(invoke_without_command=True, no_args_is_help=False, callback=self.explain)
        self.words = words
        self.entries = {
            name: about
            for name, about in COMMANDS.items()
            if tuple(name.split()[: len(words)]) == words
        }

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted({name.split()[len(self.words)] for name in self.entries})

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        words = (*self.words, cmd_name)
        if " ".join(words) in COMMANDS:
            return load(" ".join(words))
        if cmd_name in self.list_commands(ctx):
            return Commands(*words)
        if cmd_name == "help":
            return click.Command("help", callback=lambda: print(ctx.get_help()))
        if self.words:
            verbs = ", ".join(self.list_commands(ctx))
            raise InputError(f"`{self.words[0]}` is followed by one of: {verbs}.")
        return from_django(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands (each takes --help and --json)"):
            formatter.write_dl(list(self.entries.items()))

    def explain(self) -> None:
        context = click.get_current_context()
        if not context.invoked_subcommand:
            print(context.get_help())


def main() -> None:
    """Run the command that was typed, and turn a foreseeable failure into one line."""
    # Collecting garbage during imports and at exit would be a third of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "server.settings")
    try:
        dispatch(sys.argv[1:])
    except InputError as error:
        fail(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        fail(in_words(error))


def in_words(error: Exception) -> str:
    """One line for a failure of the machine. A fault of our own keeps its traceback."""
    from django.db import InterfaceError, NotSupportedError, OperationalError

    from common import disk

    if isinstance(error, OSError) and error.filename and error.errno != errno.ENOSPC:
        return f"{error.filename}: {error.strerror}"
    if disk.explains(error):
        return disk.DISK_FULL
    if isinstance(error, OperationalError | InterfaceError | NotSupportedError):
        return f"Cannot use the database: {error}"
    if isinstance(error, OSError):
        return str(error)
    raise error


def fail(message: str) -> NoReturn:
    """Exit with status 1 and the message on one line."""
    sys.exit(f"phraselab: {' '.join(message.split())}")


def dispatch(words: list[str]) -> None:
    """Do what a command line says. A mistake in it raises InputError."""
    style: dict[str, Any] = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    program = Commands()
    try:
        with program.make_context("phraselab", words, **style) as context:
            program.invoke(context)
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "phraselab"
        raise InputError(f"{error.format_message()} (see `{path} --help`)") from None
    except click.exceptions.Exit:  # after --help
        return


def load(name: str) -> click.Command:
    """Import a command, and give it what all have: a migrated database, and --json."""
    if needs_database := name not in WITHOUT_DATABASE:
        import django

        django.setup()
    module = import_module("server.cli." + name.replace(" ", "_").replace("-", "_"))

    def execute(**values: Any) -> None:
        options = CommandLine(**values)
        if needs_database:
            from server.database import migrate

            migrate()
        # With --json nothing else may reach standard output, whatever a library prints.
        with redirect_stdout(sys.stderr if options.json else sys.stdout):
            result = module.run.callback(options)
        if options.json:
            print(orjson.dumps(result, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode())
        elif text := getattr(module, "describe", describe)(result):
            print(text)

    as_json = click.Option(["--json"], is_flag=True, help="print the result as one JSON object")
    parameters = [*module.run.params, as_json]
    return click.Command(name, callback=execute, params=parameters, help=COMMANDS[name])


def describe(result: dict[str, Any]) -> str:
    """A result for people. A command may define its own `describe`."""
    lines = []
    for name, value in result.items():
        if isinstance(value, list | tuple):
            lines += [f"{name}:", *(f"  {inline(entry)}" for entry in value)] if value else []
        else:
            lines.append(f"{name}: {inline(value)}")
    return "\n".join(lines)


def inline(value: Any) -> str:
    """A value of a result as text on one line."""
    if isinstance(value, dict):
        return ", ".join(f"{name} {inline(entry)}" for name, entry in value.items())
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def from_django(name: str) -> click.Command:
    """One of Django's own commands, which parses its arguments itself."""
    import django
    from django.core.management import execute_from_command_line, get_commands

    django.setup()
    if name not in get_commands():
        raise InputError(f"There is no command `{name}`; `phraselab --help` lists them.")
    return click.Command(
        name,
        {"ignore_unknown_options": True, "allow_interspersed_args": False},
        callback=lambda words: execute_from_command_line(["phraselab", name, *words]),
        params=[click.Argument(["words"], nargs=-1, type=click.UNPROCESSED)],
        add_help_option=False,
    )
