"""The annotators' texts in other languages."""

import gettext
import io
import re
import shutil
import subprocess

import pytest
from django.conf import settings

from common.markdown import prose_html
from experiments.languages import LANGUAGES, translation_for
from experiments.lifecycle.states import checklist
from experiments.lifecycle.studies import update_settings
from experiments.models import Study
from experiments.registry import all_tasks
from experiments.texts import texts_for
from jobs.run import Run
from modeling.methods.text import methods_text
from modeling.refitting import current_result
from tests.support.crowd import Person, open_study


def catalogue(language):
    return settings.LOCALE_PATHS[0] / language.replace("-", "_") / "LC_MESSAGES" / "django.mo"


def marks(text):
    return sorted(re.findall(r"\{\w+\}|\*\*|\n- |\n\n", text))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_text_is_translated_with_its_blanks_and_markup(language):
    with catalogue(language).open("rb") as file:
        known = gettext.GNUTranslations(file)._catalog
    for task in set(all_tasks()) - {"toy"}:
        for key, text in texts_for(task, language).items():
            if english := texts_for(task)[key].default:
                assert text.default == known.get(english), (task, key)
                assert marks(text.default) == marks(english), (task, key)
                assert not (text.markdown and "*" in prose_html(text.default)), (task, key)


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="Needs gettext's msgfmt.")
@pytest.mark.parametrize("language", LANGUAGES)
def test_the_compiled_catalogue_is_up_to_date(language):
    compiled = catalogue(language)
    fresh = subprocess.check_output(["msgfmt", "-o", "-", compiled.with_suffix(".po")])
    old, new = (gettext.GNUTranslations(io.BytesIO(mo)) for mo in (compiled.read_bytes(), fresh))
    assert old._catalog == new._catalog, "Run msgfmt -o django.mo django.po"


def test_a_tag_finds_its_translation():
    tags = ["pt-BR", "zh-CN", "zh-Hans-CN", "zh-TW", "zh-Hant", "en", "fi", "sr-Latn"]
    assert list(map(translation_for, tags)) == ["pt", "zh-Hans", "zh-Hans", "", "", "", "", ""]


def test_the_language_is_picked_once(signed_in):
    signed_in.post("/new-study/", {"title": "New", "preset": "vecchi", "language": "he"})
    study = Study.objects.get()
    page = signed_in.get("/s/new/", {"preview": study.preview_key}).text
    assert '<html lang="he" dir="rtl">' in page and "הוראות" in page and "I agree" not in page
    assert any("Hebrew are model-translated" in check.text for check in checklist(study))
    assert "Language of the page" in signed_in.get("/studies/new/settings/wording/").text


def test_changing_the_language_on_the_page_keeps_only_the_researchers_own_texts(
    signed_in, researcher
):
    study = open_study(language="de", texts={"question": "Meine Frage?"})
    study.team.memberships.create(user=researcher, role=3)
    url = "/studies/crowd/settings/wording/"
    sent = {field.name: field.value() for field in signed_in.get(url).context["form"]}
    assert sent["text_start"] == "Beginnen"
    signed_in.post(url, sent | {"language": "fr"})
    study.protocol.refresh_from_db()
    assert study.protocol.texts == {"question": "Meine Frage?"}
    assert study.protocol.wording()["start"] == "Commencer"


def test_the_methods_quote_the_question_that_was_asked(db):
    study = open_study(language="de")
    Person(study).work(limit=2)
    update_settings(study=study, values={}, protocol={"translate": False})
    Person(study).work(limit=3)
    text = methods_text(study, current_result(Run(), study))["Annotators and procedure"]
    assert "mehr Sinn?” for 2 answers" in text and "more sense?” for 3 answers" in text
    assert "model-translated into German for 2 answers" in text
