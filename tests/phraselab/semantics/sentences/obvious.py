"""The measures written slowly and literally, over a corpus given as lists of tokens."""

import math
from collections import Counter

from phraselab.semantics.sentences.index import SentenceIndex
from tests.phraselab.corpus.reading import read


def index_of(sentences, folder, **settings):
    """Through CoNLL-U, so that tokens and sentences are exactly as given."""
    folder.mkdir(exist_ok=True)
    blocks = (
        "".join(
            f"{n}\t{word}\t{word}\tNOUN\t_\t_\t0\tdep\t_\t_\n" for n, word in enumerate(words, 1)
        )
        for words in sentences
    )
    (folder / "corpus.conllu").write_text("\n".join(blocks) + "\n")
    return SentenceIndex.ensure(read([folder / "corpus.conllu"], folder / "store", **settings))


def cosine(left, right):
    lengths = math.hypot(*left.values()) * math.hypot(*right.values())
    return sum(value * right.get(key, 0) for key, value in left.items()) / (lengths or math.nan)


def bigram(left, right):
    a, b = ({x + y for x, y in zip(text, text[1:], strict=False)} for text in (left, right))  # noqa: RUF007
    return len(a & b) / len(a | b)


def context(words, head, base):
    weights = Counter()
    for place, word in enumerate(words):
        if place != head:
            weights[word, place < head] += base ** -abs(place - head)
    return weights


def compexp(corpus, words, base=2, min_count=1, smoothing=0):
    counts = Counter(word for sentence in corpus for word in sentence)
    slots = [(words, head) for head, word in enumerate(words) if word != ","]
    if len(words) == 1:
        slots = [(["_", *words], 0), ([*words, "_"], 1)]
    total = Counter()
    for text, head in slots:
        query, fit = context(text, head, base), Counter()
        for sentence in corpus:
            for place, word in enumerate(sentence):
                if counts[word] >= min_count:
                    there = context(sentence, place, base)
                    fit[word] = max(fit[word], sum(query[key] * there[key] for key in query) ** 2)
        for word, value in (+fit).items():
            total[word] += value / fit.total() / ((counts[word] + smoothing) / counts.total())
    return total


def vectorbag(corpus, words, reach):
    stream = [word for sentence in corpus for word in sentence]
    places = {word: [i for i, each in enumerate(stream) if each == word] for word in set(stream)}
    total = Counter()
    for word in (word for word in words if word in places and word != ","):
        for other, theirs in places.items():
            missed = (1 - len(theirs) / (len(stream) + 1)) ** 2
            by_chance = [missed ** (d - 1) * (1 - missed) / d for d in range(1, 3000)]
            nearest = [
                min((abs(i - j) for j in theirs if j != i), default=1e9) for i in places[word]
            ]
            seen = sum(1 / d for d in nearest if d <= reach) / len(nearest) + sum(by_chance[reach:])
            total[other] += max(math.log(seen / sum(by_chance)), 0)
    return total
