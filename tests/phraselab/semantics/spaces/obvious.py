"""A tiny tagged corpus, and the paper's formulas written as plainly as possible."""

import math
import random
from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np

ADJECTIVES = [f"ad{a}{b}" for a, b in product("abcd", "klmn")]
NOUNS = [f"no{a}{b}" for a, b in product("abcdef", "klmop")]
VERBS = [f"ve{a}{b}" for a, b in product("abcd", "klm")]


def make_sentences(seed=0, count=1500):
    """Lists of (form, lemma, tag). "written" and "harvest" are only ever tagged as verbs."""
    chance = random.Random(seed)

    def pick(words, topic):
        weights = [(5 if at % 3 == topic else 1) / (at + 3) for at in range(len(words))]
        return chance.choices(words, weights)[0]

    sentences = []
    for _ in range(count):
        topic, sentence = chance.randrange(3), []
        for _ in range(chance.randint(1, 4)):
            adjective, noun, verb = (pick(words, topic) for words in (ADJECTIVES, NOUNS, VERBS))
            sentence += chance.choices(
                [
                    [
                        (adjective, adjective, "ADJ"),
                        (noun + chance.choice(["", "s"]), noun, "NOUN"),
                    ],
                    [(noun, noun, "NOUN"), (verb, verb, "VERB")],
                    [("the", "the", "DET"), (adjective, adjective, "ADJ")],
                    [
                        (chance.choice(["written", "Written"]), "write", "VERB"),
                        (noun, noun, "NOUN"),
                    ],
                    [
                        (adjective, adjective, "ADJ"),
                        (chance.choice(["harvest", "harvested"]), "harvest", "VERB"),
                    ],
                ],
                [8, 6, 3, 1, 1],
            )[0]
        sentences.append(sentence)
    return [*sentences, [("rare", "rare", "ADJ"), ("noak", "noak", "NOUN")]]


def as_conllu(sentences):
    return "".join(
        "".join(
            f"{at}\t{f}\t{lemma}\t{tag}\t_\t_\t0\t_\t_\t_\n"
            for at, (f, lemma, tag) in enumerate(s, 1)
        )
        + "\n"
        for s in sentences
    )


def unit(vector):
    return vector / np.linalg.norm(vector)


def cosine(left, right):
    return unit(left) @ unit(right)


def ridge(nouns, phrases, penalties):
    """The matrix and the penalty with the lowest generalised cross-validation error."""

    def solution(penalty):
        return np.linalg.inv(nouns.T @ nouns + penalty * np.eye(nouns.shape[1])) @ nouns.T

    def error(penalty):
        missed = np.eye(len(nouns)) - nouns @ solution(penalty)
        return ((missed @ phrases) ** 2).sum() / np.trace(missed) ** 2

    penalty = min(penalties, key=error)
    return (solution(penalty) @ phrases).T, penalty


def neighbourhood(vector, rows, count=10):
    """Density and isolation."""
    nearest = sorted(rows, key=lambda row: -cosine(row, vector))[:count]
    density = np.mean([cosine(*pair) for pair in combinations([vector, *nearest], 2)])
    return density, np.mean([cosine(vector, row) for row in nearest])


class ObviousSpace:
    """A word is (lemma, tag), or (text, None) for every token with that spelling or lemma."""

    def __init__(self, sentences, settings):
        self.sentences, self.settings = sentences, settings
        self.frequency = Counter(token[1:] for sentence in sentences for token in sentence)
        ranked = [w for w, n in self.frequency.most_common() if n >= settings.word_threshold]
        self.adjectives = [word for word in ranked if word[1] == "ADJ"][: settings.adjectives]
        self.nouns = [word for word in ranked if word[1] == "NOUN"][: settings.nouns]
        self.columns = [word for word in ranked if word[1] != "DET"][settings.skipped :]
        self.words = self.adjectives + self.nouns
        self.phrases = [
            (adjective, noun)
            for adjective in self.adjectives
            for noun, times in self.partners(adjective, "NOUN").items()
            if times >= settings.phrase_threshold and noun in self.nouns
        ]
        self._counts = {}
        self.totals = sum(self.counts(word) for word in self.words)
        matrix = np.array([self.full(word) for word in self.words])
        weights = np.linalg.norm(matrix, axis=1, keepdims=True) ** (settings.svd_power - 1)
        self.projection = np.linalg.svd(matrix * weights)[2][: settings.dimensions].T
        self.rows = [(word,) for word in self.words] + self.phrases

    @staticmethod
    def matches(token, word):
        return token[1:] == word if word[1] else word[0] in (token[0].lower(), token[1])

    def partners(self, word, tag):
        found = Counter()
        for sentence in self.sentences:
            for first, second in pairwise(sentence):
                own, other = (first, second) if tag == "NOUN" else (second, first)
                if other[2] == tag and self.matches(own, word):
                    found[other[1:]] += 1
        return found

    def counts(self, *words):
        if words not in self._counts:
            found = Counter()
            for sentence in self.sentences:
                for at in range(len(sentence) - len(words) + 1):
                    if all(map(self.matches, sentence[at:], words)):
                        found.update(t[1:] for t in sentence[:at] + sentence[at + len(words) :])
            self._counts[words] = np.array([found[column] for column in self.columns])
        return self._counts[words]

    def full(self, *words):
        counts = self.counts(*words)
        share = self.totals.sum() / counts.sum()
        pairs = zip(counts, self.totals, strict=True)
        return np.array([max(0, n * math.log(n * share / total)) if n else 0 for n, total in pairs])

    def reduced(self, *words):
        return self.full(*words) @ self.projection
