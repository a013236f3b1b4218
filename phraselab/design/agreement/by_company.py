"""Forms that agree in a corpus without features, judged by the forms that they are seen beside.

A noun that was seen with "nativa" takes any adjective whose form is made in the same way. A slot
is such a way: the change from the lemma, and the last letter, which tells "nativo" from "grande".
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence

from phraselab.corpus.phrase_reader import Entries
from phraselab.design.agreement.observed import Paradigms, SeenPhrase


def by_company(phrases: list[SeenPhrase], nouns: Sequence[str], lemmas: Entries) -> Paradigms:
    """The paradigms of the adjectives in `phrases`, and of `nouns` as their lemmas are spelt."""
    adjectives: dict[str, dict[Hashable, str]] = defaultdict(dict)
    company: dict[str, Counter[Hashable]] = {noun: Counter() for noun in nouns}
    totals, with_lemmas, plain = (Counter[Hashable]() for _ in range(3))
    has_cases = _has_cases(phrases)
    for phrase in phrases:
        slot = (phrase.ending, phrase.form[-1:])
        adjectives[phrase.lemma][slot] = phrase.form
        totals[slot] += phrase.times
        plain[slot] += phrase.times * phrase.plain
        with_lemmas[slot] += phrase.times * (lemmas.get(phrase.noun, [""])[0] == phrase.noun)
        if phrase.noun in company and (phrase.plain or not has_cases):
            company[phrase.noun][slot] += phrase.times

    fewest_plain = has_cases * 0.8 * plain.total() / totals.total()  # below it, an oblique ending

    def slots(counts: Counter[Hashable]) -> list[Hashable]:
        """Without rare ones, or plurals that belong to another noun: "salles de bain propres"."""
        fitting = [slot for slot, _ in counts.most_common() if with_lemmas[slot] > totals[slot] / 3]
        fitting = [slot for slot in fitting if plain[slot] >= fewest_plain * totals[slot]]
        return [slot for slot in fitting if counts[slot] >= 0.1 * counts[fitting[0]]]

    forms = {noun: dict.fromkeys(slots(counts), noun) for noun, counts in company.items()}
    return Paradigms(adjectives, forms, has_cases)


def _has_cases(phrases: list[SeenPhrase]) -> bool:
    """Whether an adjective often has several forms beside one noun form, as cases give it.

    Only phrases with no function word before them then show how a phrase is cited.
    """
    forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for phrase in phrases:
        forms[phrase.lemma, phrase.noun][phrase.form] += phrase.times
    repeated = [len(counts) > 1 for counts in forms.values() if counts.total() > 1]
    return sum(repeated) > 0.2 * len(repeated)
