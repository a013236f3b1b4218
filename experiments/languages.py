"""The languages in which the annotators' texts come. The catalogues are in locale/."""

from django.utils import translation

LANGUAGES = {
    **{"ar": "Arabic", "zh-Hans": "Chinese, simplified", "nl": "Dutch", "fr": "French"},
    **{"de": "German", "he": "Hebrew", "it": "Italian", "ja": "Japanese", "pl": "Polish"},
    **{"pt": "Portuguese", "ru": "Russian", "es": "Spanish"},
}
MODEL_TRANSLATED = (
    "The texts other than English are model-translated. Have a native speaker read them, above "
    "all the consent text, before you launch."
)
_OTHER_TAGS = dict.fromkeys(("zh", "zh-CN", "zh-SG"), "zh-Hans")


def translation_for(tag: str) -> str:
    """Which of LANGUAGES serves a language tag such as pt-BR; empty if none does."""
    candidates = (_OTHER_TAGS.get(tag), tag, tag.rpartition("-")[0])
    return next((each for each in candidates if each in LANGUAGES), "")


def translated(text: str, language: str) -> str:
    """One of our English texts in one of LANGUAGES, or as it is for an empty `language`."""
    if not (text and language):
        return text
    with translation.override(language):
        return translation.gettext(text)


def is_right_to_left(language: str) -> bool:
    """Whether one of LANGUAGES is written from right to left."""
    return bool(language) and translation.get_language_info(language.lower())["bidi"]
