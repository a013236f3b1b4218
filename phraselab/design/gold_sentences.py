"""Gold for the rank-two task: a known paraphrase hidden among unrelated sentences. No NumPy here.

Proposals are made by rule, and a rule can misfire, so the researcher approves each one.
"""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from phraselab.design.candidate_sets import CandidateSet
from phraselab.errors import InputError

FEWEST_GOLD_OPTIONS = 6  # so that a guesser passes at most one time in three

# Wordings that stand for each other in either direction, in nearly any sentence.
_EQUIVALENTS = (
    "do not/don't, does not/doesn't, did not/didn't, was not/wasn't, were not/weren't, "
    "is not/isn't, are not/aren't, could not/couldn't, would not/wouldn't, should not/shouldn't, "
    "will not/won't, cannot/can't, perhaps/maybe, almost/nearly, began/started, "
    "everyone/everybody, someone/somebody, anyone/anybody, no one/nobody, often/frequently, "
    "quickly/rapidly, completely/entirely, usually/normally, clearly/plainly"
)
# Wordings that can be replaced only in this direction.
_REPLACEMENTS = (
    "I am/I'm, I'm/I am, we are/we're, we're/we are, they are/they're, you are/you're, "
    "you're/you are, I'll/I will, we'll/we will, you'll/you will, I've/I have, "
    "we must/we have to, I must/I have to, you must/you have to, they must/they have to, "
    "it must/it has to, we should/we ought to, you should/you ought to, we can/we are able to, "
    "we need/we require, I think/I believe, I believe that/I think that, very good/really good, "
    "very well/really well, very important/really important, a very/a really, a large/a big, "
    "a big/a large, very few/hardly any, a great deal/a lot, a difficult/a hard, "
    "seemed to/appeared to, seems to/appears to, came back/returned, went back/returned, "
    "at once/right away, at last/finally, entered the/came into the, went into/entered, "
    "said nothing/stayed silent, a moment/an instant, the matter/the problem, "
    "the whole/the entire, replied/answered, tried to/attempted to, wanted to/wished to, "
    "wish to/want to, there are many/there are a lot of, many other/a lot of other, "
    "several/a number of, numerous/many, certainly/definitely, suddenly/all at once, "
    "simply/just, merely/only"
)
_FUNCTION_WORDS = frozenset(
    [
        "a",
        "an",
        "the",
        "and",
        "or",
        "but",
        "of",
        "to",
        "in",
        "on",
        "at",
        "for",
        "with",
        "by",
        "from",
        "as",
        "is",
        "are",
        "was",
        "were",
        "be",
        "been",
        "am",
        "it",
        "its",
        "this",
        "that",
        "i",
        "you",
        "he",
        "she",
        "we",
        "they",
        "my",
        "your",
        "his",
        "her",
        "our",
        "their",
        "not",
        "no",
        "s",
        "t",
    ]
)


def _rewordings() -> dict[str, str]:
    both_ways = [pair.split("/") for pair in _EQUIVALENTS.lower().split(", ")]
    one_way = [pair.split("/") for pair in _REPLACEMENTS.split(", ")]
    pairs = [*both_ways, *(pair[::-1] for pair in both_ways), *one_way]
    return {old.lower(): new for old, new in pairs}


_REWORDINGS = _rewordings()
_REWORDABLE = re.compile(
    r"(?<![\w'-])(?:"
    + "|".join(sorted(map(re.escape, _REWORDINGS), key=len, reverse=True))
    + r")(?![\w'-])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class GoldSet:
    """Passed when `options[correct]` is ranked first or second."""

    source: str
    options: list[str]
    correct: int


def paraphrase(sentence: str) -> str | None:
    """The statement reworded by rule, or None where no rule applies."""
    plain = sentence.replace("’", "'")
    if "?" in plain:  # a question inverts its verb, which the rules do not follow
        return None

    def reword(match: re.Match[str]) -> str:
        old, rest = match[0], plain[match.end() :]
        new = _REWORDINGS[old.lower()]
        stranded = not re.match(r" (?!not\b|never\b)\w", rest) and new.endswith(
            ("'m", "'re", " to")
        )
        if stranded or (old.lower() == "we need" and rest.startswith((" to ", " not "))):
            return old
        return new[0].upper() + new[1:] if match.start() == 0 and old[0].isupper() else new

    reworded = _REWORDABLE.sub(reword, plain)
    if reworded == plain:
        return None
    return reworded.replace("'", "’") if "’" in sentence else reworded


def propose_gold(
    sets: Sequence[CandidateSet], count: int = 40, seed: int = 0, pool: Iterable[str] = ()
) -> list[GoldSet]:
    """Up to `count` proposals. Sources come from `pool` and the candidates, never a real source."""
    chance = random.Random(seed)
    sentences = _sentences(sets, pool)
    real = {item.source for item in sets}
    sources = [sentence for sentence in sentences if sentence not in real]
    chance.shuffle(sources)
    proposals: list[GoldSet] = []
    for source in sources:
        reworded = paraphrase(source)
        gold = reworded and _hide(source, reworded, sentences, _size(sets, chance), chance)
        if gold:
            proposals.append(gold)
        if len(proposals) >= count:
            break
    return proposals[:count]


def hide_paraphrase(
    source: str, paraphrase: str, sets: Sequence[CandidateSet], seed: int = 0
) -> GoldSet:
    """Gold from the researcher's own pair, padded with unrelated sentences of the study."""
    chance = random.Random(f"{seed} {source}")
    gold = _hide(source, paraphrase, _sentences(sets), _size(sets, chance), chance)
    if gold is None:
        raise InputError(
            f"The study has too few sentences unrelated to “{source}” to hide its paraphrase among."
        )
    return gold


def _sentences(sets: Iterable[CandidateSet], pool: Iterable[str] = ()) -> list[str]:
    used = (text for item in sets for text in (item.source, *item.options))
    return list(dict.fromkeys([*pool, *used]))


def _size(sets: Sequence[CandidateSet], chance: random.Random) -> int:
    """As many options as a real set has, so that gold does not stand out."""
    return max(FEWEST_GOLD_OPTIONS, len(chance.choice(sets).options) if sets else 0)


def _stems(sentence: str) -> set[str]:
    words = re.findall(r"\w+", sentence.lower())
    return {word[:4] for word in words if word not in _FUNCTION_WORDS}


def _hide(
    source: str, reworded: str, sentences: Sequence[str], size: int, chance: random.Random
) -> GoldSet | None:
    topic = _stems(source) | _stems(reworded)
    sample = chance.sample(sentences, min(len(sentences), 50 * size))
    unrelated = [
        text for text in sample if text not in (source, reworded) and not topic & _stems(text)
    ]
    options = unrelated[: size - 1]
    if len(options) < FEWEST_GOLD_OPTIONS - 1:
        return None
    correct = chance.randrange(len(options) + 1)
    options.insert(correct, reworded)
    return GoldSet(source, options, correct)
