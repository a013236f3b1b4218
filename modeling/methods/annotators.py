"""Who the annotators were, and on what terms they worked."""

from collections import Counter
from decimal import Decimal
from typing import Any

from django.db.models import Max, Min
from django.utils.dateformat import format as date_format

from common.phrasing import counted, listed
from experiments.languages import LANGUAGES, translation_for
from experiments.models import Study
from experiments.protocol import SCREENING, Platform, Protocol
from experiments.texts import wording
from judgments.imported import Import
from judgments.models import Answer
from judgments.pay.accounts import Statement, statement
from modeling.methods.census import Census, answering
from modeling.methods.periods import UNKNOWN, History

COMMONEST_LISTED = 6
_LANGUAGE = ("language", "translate")  # the settings that choose the built-in texts


def describe_annotators(study: Study, census: Census, history: History) -> list[str]:
    """Sentences on the people. Our terms are claimed only for those who answered here."""
    people, judgments = (
        counted(census.annotators, "annotator"),
        counted(census.judgments, "judgment"),
    )
    sentences = [f"In all, {people} gave {judgments}.", _imports(study, census)]
    if study.simulated:
        return sentences
    money = statement(study)
    return [
        *sentences,
        *_recruitment(study),
        history.sentence(
            "The screening criteria were",
            _screening,
            "native_languages",
            "countries",
            per="annotator",
        ),
        *_backgrounds(study, history),
        *_procedure(study, history),
        _losses(census, money.erased),
        *_pay(history, money, study.currency, census),
    ]


def describe_wording(study: Study, history: History, subject: str, pattern: str) -> str:
    """A sentence on texts that annotators read, which `pattern` names in braces."""

    def words(texts: dict[str, str], tag: str, translate: bool) -> str:
        language = translation_for(tag) if translate else ""
        read = wording(task=study.task, title=study.title, changed=texts, language=language)
        return pattern.format_map(read)

    return history.sentence(subject, words, "texts", *_LANGUAGE).replace("?”.", "?”")


def _imports(study: Study, census: Census) -> str:
    if not census.imported_judgments:
        return ""
    files = study.imports.filter(state=Import.State.IMPORTED, answers__gt=0, model="").order_by(
        "number"
    )
    names = listed(list(dict.fromkeys(files.values_list("file", flat=True))))
    one = census.imported_judgments == 1
    which, verb = ("It", "was") if one else ("All of them", "were")
    if census.imported_judgments < census.judgments:
        people = counted(census.imported_annotators, "annotator")
        which = f"Of these, {counted(census.imported_judgments, 'judgment')} by {people}"
    nameless = files.exclude(columns={}).exclude(columns__has_key="annotator").exists()
    bound = " Not all answers name their annotator, so the number of annotators is a lower bound."
    return (
        f"{which} {verb} collected elsewhere and imported from {names}, so Phraselab has no "
        f"record of the recruitment, instructions or pay.{bound * nameless}"
    )


def _recruitment(study: Study) -> list[str]:
    joined = answering(study).filter(imported=None, consent__isnull=False)
    if not (rows := list(joined.values_list("platform", "consent"))):
        return []
    routes = Counter(
        "an open link" if platform == Platform.OPEN else Platform(platform).label
        for platform, _ in rows
    )
    through = [f"{route} ({count:,})" for route, count in routes.most_common()]
    texts = len({consent for _, consent in rows})
    span = Answer.objects.filter(study=study, imported=None).aggregate(
        Min("answered_at"), Max("answered_at")
    )
    first, last = (date_format(moment, "j F Y") for moment in span.values())
    return [
        f"We recruited {counted(len(rows), 'annotator')} through "
        f"{listed(through if len(routes) > 1 else list(routes))}.",
        "They gave consent online"
        + (f", to one of {texts} versions of the text," if texts > 1 else "")
        + f" and answered {f'on {first}' if first == last else f'between {first} and {last}'}.",
    ]


def _screening(native_languages: str, countries: str) -> str:
    accepted = Protocol(native_languages=native_languages, countries=countries).screening()
    return listed([f"{SCREENING[name]} ({', '.join(codes)})" for name, codes in accepted.items()])


def _backgrounds(study: Study, history: History) -> list[str]:
    """What people said of themselves. Typed answers are never quoted: they could name someone."""
    choices: dict[str, set[str]] = {}
    for period in history.periods:
        asked = Protocol(demographics=period.settings.get("demographics", ""))
        for question, options in asked.optional_questions().items():
            choices.setdefault(question, set()).update(options)
    said: dict[str, Counter[str]] = {name: Counter() for name in (*SCREENING, *choices)}
    for details in answering(study).values_list("details", flat=True):
        for question, answer in details.items():
            if question in SCREENING:
                said[question][answer.upper() if question == "country" else answer.lower()] += 1
            elif answer in choices.get(question, ()):
                said[question][answer] += 1
    sentences = []
    for question, answers in said.items():
        commonest = answers.most_common(COMMONEST_LISTED)
        parts = [f"{answer} ({count:,})" for answer, count in commonest]
        if rest := answers.total() - sum(count for _, count in commonest):
            parts.append(f"others ({rest:,})")
        if parts:
            subject = SCREENING.get(question, f"“{question}”")
            sentences.append(f"For {subject} they reported {listed(parts)}.")
    return sentences


def _procedure(study: Study, history: History) -> list[str]:
    def interface(tag: str, translate: bool) -> str:
        language = translate and translation_for(tag)
        return f"model-translated into {LANGUAGES[language]}" if language else ""

    def quiz(trials: int, min_accuracy: float) -> str:
        return f"{counted(trials, 'question')} with a pass mark of {100 * min_accuracy:g}%" * (
            trials > 0
        )

    def amount(noun: str) -> Any:
        return lambda number: counted(number, noun) if number else ""

    return [
        describe_wording(study, history, "The question was", "“{question}”"),
        history.sentence("The built-in texts of the page were", interface, *_LANGUAGE),
        history.sentence("Practice was", amount("trial"), "practice_trials", per="annotator"),
        history.sentence(
            "The entry quiz had", quiz, "quiz_trials", "min_accuracy", per="annotator"
        ),
        history.sentence("A batch was", amount("answer"), "session_length", per="annotator"),
    ]


def _pay(history: History, money: Statement, currency: str, census: Census) -> list[str]:
    def rate(amount: str, unit: str) -> str:
        return f"{Decimal(amount).normalize():f} {unit}" if Decimal(amount) else ""

    sentences = [history.sentence("Pay per answer was", rate, "pay_per_answer", "currency")]
    # The ledger had to price answers at an unrecorded rate by the present one, so that is no fact.
    units = history.tally(lambda _, unit: unit, "pay_per_answer", "currency")
    if money.cost and UNKNOWN not in units and len(units) == 1:
        people = counted(money.earners, "annotator")
        gone = ", including for answers since deleted" * bool(census.withdrew or money.erased)
        sentences.append(f"In total, {people} earned {money.cost:,.2f} {currency}{gone}.")
    return sentences


def _losses(census: Census, erased: int) -> str:
    ways = {
        "did not pass screening": census.screened_out,
        "failed the entry quiz": census.failed_quiz,
        "withdrew their answers": census.withdrew,
        "had their data erased": erased,
    }
    parts = [f"{count:,} who {way}" for way, count in ways.items() if count]
    return f"Our counts leave out {listed(parts)}." if parts else ""
