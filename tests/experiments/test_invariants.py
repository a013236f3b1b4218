"""Whatever is done to a design, in whatever order, what it says is what is stored."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from common.phrasing import plain
from experiments.changes import real_items
from experiments.design.gold import add_gold
from experiments.design.interface import design_of
from experiments.design.materials import clear_design, review
from experiments.design.recall import design_size
from experiments.lifecycle.cloning import clone_study
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import update_study
from experiments.models import Gold, Item, State, Stimulus, Study, UnfinishedEdit
from experiments.storage import edits
from judgments.models import Answer
from judgments.monitor.progress import quota
from phraselab.design.candidate_sets import CandidateSet
from phraselab.errors import InputError
from tasks.forced_choice.models import Word
from tasks.forced_choice.phrases import pairs
from tasks.forced_choice.phrases.balance import balance_of, needs_pairing
from tasks.forced_choice.phrases.words import review_words
from tasks.rank_two.sentences.candidates import add_sets, shown_sets, stored_sets
from tests.experiments.conftest import sentence
from tests.support.crowd import Person

STEPS = 45
TEXTS = [f"adj{a} noun{n}" for a in range(4) for n in range(7)]


class Researcher:
    """Acts at random, with annotators who keep a trial on screen through it all."""

    def __init__(self, study, user, seed):
        self.study, self.user, self.draw = study, user, random.Random(seed)
        self.people, self.by_hand = [], set()

    def act(self):
        common = ["strike", "strike", "restore", "add", "add", "move", "move", "join", "overlap"]
        rare = self.draw.choice(["clone", "clear", "answer", "gold", "withdraw"])
        with suppress(InputError):
            getattr(self, self.draw.choice([*common, *self.own, rare, rare, "withdraw"]))()
        self.study.refresh_from_db()

    def materials(self):
        return design_of(self.study.task).materials(self.study)

    def review(self, action):
        rows = dict(self.materials().order_by("pk").values_list("pk", "text"))
        ids = self.draw.sample(list(rows), min(3, len(rows)))
        review(study=self.study, action=action, ids=ids)
        return {rows[pk] for pk in ids}

    def strike(self):
        self.by_hand |= self.review("strike")

    def withdraw(self):
        self.by_hand |= self.review("withdraw")

    def restore(self):
        self.by_hand -= self.review("restore")

    def move(self):
        state = self.draw.choice(["open", "open", "draft", "draft", "preview", "paused"])
        set_state(study=self.study, state=state)

    def overlap(self):
        update_study(study=self.study, overlap=self.draw.randint(1, 4))

    def clear(self):
        clear_design(study=self.study)
        self.by_hand = set()

    def clone(self):
        shown = sorted(real_items(self.study).values_list("source", "options"))
        slug, _ = clone_study(study=self.study, user=self.user, slug=f"c{self.study.pk}", title="")
        self.study, self.people = Study.objects.get(slug=slug), []
        assert sorted(real_items(self.study).values_list("source", "options")) == shown

    def join(self):
        if self.study.state == State.OPEN and (person := Person(self.study)).token and person.trial:
            assert self.by_hand.isdisjoint(person.trial["options"])
            self.people.append(person)

    def answer(self):
        if self.people:
            before = Answer.objects.count()
            assert self.people.pop(0).answer(self.choice).status_code == 200
            assert Answer.objects.count() == before + 1

    def check(self):
        study = self.study
        struck = set(self.materials().filter(struck=True).values_list("text", flat=True))
        assert self.by_hand <= struck
        for item in study.items.filter(retired=False):
            assert struck.isdisjoint([item.source, *item.options])
            assert item.kind != "real" or item.target == study.overlap
        assert not UnfinishedEdit.objects.exists() and not Item.objects.filter(study__lt=0).exists()
        real = list(real_items(study))
        wanted, filled = sum(i.target for i in real), sum(min(i.answered, i.target) for i in real)
        assert (design_size(study).items, *quota(study)) == (len(real), filled, wanted)
        judged = set(map(plain, design_of(study.task).judged(study)))
        assert judged.isdisjoint(plain(gold.subject) for gold in study.gold.all())


class OfPhrases(Researcher):
    choice, own = [0], ["word", "seed", "rebuild", "pair", "replace"]

    def add(self):
        texts = self.draw.sample(TEXTS, self.draw.randint(2, 12))
        pairs.add_phrases(study=self.study, phrases=texts)

    def pair(self):
        if self.draw.random() < 0.3:
            pairs.add_pairs(study=self.study, pairs=[tuple(self.draw.sample(TEXTS, 2))])

    def word(self):
        word = self.draw.choice(list(self.study.words.order_by("pk")))
        review_words(study=self.study, action="restore" if word.struck else "strike", ids=[word.pk])

    def seed(self):
        update_study(
            study=self.study,
            seed=self.draw.randrange(9),
            options={"per_side": self.draw.randint(1, 3)},
        )

    def rebuild(self):
        pairs.rebuild_pairs(study=self.study)

    def replace(self):
        gold = set(self.study.gold.values_list("text", flat=True))
        texts = [text for text in self.draw.sample(TEXTS, 12) if text not in gold]
        with edits.editing(self.study) as edit:
            pairs.replace_phrases(edit, dict.fromkeys(texts, 0.5))

    def gold(self):
        texts = self.draw.sample(TEXTS, 2)
        labelled = zip(texts, ["acceptable", "deviant"], strict=True)
        add_gold(study=self.study, gold=[Gold(text=text, label=label) for text, label in labelled])

    def check(self):
        super().check()
        phrases = {phrase.pk: phrase for phrase in Stimulus.objects.filter(study=self.study)}
        lefts, rights = Counter(), Counter()
        for pair in self.study.items.filter(kind="real"):
            left, right = phrases[pair.left_id], phrases[pair.right_id]
            assert pair.options == [left.text, right.text]
            assert pair.retired == (pair.replaced or left.struck or right.struck)
            lefts[left.pk] += not pair.retired
            rights[right.pk] += not pair.retired
        kept = [pk for pk, phrase in phrases.items() if not phrase.struck]
        showings = {side[pk] for side in (lefts, rights) for pk in kept}
        balance = balance_of(self.study)
        assert balance.per_side == (max(showings) or None if len(showings) == 1 else None)
        assert balance.even == all(lefts[pk] == rights[pk] for pk in kept)
        assert balance.pairs == lefts.total()
        if needs_pairing(self.study):
            with pytest.raises(InputError, match="not ready"):
                set_state(study=self.study, state="open")


class OfSentences(Researcher):
    choice, own = [0, 1], []

    def add(self):
        source, *options = map(sentence, self.draw.sample(range(25), 5))
        add_sets(study=self.study, sets=[CandidateSet(source, options, [["bigram"]] * 4)])

    def gold(self):
        source, *others = map(sentence, self.draw.sample(range(25), 5))
        gold = Gold(source=source, text="Put otherwise.", label="paraphrase", distractors=others)
        add_gold(study=self.study, gold=[gold])

    def check(self):
        super().check()
        struck = set(self.materials().filter(struck=True).values_list("text", flat=True))
        shown = {each.source: each.options for each in shown_sets(self.study)}
        assert len(shown) == real_items(self.study).count()
        for each in stored_sets(self.study.candidates.all()):
            rest = [text for text in each.options if text not in struck]
            if each.source not in struck and rest == each.options:
                assert shown[each.source] == rest
            else:
                assert shown.get(each.source, rest) == rest


@pytest.mark.parametrize("seed", range(6))
def test_pairs(empty, researcher, monkeypatch, seed):
    if seed % 2:  # as a large design behaves
        monkeypatch.setattr(pairs, "PAIRED_AT_ONCE", 0)
        monkeypatch.setattr(edits, "ROWS_AT_COMMIT", 0)
        monkeypatch.setattr("experiments.design.recall.COUNTED_AFRESH", 0)
    Word.objects.bulk_create(Word(study=empty, role="adjective", text=f"adj{a}") for a in range(4))
    run(OfPhrases(empty, researcher, seed))


@pytest.mark.parametrize("seed", range(3))
def test_candidate_sets(ranking, researcher, monkeypatch, seed):
    monkeypatch.setattr("experiments.design.recall.COUNTED_AFRESH", 0)
    run(OfSentences(ranking, researcher, seed))


def run(researcher):
    researcher.add()
    for _ in range(STEPS):
        researcher.act()
        researcher.check()
