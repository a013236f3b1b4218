"""Small open studies, and people who answer them through the annotator API."""

from collections import Counter
from itertools import combinations, islice

from django.test import Client

from experiments.design.gold import add_gold
from experiments.lifecycle.studies import create_study
from experiments.models import Gold, Kind, State, Study
from judgments.models import Annotator, Answer
from tasks.forced_choice.phrases.pairs import add_pairs


def pairs_of(count, prefix="phrase"):
    return list(islice(combinations([f"{prefix} {i}" for i in range(500)], 2), count))


def open_study(slug="crowd", *, pairs=10, overlap=1, gold=0, rate=0, fixed_sides=False, **protocol):
    """Gold phrases are "good N" and "bad N"."""
    fields = {"overlap": overlap, "pay_per_answer": rate, "fixed_sides": fixed_sides}
    study = create_study(slug=slug, task="forced-choice", protocol=protocol, **fields)
    add_pairs(study=study, pairs=pairs_of(pairs) if isinstance(pairs, int) else pairs)
    if gold:
        labels = {"good": "acceptable", "bad": "deviant"}
        phrases = [Gold(text=f"{w} {i}", label=labels[w]) for w in labels for i in range(gold)]
        add_gold(study=study, gold=phrases)
    return set_to(study, State.OPEN)


def set_to(study, state):
    Study.objects.filter(pk=study.pk).update(state=state)
    return Study.objects.get(pk=study.pk)


def careful(trial):
    return [int(trial["options"][1].startswith("good"))]


def always_wrong(trial):
    return [int(trial["options"][1].startswith("bad"))]


def is_gold(trial):
    return trial["options"][0].startswith(("good", "bad"))


class Person:
    def __init__(self, study, **fields):
        self.client, self.token = Client(), ""
        self.joining = self.post(f"studies/{study.slug}/join", {"consent": True, **fields})
        self.token = self.joining.json().get("token", "")

    def _note(self, response):
        if response.status_code == 200:
            self.reply = response.json()
            self.status, self.trial = self.reply["status"], self.reply["trial"]
        return response

    def post(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}"}
        url = f"/api/v1/{path}/"
        return self._note(self.client.post(url, body, "application/json", headers=headers))

    def refresh(self, **query):
        headers = {"Authorization": f"Bearer {self.token}"}
        self._note(self.client.get("/api/v1/trial/", query, headers=headers))
        return self

    def answer(self, choice=(0,), trial=None, **fields):
        return self.post(
            "answers", {"trial": (trial or self.trial)["id"], "choice": choice} | fields
        )

    def work(self, limit=10_000, choose=careful, **fields):
        """Answer until told to stop, and return the trials."""
        trials = []
        while self.trial and len(trials) < limit:
            trials.append(self.trial)
            response = self.answer(choose(self.trial), **fields)
            assert response.status_code == 200, response.content
        return trials

    def time_out(self):
        Annotator.objects.filter(token=self.token).update(lease_until=0)

    @property
    def row(self):
        return Annotator.objects.get(token=self.token)


def answers_per_item(study):
    """Counted answers by item, after checking every counter against the rows."""
    counted = Counter(Answer.objects.counted(study).values_list("item", flat=True))
    people = list(Annotator.objects.enrolled(study))
    leases = Counter(trial["item"] for p in people for trial in p.hand if trial["leased"])
    items = list(study.items.filter(kind=Kind.REAL).order_by("pk"))
    for item in items:
        assert (item.answered, item.taken) == (counted[item.pk], counted[item.pk] + leases[item.pk])
    orders = Answer.objects.counted(study).values_list("item", "order")
    held = [(trial["item"], trial["order"]) for p in people for trial in p.hand if trial["leased"]]
    turned = Counter(item for item, order in [*orders, *held] if order == [1, 0])
    assert all(item.turned == turned[item.pk] for item in items if item.reversible)
    stored = Counter(study.answers.values_list("annotator", flat=True))
    assert all(person.answers == stored[person.pk] for person in people)
    return [counted[item.pk] for item in items]
