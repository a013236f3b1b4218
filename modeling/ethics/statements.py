"""What the document says of a study's data, pay, size and exclusions, from its settings."""

from decimal import Decimal

from common.phrasing import counted, listed
from common.templatetags.workbench import fixed, percent
from experiments.changes import real_items
from experiments.design.interface import design_of
from experiments.design.recall import design_size
from experiments.lifecycle.states import known_counts
from experiments.models import Kind, Study
from experiments.platforms import in_cents
from experiments.protocol import Platform
from judgments.prolific.models import listing_of
from judgments.quality.rules import BAD_LUCK
from judgments.retention.models import NOTICE_DAYS, retention_of
from judgments.task_interface import answering, further_answers
from modeling.planning.plans import latest_plan, plan_basis, why_outdated
from modeling.planning.task_interface import planner

_SCREENING = {"native_language": "native language", "country": "country of residence"}


def data_stored(study: Study) -> list[tuple[str, str]]:
    """Each kind of data about a participant, and for how long it is kept."""
    protocol, days = study.protocol, retention_of(study).days
    lasting = "Until the study is deleted"
    limited = "Until the researchers remove it: no period is set"
    if days:
        limited = f"{counted(days, 'day')} after the study closes"
    questions = protocol.optional_questions()
    chosen = [_SCREENING[name] for name in protocol.screening()]
    chosen += [f"“{question}”" for question, choices in questions.items() if choices]
    typed = [f"“{question}”" for question, choices in questions.items() if not choices]
    item = real_items(study).first()
    further = further_answers(answering(study.task), item.options, item.details) if item else {}
    typed += [f"a {name}, if the settings allow one" for name in further if not further[name]]
    service = protocol.get_platform_display()
    if protocol.platform == Platform.OPEN:
        service = "a recruitment service, only if one adds them to the link"
    rows = [
        ("Answers under a random code, with their times and how often the page was left", lasting),
        ("When the person took part, and the consent text that they agreed to", lasting),
        ("Accuracy on check questions, any exclusion, and what was earned and paid", lasting),
        (f"Participant and session ids from {service}", limited),
        (
            "A keyed hash of that id, so that nobody takes part twice",
            f"{lasting}, but no longer linked to the answers once the id is removed",
        ),
    ]
    if chosen:
        rows.append((f"Choices from a list: {listed(chosen)}", lasting))
    if typed:
        rows.append((f"Optional typed text: {listed(typed)}", limited))
    if protocol.platform == Platform.PROLIFIC:
        rows.append(("Demographics from Prolific, only if the researchers import them", lasting))
    return rows


def data_handling(study: Study) -> list[str]:
    """Paragraphs on what is not stored, who sees what, and the participants' rights."""
    paragraphs = [
        "Phraselab asks for no name or e-mail address, stores no IP address, and loads nothing "
        "from third parties. The participant's browser keeps a random token and any unsent "
        "answers. Platform ids are shown only to the study's editors and the server's "
        "administrators, and are left out of exported data.",
        "At any time a participant can withdraw their answers, or erase them along with their id.",
    ]
    if retention_of(study).days:
        paragraphs.append(
            f"Removal is automatic. It follows {NOTICE_DAYS} days of warning to the researchers, "
            "and waits until everyone has been paid, so it can come later than the period's end."
        )
    return [*paragraphs, "No removal reaches backups, or files that were downloaded before it."]


def pay(study: Study) -> list[str]:
    """Sentences on recruitment and pay."""
    protocol, rate, currency = study.protocol, study.pay_per_answer, study.currency
    way = protocol.get_platform_display() if protocol.platform != Platform.OPEN else "an open link"
    sentences = [f"Participants are recruited through {way}."]
    sentences += [
        f"Their {_SCREENING[name]} must be one of: {', '.join(codes)}."
        for name, codes in protocol.screening().items()
    ]
    if (listing := listing_of(study)) and listing.audience:
        sentences.append(f"The filters on Prolific are: {'; '.join(listing.audience)}.")
    if length := protocol.session_length:
        sentences.append(f"A session has {counted(length, 'answer')}.")
    else:
        sentences.append(f"Each stops when they like, after at most {protocol.cap:,} answers.")
    if not rate:
        return [*sentences, "No pay is set."]
    session = f", which is {in_cents(rate * length)} {currency} for a session" if length else ""
    sentences.append(f"Pay is {rate.normalize():f} {currency} an answer{session}.")
    plan = latest_plan(study)
    if plan and (seconds := plan.assumptions.get("seconds_per_answer")):
        hourly = in_cents(rate * 3600 / Decimal(str(seconds)))
        sentences.append(
            f"At an assumed {seconds:g} s an answer, that is {hourly} {currency} an hour."
        )
    return [
        *sentences,
        "Answers in an unfinished session are paid too, and so are those that are withdrawn.",
        f"People who are excluded are {'' if protocol.pay_excluded else 'not '}paid.",
    ]


def size(study: Study, judgments: int) -> list[str]:
    """Sentences on the design's size."""
    items = counted(design_size(study).items, design_of(study.task).item_name)
    each = f"The study has {items}, with {counted(study.overlap, 'answer')} wanted for each."
    if study.lists:
        people = counted(study.lists * study.overlap, "participant")
        each = f"The study has {items} in {counted(study.lists, 'list')}, to be done by {people}."
    return [
        each,
        f"Collection is to end at {counted(judgments, 'judgment')}, not counting check questions "
        "or excluded people.",
    ]


def power(study: Study, judgments: int) -> tuple[str, list[str]]:
    """Why the power is not known to hold, if it is not; and sentences on the stored plan."""
    if "planning" not in study.task_app:
        return "No power analysis was made: Phraselab has none for this task.", []
    if not (plan := latest_plan(study)):
        return "No power analysis was made.", []
    task, planned = planner(study), next(size for size in plan.sizes if size["planned"])
    alpha = plan.assumptions["alpha"]
    assumed = [
        f"{label.lower()} {plan.assumptions[name]:g}"
        for name, (label, _) in task.WORDING.items()
        if name != "effect" and plan.assumptions.get(name) is not None
    ]
    sentences = [
        f"For {counted(planned['judgments'], 'judgment')} on {plan.items:,} {task.UNITS}, the plan "
        f"gives a power of {percent(planned['power'])} for an effect of "
        f"{plan.assumptions['effect']:g}, and a reliability of {fixed(planned['reliability'])}.",
        task.NOTE,
        f"It assumes: {'; '.join([*assumed, f'significance level {alpha:g}'])}.",
    ]
    if outdated := why_outdated(plan, plan_basis(study)):
        return f"The power analysis is out of date. {outdated}", sentences
    if planned["judgments"] != judgments:
        sizes = f"{planned['judgments']:,} judgments, and the study plans {judgments:,}"
        return f"The power analysis is for another size: {sizes}.", sentences
    return "", sentences


def exclusions(study: Study) -> list[str]:
    """The rules by which people and answers are left out."""
    protocol, known, rules = study.protocol, known_counts(study), []
    threshold = f"{100 * protocol.min_accuracy:g}%"
    if protocol.screening():
        rules.append("People who do not meet the screening criteria are not admitted.")
    if protocol.quiz_trials:
        quiz = counted(protocol.quiz_trials, "question")
        rules.append(f"An entry quiz of {quiz} must be passed at {threshold}, in two tries.")
    if known[Kind.GOLD] and (protocol.gold_rate or study.lists) and protocol.min_accuracy:
        rules.append(
            f"The study has {counted(known[Kind.GOLD], 'hidden check question')} (gold). After at "
            f"least {protocol.min_gold:,} of them, a person is stopped and all their answers are "
            f"excluded if their accuracy is under {threshold}, and someone who makes a third of "
            f"the errors allowed would do as badly with a probability under {BAD_LUCK:g}."
        )
    else:
        rules.append("Nobody is excluded for their answers to check questions.")
    return [
        *rules,
        f"People who often answer in under {protocol.fast_ms:,} ms, or who show other habits such "
        "as always choosing one side, are flagged and not excluded.",
        "Answers from unfinished sessions are analysed. Withdrawn answers are deleted.",
        "Any exclusion or reinstatement by hand is reported as a departure from this document.",
    ]
