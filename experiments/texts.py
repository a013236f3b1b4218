"""Every word that annotators see, with the wording a study starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from django.core.exceptions import ValidationError

from experiments.languages import translated
from experiments.registry import all_tasks, task_named

LONGEST_TEXT = 20_000
MAIN, DURING = "Main texts", "During the task"


@dataclass(frozen=True)
class PageText:
    """One text, with the group that it is shown in among the settings."""

    group: str
    default: str
    markdown: bool = False


CONSENT = """\
You are invited to take part in a study of how people understand language. You will read short \
texts and say what you think of them.

- Taking part is voluntary, and you can stop at any time.
- We store your answers, how long each took, and how often you left this page.
- We do not store your name or your IP address. If a recruitment service sent you, we keep its id \
for you so that you can be paid.
- Your answers may be published under a random code.
- You can withdraw your answers at any time, from the bottom of this page."""


DEBRIEF = """\
Your answers help us to test how well computer models capture what words mean when they are put \
together. A few questions may have had an expected answer, to check the quality of the data."""


def _group(group: str, **defaults: str) -> dict[str, PageText]:
    return {key: PageText(group, default) for key, default in defaults.items()}


_SHARED: dict[str, PageText] = {
    "title": PageText(MAIN, ""),  # empty: the study's own title
    "consent": PageText(MAIN, CONSENT, markdown=True),
    "instructions": PageText(MAIN, "", markdown=True),
    "question": PageText(MAIN, ""),
    "debrief": PageText(MAIN, DEBRIEF, markdown=True),
    **_group(
        "Before the task",
        agree="I agree to take part",
        decline="I do not agree",
        about_you="About you",
        native_language="What is your native language?",
        country="Which country do you live in?",
        choose="Choose…",
        optional="optional",
        next="Continue",
        instructions_heading="Instructions",
        start="Start",
    ),
    "keys": PageText(DURING, ""),
    **_group(
        DURING,
        progress="{count} answered",
        progress_of="{count} of {total}",
        send="Send",
        practice="Practice",
        quiz="Entry quiz",
        quiz_again="Entry quiz, second try. Please read the instructions again.",
        feedback_right="Yes, that is the answer we expected.",
        feedback_wrong="Not quite. We expected: {answer}",
        close="Close",
        cancel="Cancel",
        finish="Stop here",
        finish_confirm="Stop now? Your answers are kept, and you cannot continue later.",
        finish_early="You have not reached the end, so you will not get a completion code.",
        your_data="Your data",
        participant="Your participant code",
        resume_link="To continue in another browser, use this private link:",
        withdraw="Withdraw my answers",
        withdraw_confirm="Delete all your answers for good? We keep only what we need to pay you.",
        erase="Erase all my data",
        erase_confirm="Delete your answers and your id for good? We then cannot pay you for them, "
        "and you cannot take part again.",
        preview="Preview: answers are not stored.",
    ),
    **_group(
        "Waiting and errors",
        loading="One moment…",
        connecting="Contacting the study.",
        saving="Saving your answers. Please keep this page open.",
        offline_leaving="No connection. We keep trying, and if you close this page, we try again "
        "when you next open it.",
        offline="No connection. Your answers are safe on this device, and we keep trying.",
        wait_heading="Please wait a moment",
        wait="Other people are working on the last questions. If one comes free, it appears here.",
        wait_paused="The study is paused. This page continues by itself when it reopens.",
        problem_heading="We cannot continue",
        problem="Something went wrong. Please reload this page.",
        bad_link="This link is incomplete. Please open the study from the site that invited you.",
        already_joined="You began this study in another browser. Please continue there, or use "
        "the private link shown there under “Your data”.",
        needs_script="This study needs JavaScript. Please switch it on and reload the page.",
    ),
    **_group(
        "Exits",
        completed_heading="Thank you",
        completed="You have finished, and all your answers are saved.",
        stopped_heading="Thank you",
        stopped="Your session has ended, and all your answers are saved.",
        left_heading="Thank you",
        left="You have left the study. Any answers you gave are saved.",
        no_consent_heading="Thank you for considering it",
        no_consent="You have chosen not to take part. Nothing about you was stored.",
        screened_out_heading="Thank you for your interest",
        screened_out="This study is looking for a different group of people.",
        failed_quiz_heading="Thank you for trying",
        failed_quiz="Your quiz answers differed from those we expected, so the study ends here.",
        full_heading="No questions are left",
        full="The study is full, or you have done your part. Thank you for your interest.",
        paused_heading="This study is paused",
        paused="It is not taking new participants just now, but may again later.",
        closed_heading="This study is closed",
        closed="It is not taking participants. Thank you for your interest.",
        withdrawn_heading="You have withdrawn",
        withdrawn="Your answers have been deleted.",
        erased_heading="Your data is erased",
        erased="Your answers and your id are deleted. We keep only a scrambled form of the id, "
        "so that nobody takes part twice.",
        pay_complete="You will get the full pay or credit for this session.",
        pay_bonus="You will be paid for the answers that you gave, as a bonus.",
        pay_screen_out="You will get a small payment for your time.",
        pay_by_researcher="The researcher will pay you for your answers. Keep your participant "
        "code, which is under “Your data”.",
        pay_unknown="Any pay or credit is as the researcher agreed with you.",
        pay_none="There is no pay for this visit.",
        next_submit="Go back to {platform} with the button below, so that it records this.",
        next_give_back="If this study is still open for you on {platform}, please return it there "
        "without a code.",
        next_pass_on="If you were asked for a code, give this one.",
        next_close="You can close this page.",
        code="Your code",
        copy="Copy",
        copied="Copied",
        return_to="Return to {platform}",
        debrief_heading="About this study",
    ),
}


@cache
def texts_for(task: str, language: str = "") -> dict[str, PageText]:
    """A task's texts, group by group: the shared ones, and the `TEXTS` of its `wording` module."""
    texts = dict(_SHARED)
    for key, default in task_named(task).part("wording").TEXTS.items():
        texts[key] = replace(texts.get(key, PageText(DURING, "")), default=default)
    texts = {k: replace(t, default=translated(t.default, language)) for k, t in texts.items()}
    groups = [text.group for text in _SHARED.values()]
    return dict(sorted(texts.items(), key=lambda entry: groups.index(entry[1].group)))


def wording(*, task: str, title: str, changed: Mapping[str, str], language: str) -> dict[str, str]:
    """All of a study's texts: the researcher's own where given, else the defaults."""
    usual = texts_for(task, language)
    texts = {key: changed.get(key) or text.default for key, text in usual.items()}
    return texts | {"title": texts["title"] or title}


def validate_texts(changed: object) -> None:
    """Refuse a researcher's own wording if it names an unknown text or is unfit to show."""
    if not isinstance(changed, dict):
        raise ValidationError("Texts are given as an object of names and their wording.")
    for key, text in changed.items():
        if not any(key in texts_for(task) for task in all_tasks()):
            raise ValidationError(f"There is no text named “{key}”.")
        if not isinstance(text, str) or len(text) > LONGEST_TEXT or "\0" in text:
            raise ValidationError(f"“{key}” must be text of at most {LONGEST_TEXT:,} characters.")
