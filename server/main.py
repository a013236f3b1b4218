"""The `phraselab` command. Names that are not ours go to Django (`check`, `shell`, ...)."""

import argparse
import atexit
import errno
import gc
import os
import sys
from contextlib import redirect_stdout
from typing import Any, NoReturn

import orjson

from phraselab.errors import InputError
from server.commands import Command, all_commands, overview


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def main() -> None:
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
    sys.exit(f"phraselab: {' '.join(message.split())}")


def dispatch(words: list[str]) -> None:
    commands = all_commands()
    for command in commands:
        if words[: len(command.words)] == command.words:
            return execute(command, words[len(command.words) :])
    group = [command for command in commands if command.words[:1] == words[:1]]
    if set(words[1:] if group else words) <= {"-h", "--help", "help"}:
        return print(overview(group or commands))
    if group:
        verbs = ", ".join(command.words[1] for command in group)
        raise InputError(f"`{words[0]}` is followed by one of: {verbs}.")
    return execute_django(words)


def execute(command: Command, arguments: list[str]) -> None:
    if command.needs_database:
        import django

        django.setup()
    module = command.load()
    parser = Parser(prog=" ".join(["phraselab", *command.words]), description=module.HELP)
    parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
    module.add_arguments(parser)
    options = parser.parse_args(arguments)
    if command.needs_database:
        from server.database import migrate

        migrate()
    # With --json nothing else may reach standard output, whatever a library prints.
    with redirect_stdout(sys.stderr if options.json else sys.stdout):
        result = module.run(options)
    if options.json:
        print(orjson.dumps(result, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode())
    elif text := getattr(module, "describe", describe)(result):
        print(text)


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
    if isinstance(value, dict):
        return ", ".join(f"{name} {inline(entry)}" for name, entry in value.items())
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def execute_django(words: list[str]) -> None:
    import django
    from django.core.management import execute_from_command_line, get_commands

    django.setup()
    if words[0] not in get_commands():
        raise InputError(f"There is no command `{words[0]}`; `phraselab --help` lists them.")
    execute_from_command_line(["phraselab", *words])
