"""Deeply nested JSON, in every field of every API call."""

import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from hypothesis import given
from hypothesis import strategies as st

from phraselab.errors import InputError
from phraselab.nesting import DEEPEST, check_nesting
from tests.support.simulated import designed_study


def nested(depth):
    return "[" * depth + "]" * depth


@given(st.integers(1, 2 * DEEPEST), st.text('[]{}"\\a\n', max_size=200), st.booleans())
def test_only_brackets_outside_strings_count(depth, text, keyed):
    value = text
    for _ in range(depth):
        value = {text: value} if keyed else [text, value]
    encoded = json.dumps(value).encode()
    if depth <= DEEPEST:
        assert check_nesting(encoded) == encoded
    else:
        with pytest.raises(InputError, match="nested more than"):
            check_nesting(encoded)


def calls_with_a_body(client, values):
    schema = client.get("/api/v1/schema/?format=json").json()
    for path, operations in schema["paths"].items():
        url = re.sub(r"\{(\w+)\}", lambda name: str(values.get(name[1], 1)), path)
        for method, operation in operations.items():
            for kind, body in operation.get("requestBody", {}).get("content", {}).items():
                name = body["schema"].get("$ref", "").rpartition("/")[2]
                fields = schema["components"]["schemas"].get(name, {}).get("properties", {})
                yield method, url, kind, list(fields)


@pytest.mark.django_db
def test_no_call_fails_on_deep_json(signed_in, researcher):
    study = designed_study(owner=researcher)
    values = {"slug": study.slug, "team_id": study.team_id, "item_id": study.items.first().pk}
    told, token = 0, {"Authorization": "Bearer " + "0" * 48}
    for method, url, kind, fields in list(calls_with_a_body(signed_in, values)):
        for depth in 300, 5000:
            if kind == "application/json":
                body = f'{{"{fields[0] if fields else "any"}": {nested(depth)}}}'
                reply = signed_in.generic(method, url, body, kind)
                if reply.status_code == 401:
                    reply = signed_in.generic(method, url, body, kind, headers=token)
                assert 400 <= reply.status_code < 500, url
                if reply.status_code == 400:
                    assert "nested more than" in reply.json()["detail"], url
                    told += 1
                continue
            for field in fields:
                form = {"file": SimpleUploadedFile("a.csv", b"a\n1\n"), field: nested(depth)}
                body = encode_multipart(BOUNDARY, form)
                reply = signed_in.generic(method, url, body, MULTIPART_CONTENT)
                assert reply.status_code < 500, (url, field)
    assert told >= 20
