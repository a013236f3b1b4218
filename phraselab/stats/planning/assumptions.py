"""What a plan takes for granted, and the time and money that follow. No NumPy here."""

from dataclasses import dataclass
from typing import Any

# Answers per item (a phrase's showings on each side, or a source's answers) that are charted.
STEPS = (1, 2, 3, 5, 7, 10, 14, 20)
MOST_PHRASES = 250_000
MOST_SOURCES = 20_000
ANSWERS_PER_ANNOTATOR = 130  # on average, in Vecchi et al.


@dataclass(frozen=True)
class Assumptions:
    """Effects and standard deviations are in log-odds. The defaults suit forced choice."""

    effect: float = 0.1
    alpha: float = 0.05
    item_sd: float = 0.65  # among phrases beyond their words, or among candidates
    word_sd: float = 0.45
    tie_share: float = 0.39  # this and the next are those of LLMFAO's crowd
    likeness: float = 0.3  # the correlation of two people's answers to one item
    seconds_per_answer: float = 3
    annotators_at_once: int = 20
    pay_per_answer: float = 0
    fee: float = 0  # the platform's, as a share of pay
    gold_share: float = 0
    excluded_share: float = 0.05
    person_sd: float = 0.6  # of the effect among participants

    def effort(self, judgments: int) -> dict[str, Any]:
        """Gold and excluded answers take time and pay, but are not judgments."""
        answers = judgments / (1 - self.gold_share) / (1 - self.excluded_share)
        work_hours = answers * self.seconds_per_answer / 3600
        return {
            "judgments": judgments,
            "answers": round(answers),
            "work_hours": work_hours,
            "hours": work_hours / self.annotators_at_once,
            "cost": answers * self.pay_per_answer * (1 + self.fee),
        }


RANK_TWO = Assumptions(effect=0.3, item_sd=1.5, seconds_per_answer=24)


def steps_around(planned: int, most: int) -> list[int]:
    """The usual steps and the planned one, with double that if the usual ones stop short."""
    return sorted(step for step in {*STEPS, planned, 2 * planned} if step <= most)
