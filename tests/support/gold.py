"""Uploading gold, and reading back the items that it made."""

from experiments.design.uploads import uploads_for
from phraselab.tables import read_table


def upload(study, text):
    return uploads_for(study.task)["gold"].store(study, read_table(text.encode()), "")


def texts(study, kind):
    return {text for item in study.items.filter(kind=kind) for text in item.options}
