"""When gold is shown, and when it is evidence enough to stop someone."""

import math

EARLY_BOOST = 3  # the first trials have this many times more gold, on top of the usual rate
BOOST_TRIALS = 35
BAD_LUCK = 0.01


def gold_chance(position: int, rate: float) -> float:
    """The chance that a person's trial at this position is gold.

    Each trial is gold by an independent draw, so no pattern gives it away.
    """
    return rate * (1 + EARLY_BOOST * math.exp(-position / BOOST_TRIALS))


def chance_of_errors(errors: int, trials: int, error_rate: float) -> float:
    """The binomial probability of at least this many errors."""
    log_wrong, log_right = math.log(error_rate), math.log1p(-error_rate)
    return sum(
        math.exp(
            math.lgamma(trials + 1)
            - math.lgamma(wrong + 1)
            - math.lgamma(trials - wrong + 1)
            + wrong * log_wrong
            + (trials - wrong) * log_right
        )
        for wrong in range(errors, trials + 1)
    )


def fails_gold(*, right: int, seen: int, min_accuracy: float, min_gold: int) -> bool:
    """Whether accuracy is under the threshold by more than a careful person's bad luck.

    A careful person makes a third of the errors allowed: at 70%, they are right 90% of the time.
    """
    if seen < max(min_gold, 1) or right / seen >= min_accuracy:
        return False
    return chance_of_errors(seen - right, seen, (1 - min_accuracy) / 3) < BAD_LUCK
