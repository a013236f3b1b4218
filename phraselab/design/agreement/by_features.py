"""Forms that agree by their Universal Dependencies features, as a phrase is cited on its own.

A slot is a noun's gender, number, case and the like. The corpus shows which endings adjectives
have in the nominative when no determiner precedes. A form of another case serves too, if it is
spelt like that: "nördliche Hilfe" may have been seen only in the accusative.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cache

from phraselab.corpus.phrase_reader import WordOrder
from phraselab.design.agreement.observed import Ending, Paradigms, SeenPhrase, ending_of, initial

AGREEING = ("Gender", "Number", "Case", "Animacy", "NounClass", "Definite")
_NOT_CITED = re.compile(
    r"Degree=(?!Pos)|Definite=(Def|Cons|Com)(?![,a-z])|\[psor\]|Polarity=Neg|Variant=Short"
    r"|(Typo|Abbr|Foreign)=Yes"
)
Slot = frozenset[tuple[str, str]]
# For a lemma in a slot, how often each form stood beside a noun with each first letter.
Sightings = dict[tuple[str, Slot], Counter[tuple[str, str]]]


def shared_features(phrases: list[SeenPhrase]) -> frozenset[str]:
    """The features that both words of a phrase carry, or none if most phrases have none."""
    counts = Counter[str]()
    for phrase in phrases:
        both = _parsed(phrase.features).keys() & _parsed(phrase.noun_features).keys()
        counts.update(dict.fromkeys([*both, "any" if both else "none"], phrase.times))
    if counts["any"] <= counts["none"]:
        return frozenset()
    return frozenset(name for name in AGREEING if counts[name] >= 0.05 * counts["any"])


def by_features(
    phrases: list[SeenPhrase], nouns: list[tuple[str, str, str, int]], order: WordOrder
) -> Paradigms:
    """The paradigms of the adjectives in `phrases`, and of `nouns` as `seen_nouns` gives them."""
    names = shared_features(phrases)
    with_case = sum(p.times for p in phrases if "Case" in _parsed(p.noun_features))
    needs_case = "Case" in names and with_case > 0.8 * sum(p.times for p in phrases)

    @cache
    def slot_of(features: str) -> Slot:
        """Empty for a form that is never cited."""
        pairs = () if _NOT_CITED.search(features) else _parsed(features).items()
        return frozenset(pair for pair in pairs if pair[0] in names)

    def noun_slot(features: str) -> Slot:
        return frozenset() if needs_case and "Case" not in _parsed(features) else slot_of(features)

    slotted = [(p, slot_of(p.features), noun_slot(p.noun_features)) for p in phrases]
    slotted = [(p, own, slot) for p, own, slot in slotted if own and slot and _agree(own, slot)]
    noun_forms = _noun_forms((*row[:2], noun_slot(row[2]), row[3]) for row in nouns)
    endings = _cited_endings([(phrase, slot) for phrase, _, slot in slotted])
    slots = dict.fromkeys(slot for forms in noun_forms.values() for slot in forms)

    @cache
    def fitting(own: Slot, ending: Ending) -> list[Slot]:
        cited = (slot for slot in slots if ending in endings.get(_caseless(slot), ()))
        return [
            slot for slot in cited if _agree(own, slot) and dict(own).keys() <= dict(slot).keys()
        ]

    seen: Sightings = defaultdict(Counter)
    for phrase, own, _ in slotted:
        for slot in fitting(own, phrase.ending):
            seen[phrase.lemma, slot][phrase.form, phrase.noun] += phrase.times
    adjectives = _adjective_forms(seen, endings, order)
    return Paradigms(
        adjectives,
        {
            lemma: {(s, letter): f for s, f in forms.items() for letter in (initial(f), "")}
            for lemma, forms in noun_forms.items()
        },
    )


@cache
def _parsed(features: str) -> dict[str, str]:
    pairs = (feature.partition("=") for feature in features.split("|"))
    return {name: value for name, _, value in pairs if name in AGREEING}


@cache
def _agree(one: Slot, other: Slot) -> bool:
    """Whether no feature differs. A value may list several, as in Case=Acc,Nom."""
    values = dict(other)
    return all(
        set(value.split(",")) & set(values.get(name, value).split(",")) for name, value in one
    )


def _caseless(slot: Slot) -> Slot:
    return frozenset(pair for pair in slot if pair[0] != "Case")


def _is_nominative(slot: Slot) -> bool:
    return _agree(slot, frozenset([("Case", "Nom,Abs")]))


def _is_singular(slot: Slot) -> bool:
    return _agree(slot, frozenset([("Number", "Sing")]))


class _Nominatives:
    """The endings that adjectives have beside nominative nouns of one gender and number."""

    def __init__(self, phrases: list[SeenPhrase]) -> None:
        self.counts, self.plain = Counter[Ending](), Counter[Ending]()
        self.by_lemma: dict[str, Counter[Ending]] = defaultdict(Counter)
        for phrase in phrases:
            self.counts[phrase.ending] += phrase.times
            self.plain[phrase.ending] += phrase.times * phrase.plain
            self.by_lemma[phrase.lemma][phrase.ending] += phrase.times
        self.main = self.plain.most_common(1)[0][0]

    def _needs_determiner(self, ending: Ending) -> bool:
        own, main = ((self.plain[e] + 0.5) / (self.counts[e] + 1) for e in (ending, self.main))
        return own < main / 2.5

    def follow_determiners(self) -> bool:
        """Whether an adjective changes after a determiner: "großer Mann", "der große Mann"."""
        return any(
            used[self.main] and count >= 0.2 * used.total() and self._needs_determiner(ending)
            for used in self.by_lemma.values()
            for ending, count in used.items()
        )

    def without_determiner(self) -> list[Ending]:
        """The main ending where no determiner precedes, those like it, and any other common one."""
        return [
            ending
            for ending in self.counts
            if self.plain[self.main] >= 2 and not self._needs_determiner(ending)
            if ending[1].endswith(self.main[1]) or self.plain[ending] >= self.plain[self.main] / 3
        ]


def _cited_endings(phrases: list[tuple[SeenPhrase, Slot]]) -> dict[Slot, Counter[Ending]]:
    """For each gender and number, the endings of the nominative without a determiner."""
    overall, grouped = Counter[Ending](), defaultdict(list)
    for phrase, slot in phrases:
        overall[phrase.ending] += phrase.times
        if _is_nominative(slot):
            grouped[_caseless(slot)].append(phrase)
    kinds = {kind: _Nominatives(own) for kind, own in grouped.items()}
    changing = any(seen.follow_determiners() for seen in kinds.values())
    cited = {}
    for kind, seen in kinds.items():
        endings = seen.without_determiner() if changing else list(seen.counts)
        # An ending that is far rarer here than elsewhere has strayed in by a wrong annotation.
        share = seen.counts.total() / overall.total()
        kept = (ending for ending in endings if seen.counts[ending] >= overall[ending] * share / 4)
        cited[kind] = Counter({ending: seen.counts[ending] for ending in kept})
    return cited


def _noun_forms(nouns: Iterable[tuple[str, str, Slot, int]]) -> dict[str, dict[Slot, str]]:
    """Each noun's slots in which it is spelt as in the nominative, singular ones first."""
    by_lemma = defaultdict(list)
    for lemma, form, slot, times in nouns:
        if slot:
            by_lemma[lemma].append((form, slot, times))
    paradigms = {}
    for lemma, rows in by_lemma.items():
        genders = Counter[str]()
        for _, slot, times in rows:
            if gender := dict(slot).get("Gender"):
                genders[gender] += times
        gender = max(genders, key=genders.__getitem__, default=None)
        rows = [row for row in rows if dict(row[1]).get("Gender") == gender]
        cited: dict[Slot, str] = {}
        for form, slot, _ in sorted(
            rows, key=lambda row: row[0] != lemma or not _is_singular(row[1])
        ):
            if _is_nominative(slot) or (form == lemma and _is_singular(slot)):
                cited.setdefault(_caseless(slot), form)
        rows.sort(
            key=lambda row: (not _is_singular(row[1]), row[0] != lemma, not _is_nominative(row[1]))
        )
        paradigms[lemma] = {s: form for form, s, _ in rows if cited.get(_caseless(s)) == form}
    return paradigms


def _adjective_forms(
    seen: Sightings, endings: dict[Slot, Counter[Ending]], order: WordOrder
) -> dict[str, dict[Hashable, str]]:
    """Each adjective's form by (slot, ""), or by (slot, the next word's first letter).

    A form is trusted only before the letters that it was seen before if the next word may decide
    it: where the adjective has two ("nouveau", "nouvel"), ends like one that has ("beau"), or is
    changed in a slot that leaves most adjectives as they are ("vieil").
    """
    by_kind: dict[tuple[str, Slot], set[str]] = defaultdict(set)
    for (lemma, slot), counts in seen.items():
        if not order.follows(lemma):
            by_kind[lemma, _caseless(slot)].update(form for form, _ in counts)
    changing: dict[Slot, set[str]] = defaultdict(set)
    for (lemma, kind), forms in by_kind.items():
        if len(forms) > 1 and lemma in forms:
            changing[kind].update(end for f in forms if len(end := ending_of(lemma, f)[0]) > 1)

    adjectives: dict[str, dict[Hashable, str]] = defaultdict(dict)
    for (lemma, slot), counts in seen.items():
        kind, totals = _caseless(slot), Counter[str]()
        for (form, _), times in counts.items():
            totals[form] += times
        odd = lemma not in totals and endings[kind]["", ""] > 0.8 * endings[kind].total()
        if not order.follows(lemma) and (
            odd or len(totals) > 1 or lemma.endswith(tuple(changing[kind]))
        ):
            for (form, letter), _ in reversed(counts.most_common()):
                adjectives[lemma][slot, letter] = form
        else:
            adjectives[lemma][slot, ""] = totals.most_common(1)[0][0]
    return adjectives
