"""Asking a language model for its answers. They make an import, which a rerun resumes."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple

import orjson
from django.db.models import Case, F, When
from filelock import FileLock, Timeout

from accounts.teams import log_change
from common.phrasing import counted, quoted
from common.writers import short_transaction
from exchange.imports.items import Indexes
from exchange.imports.model_answers import answered_trials
from exchange.imports.records import next_number
from experiments.changes import real_items
from experiments.models import Item, Study
from experiments.storage.bulk import batches, with_ids
from experiments.storage.edits import settled
from experiments.storage.locks import FOR_EVER
from judgments.briefing import briefing_of
from judgments.imported import Import
from judgments.model_answers import ModelAnswer
from judgments.task_interface import answering
from phraselab.errors import InputError
from phraselab.judge.endpoint import Endpoint, NoAnswer
from phraselab.judge.prompt import Briefing, Prompt
from phraselab.progress import Progress, silent

FAILURES_IN_A_ROW = 8


class ModelTrial(NamedTuple):
    """An item in one order, as it is put to a model."""

    item: int
    order: Indexes
    prompt: Prompt


class Questioning:
    """The trials that the model called `name` has not answered. `items` limits them."""

    def __init__(
        self, study: Study, name: str, instructions: str = "", items: int | None = None
    ) -> None:
        self.study, self.name, self.own_instructions = study, name, bool(instructions)
        self.briefing = briefing_of(study)
        if instructions:
            self.briefing = replace(self.briefing, instructions=instructions)
        ranked = real_items(study).order_by(
            Case(When(answered=0, then=1), default=0), "shuffle", "pk"
        )
        self.ids = list(ranked.values_list("pk", flat=True)[:items])
        random.shuffle(self.ids)  # or trials that always fail would head every rerun, and end it
        if not self.ids:
            raise InputError(f"“{study.slug}” has no items to ask about.")

    def trials(self) -> Iterator[ModelTrial]:
        """Each in both orders, except on a scale."""
        done, may_tie = (
            answered_trials(self.study, self.name),
            0 in answering(self.study.task).PICKS,
        )
        for batch in batches(self.ids):
            items = with_ids(Item, batch).only("source", "options", "details")
            found = {item.pk: item for item in items}
            for item in filter(None, map(found.get, batch)):
                if not (item.source if self.briefing.on_a_scale else any(item.options)):
                    continue  # imported without its texts
                shown = (item.details or {}).get("shown", {})
                context, ties = shown.get("context", ""), may_tie and shown.get("ties", True)
                for order in _orders(item, self.briefing):
                    if (item.pk, order) not in done:
                        options = [item.options[option] for option in order]
                        prompt = Prompt(self.briefing, item.source, options, context, ties)
                        yield ModelTrial(item.pk, order, prompt)


def _orders(item: Item, briefing: Briefing) -> Sequence[Indexes]:
    order = list(range(len(item.options)))
    if briefing.on_a_scale:
        return [tuple(order)]
    # The stored order may give a method away. The texts are the seed, so a rerun finds the same.
    random.Random(orjson.dumps([item.source, item.options])).shuffle(order)
    return [tuple(order), tuple(reversed(order))]


def ask_model(
    questioning: Questioning, endpoint: Endpoint, at_once: int = 4, progress: Progress = silent
) -> dict[str, Any]:
    """Put every open trial to the endpoint, and store each answer as it arrives."""
    study, name = questioning.study, questioning.name
    study.folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(study.folder / f"asking-{sha256(name.encode()).hexdigest()[:16]}.lock", 0)
    try:
        with lock:
            log = _Log(questioning, endpoint)
            try:
                _ask_all(questioning, endpoint, at_once, log, progress)
            finally:
                log.close()
    except Timeout:
        raise InputError(f"Another command is asking {quoted(name)} about this study.") from None
    return {
        **{"model": name, "import": log.record and log.record.number, "added": log.added},
        "unanswered": log.failures.total(),
        "notes": [f"{counted(n, 'trial')}: {why}" for why, n in log.failures.most_common(3)],
    }


def _ask_all(
    questioning: Questioning, endpoint: Endpoint, at_once: int, log: "_Log", progress: Progress
) -> None:
    trials = questioning.trials()
    log.open = total = sum(1 for _ in questioning.trials())
    if not total and not log.standing.exists():
        raise InputError(
            "The study's items were imported without their texts: there is nothing to ask."
        )
    asked: dict[Future, ModelTrial] = {}
    with endpoint.connect() as client, ThreadPoolExecutor(at_once) as pool:
        try:
            while True:
                # One at a time until an answer shows that the address, key and name are right.
                for trial in islice(trials, (at_once if log.added else 1) - len(asked)):
                    asked[pool.submit(endpoint.answer, client, trial.prompt)] = trial
                if not asked:
                    return
                progress((log.added + log.failures.total()) / total, f"Asking {questioning.name}")
                for future in wait(asked, return_when=FIRST_COMPLETED).done:
                    log.take(asked.pop(future), future)
        finally:
            endpoint.stopping.set()
            for future, trial in asked.items():  # these have been paid for
                if future.exception() is None:
                    log.take(trial, future)


@dataclass
class _Log:
    """What has come of one run. The import's record is made with its first answer."""

    questioning: Questioning
    endpoint: Endpoint
    open: int = 0  # trials, as the run began
    added: int = 0
    failed_in_a_row: int = 0
    failures: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.study, name = self.questioning.study, self.questioning.name
        settings = {
            **{key: getattr(self.endpoint, key) for key in ("host", "model", "temperature")},
            "own_instructions": self.questioning.own_instructions,
            "briefing": asdict(self.questioning.briefing),
        }
        self.settings = orjson.loads(orjson.dumps(settings))
        self.standing = self.study.imports.filter(state=Import.State.IMPORTED, model=name)
        self.record = self.standing.filter(options__has_key="asked").first()
        if self.record and self.record.options["asked"] != self.settings:
            raise InputError(
                f"{quoted(name)} was asked with another host, model, temperature or wording. Give "
                f"this run another --name, or undo import {self.record.number}."
            )

    def take(self, trial: ModelTrial, future: Future) -> None:
        try:
            picks = future.result()
        except NoAnswer as failure:
            self.failures[str(failure)] += 1
            self.failed_in_a_row += 1
            if self.failed_in_a_row >= FAILURES_IN_A_ROW:
                raise InputError(
                    f"Stopped after {FAILURES_IN_A_ROW} trials in a row got no answer. {failure} "
                    f"The {counted(self.added, 'answer')} of this run are kept. "
                    "Run it again to go on."
                ) from None
            return
        self.record = self.record or self._new_record()
        with short_transaction():
            if not self.standing.filter(pk=self.record.pk).update(answers=F("answers") + 1):
                raise InputError(f"Stopped, since {self.record} has been undone.")
            ModelAnswer.objects.create(
                study=self.study,
                imported=self.record,
                item_id=trial.item,
                order=trial.order,
                choice=[trial.order[pick] for pick in picks],
            )
        self.added, self.failed_in_a_row = self.added + 1, 0

    def _new_record(self) -> Import:
        name, host = self.questioning.name, self.endpoint.host
        with settled(self.study, FOR_EVER), short_transaction():
            log_change(self.study.team, None, f"Began asking the model {name} at {host}")
            return self.study.imports.create(
                number=next_number(self.study),
                state=Import.State.IMPORTED,
                file=f"asked at {host}"[:255],
                model=name,
                options={"asked": self.settings},
            )

    def close(self) -> None:
        if self.record:
            options = {"asked": self.settings, "unanswered": self.open - self.added}
            self.standing.filter(pk=self.record.pk).update(options=options)
            self.study.touch()
