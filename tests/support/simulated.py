"""Small studies with a simulated crowd, made through the domain functions."""

import random

from experiments.design.gold import add_gold
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from experiments.models import Gold
from jobs.run import Run
from judgments.simulated_crowd import SimulatedCrowd
from modeling.task_interface import prepare
from phraselab.design.candidate_sets import CandidateSet
from tasks.forced_choice.phrases.pairs import add_phrases
from tasks.rank_two.sentences.candidates import add_sets

ADJECTIVES = "red quiet ancient bitter narrow legislative warm shy enormous wet".split()  # noqa: SIM905
NOUNS = "onion law river biscuit parliament fog tax piano bee harvest idea rope".split()  # noqa: SIM905
METHODS = [["bigram"], ["vectorbag"], ["compexp"], ["bigram", "vectorbag"], ["random"]]


def designed_study(task="forced-choice", slug="study", **fields):
    study = create_study(slug=slug, task=task, **fields)
    phrases = [f"{adjective} {noun}" for adjective in ADJECTIVES for noun in NOUNS]
    if task == "forced-choice":
        add_phrases(study=study, phrases=phrases)
        labels = {"good": "acceptable", "odd": "deviant"}
        gold = [Gold(text=f"{w} {noun}", label=labels[w]) for w in labels for noun in NOUNS]
        add_gold(study=study, gold=gold)
    else:
        chance, sentences = random.Random(1), [f"She saw the {phrase}." for phrase in phrases]
        sets = [CandidateSet(s, chance.sample(sentences[30:], 5), METHODS) for s in sentences[:30]]
        add_sets(study=study, sets=sets)
    set_state(study=study, state="open")
    return study


def simulated_study(task="forced-choice", share=1, **fields):
    """The study, and the crowd that has delivered this share of its answers."""
    study = designed_study(task, simulated=True, **fields)
    prepare(Run(), study)
    crowd = SimulatedCrowd(study, 8)
    crowd.deliver(share)
    return study, crowd
