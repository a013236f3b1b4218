"""Paragraphs of the methods text that are written as plain-text templates, in a task's folder."""

import re
from functools import cache
from typing import Any

from django.template import Context, Engine, Library

from common.phrasing import counted, listed
from modeling.presentation import with_interval

register = Library()
register.filter("counted", counted)
register.filter("listed", listed)
register.filter("with_interval", with_interval)
_UNKNOWN = "\0"  # marks a variable that the template was not given; no stored text holds it


@cache
def _engine() -> Engine:
    builtins = ["common.templatetags.workbench", __name__]
    return Engine(app_dirs=True, builtins=builtins, string_if_invalid=f"{_UNKNOWN}%s ")


def paragraph(template: str, **facts: Any) -> str:
    """The template's text on one line. A line that begins with punctuation joins the one before."""
    context = Context(facts, autoescape=False, use_l10n=False)
    text = _engine().get_template(template).render(context)
    if unknown := re.search(f"{_UNKNOWN}(\\S*)", text):  # a gap would be published unnoticed
        raise KeyError(f"{template} needs {unknown[1]}.")
    return re.sub(r"\s*\n\s*([.,;]?)", lambda joint: joint[1] or " ", text).strip()
