"""Copying rows from one study to another, in short transactions."""

from collections.abc import Iterator, Mapping

from django.db import models

from experiments.models import Study
from experiments.storage.bulk import batches, ids_of, insert_in_pieces, json_or_null, with_ids
from jobs.run import Run

_PAGE = 20_000

Ids = dict[int, int]  # an original's id -> its copy's


def copy_rows(
    originals: models.QuerySet, study: Study, columns: str, links: Mapping[str, Ids] | None = None
) -> Ids:
    """Copy these columns of the rows into `study`, with `links` pointing at earlier copies."""
    model, names = originals.model, columns.split()
    insert_in_pieces(
        model, names, rows_to_copy(originals, names, links or {}, Run()), study_id=study.pk
    )
    copies = model._base_manager.filter(study=study)
    return dict(zip(ids_of(originals), ids_of(copies), strict=True))


def rows_to_copy(
    originals: models.QuerySet, names: list[str], links: Mapping[str, Ids], run: Run
) -> Iterator[tuple]:
    """The rows in order, ready to insert, with their links pointing at the copies."""
    fields = {field.attname: field for field in originals.model._meta.fields}
    convert = [
        json_or_null
        if isinstance(fields[name], models.JSONField)
        else links[name].get
        if name in links
        else None
        for name in names
    ]
    ids = ids_of(originals)
    for number, page in enumerate(batches(ids, _PAGE)):
        run.progress(0.1 + 0.9 * number * _PAGE / len(ids), "Copying the items")
        for row in with_ids(originals.model, page).order_by("pk").values_list(*names):
            yield tuple(
                change(value) if change else value
                for change, value in zip(convert, row, strict=True)
            )
