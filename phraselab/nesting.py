"""A limit on how deeply JSON may nest, since every layer that handles it recurses."""

import re
from itertools import accumulate

from phraselab.errors import InputError

DEEPEST = 64
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def check_nesting(text: bytes) -> bytes:
    """Return JSON text as it is, or refuse it for its depth. Call this before parsing."""
    if text.count(b"[") + text.count(b"{") > DEEPEST:
        brackets = _STRING.sub(b"", text).translate(None, _NOT_BRACKETS)
        depths = accumulate(1 if bracket in b"[{" else -1 for bracket in brackets)
        if any(depth > DEEPEST for depth in depths):
            raise InputError(f"The JSON is nested more than {DEEPEST} levels deep.")
    return text
