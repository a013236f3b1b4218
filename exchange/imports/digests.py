"""Knowing a file again, or a correction of it, without keeping the file."""

import hashlib
from collections.abc import Iterable, Mapping

from orjson import dumps

from exchange.imports.options import Options
from exchange.task_interface import task_files
from experiments.models import Study
from phraselab.tables import Table

WHOLE = "file"
# Imports that were made before they had records have only this digest, of file and mapping.
UNRECORDED = "file and columns"


def digests_of(
    study: Study, file: Table, table: Table, mapping: Mapping[str, str], options: Options
) -> dict[str, str]:
    """A digest of the whole `file`, and one of each part of its answers as `table` has them."""
    task, salt = task_files(study.task), dumps(study.created_at)
    known: dict[int, bytes] = {}  # most of the table's columns are the file's own

    def digest(columns: Iterable[list[str]], reading: str = "") -> str:
        whole = hashlib.sha256(salt + reading.encode())
        for cells in columns:
            if id(cells) not in known:
                known[id(cells)] = hashlib.sha256(dumps(cells)).digest()
            whole.update(known[id(cells)])
        return whole.hexdigest()[:32]

    parts: dict[str, list[list[str]]] = {}
    for name in mapping:
        asked = name != task.ANSWER_FIELD and any(name == field.name for field in task.FIELDS)
        parts.setdefault("questions" if asked else name, []).append(table.text(name))
    read_as = {
        task.ANSWER_FIELD: options.codes.replace(" ", ""),
        "answered_at": options.dates,
        "response_ms": options.time_unit,
    }
    digests = {name: digest(columns, read_as.get(name, "")) for name, columns in parts.items()}
    if study.imports.filter(digests__has_key=UNRECORDED).exists():
        content = dumps([study.created_at, mapping, file.cells])
        digests[UNRECORDED] = hashlib.sha256(content).hexdigest()[:32]
    return digests | {WHOLE: digest(file.cells)}


def differences(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    """The parts of their answers in which two files differ."""
    parts = {*one, *other} - {WHOLE, UNRECORDED}
    return {part for part in parts if one.get(part) != other.get(part)}
