"""Reading JSON that somebody else wrote."""

from typing import Any

import orjson

from phraselab.errors import InputError
from phraselab.nesting import check_nesting


def parse_json(text: str | bytes, name: str, *, line: int = 1) -> Any:
    """The value in `text`, which starts at `line` of the file that messages call `name`."""
    try:
        return orjson.loads(check_nesting(text.encode() if isinstance(text, str) else text))
    except orjson.JSONDecodeError as error:
        place = f"{name}, line {line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON ({error.msg}).") from None
    except InputError as error:
        raise InputError(f"{name}, line {line}: {error}") from None
