"""Simulated annotators against the real gold schedule and stopping rule."""

from judgments.quality.rules import fails_gold, gold_chance


def share_stopped(rules, *, accuracy, trials, people, chance):
    """The share of simulated people of this accuracy whom the gold rule stops."""
    schedule = [gold_chance(position, rules.gold_rate) for position in range(trials)]
    limits = {"min_accuracy": rules.min_accuracy, "min_gold": rules.min_gold}

    def is_stopped():
        right = seen = 0
        for gold in schedule:
            if chance.random() < gold:
                seen += 1
                right += chance.random() < accuracy
                if fails_gold(right=right, seen=seen, **limits):
                    return True
        return False

    return sum(is_stopped() for _ in range(people)) / people
