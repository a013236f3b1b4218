"""Reading JSON that somebody else wrote."""

from typing import Any

import orjson

from phraselab.errors import InputError

MAX_DEPTH = 100
_WRITABLE_DEPTH = 254  # orjson reads deeper values than it will write


def parse_json(text: str | bytes, name: str, *, line: int = 1) -> Any:
    """The value in `text`, which starts at `line` of the file that messages call `name`."""
    try:
        value = orjson.loads(text)
        if len(text) > 2 * MAX_DEPTH and _openings(text) > MAX_DEPTH:
            _check_depth(value)
    except (orjson.JSONDecodeError, orjson.JSONEncodeError) as error:
        problem = f"JSON is nested more than {MAX_DEPTH} deep"
        if isinstance(error, orjson.JSONDecodeError):
            line += error.lineno - 1
            problem = problem if "depth" in error.msg else f"not valid JSON ({error.msg})"
        raise InputError(f"{name}, line {line}: {problem}.") from None
    return value


def _openings(text: Any) -> int:
    return sum(map(text.count, "[{" if isinstance(text, str) else b"[{"))


def _check_depth(value: Any) -> None:
    """Let orjson count the levels, which is many times quicker than walking them here."""
    for _ in range(_WRITABLE_DEPTH - MAX_DEPTH):
        value = [value]
    orjson.dumps(value)
