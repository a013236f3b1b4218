"""The leaderboard, as plain JSON values."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from phraselab.errors import InputError
from phraselab.stats.comparison_graph import side_evidence
from phraselab.stats.leaderboard.answers import Answers
from phraselab.stats.leaderboard.model import expected_share, fit_model
from phraselab.stats.leaderboard.uncertainty import spread

ALPHA = 0.05
MOST_VALUES = 50  # of a column that results are split by
TWICE_AS_LONG = 1 / 3  # in `Answers.longer`
FEWEST_LENGTHS = 20  # answers to outputs of different lengths, below which length is not tested


def leaderboard(table: pd.DataFrame, by: Sequence[str] = ()) -> dict[str, Any]:
    """Scores, 95% intervals, rank ranges, win rates, and the effects of side and length.

    `table` has a row for each answer: `prompt`, the systems `left` and `right`, and `winner`
    (left, right or tie); optionally `annotator`, `left_length` and `right_length`. Rows that
    are marked `implied`, ties that no person gave, count towards scores and win rates only. Each
    column named in `by` gets a leaderboard for each of its values.
    """
    answers = Answers.read(table)
    if answers.implied.all():
        raise InputError("There are no answers to rank systems by.")
    board = of_people = _Board(answers.linked())
    given = answers
    if answers.implied.any():
        given = answers.take(~answers.implied)
        of_people = _Board(given.linked())
    return {
        **_summary(answers, board),
        "annotators": int(given.annotator.max()) + 1,
        "tie_share": float((given.outcome == 0).mean()),
        "tie_margin": board.model.margin,
        "win_rates": board.win_rates(),
        "side": of_people.effect("side"),
        "length": _length(of_people.answers),
        "agreement": _agreement(given),
        "by": {column: _split(answers, table, column) for column in by},
    }


class _Board:
    """One fit of linked answers, with a side bias if sides were swapped enough to show one."""

    def __init__(self, answers: Answers, length: bool = False) -> None:
        self.answers, self.count = answers, len(answers.systems)
        effects = {}
        if side_evidence(answers.left, answers.right, self.count) is not None:
            effects["side"] = 1.0 - answers.implied
        if length:
            effects["length"] = answers.longer / TWICE_AS_LONG
        self.place = {name: self.count + n for n, name in enumerate(effects)}
        self.model = fit_model(answers, list(effects.values()))
        self.scores = self.model.parameters[: self.count]
        self.order = np.argsort(-self.scores.round(9), kind="stable")
        varying = [self.place["length"]] if length else []
        self.spread = spread(self.model, answers, varying) if answers.prompt.any() else None
        # tally[0, i, j] counts i's wins over j, and tally[1, i, j] their ties.
        self.tally = np.zeros((2, self.count, self.count), int)
        lost = answers.outcome < 0
        sides = np.where(lost, (answers.right, answers.left), (answers.left, answers.right))
        np.add.at(self.tally, ((answers.outcome == 0).astype(int), *sides), 1)
        self.tally[1] += self.tally[1].T.copy()

    def systems(self) -> list[dict[str, Any]]:
        """Best first. A rank range leaves out the ranks that Bonferroni's tests rule out."""
        count, lead = self.count, self.scores[:, None] - self.scores
        reach, beats = None, np.zeros((count, count), bool)
        if self.spread:
            reach = self.spread.reach(ALPHA)[:count, -1]
            beats = lead > self.spread.reach(ALPHA / (count - 1))[:count, :count]
        rate = (expected_share(lead, self.model.margin).sum(axis=1) - 0.5) / (count - 1)
        wins, ties = self.tally
        answers = self.answers
        author = np.empty(answers.outputs.max() + 1, int)
        author[answers.outputs] = answers.left, answers.right
        prompts = np.bincount(author)
        return [
            {
                "system": answers.systems[n],
                "score": float(self.scores[n]),
                "low": None if reach is None else float(self.scores[n] - reach[n]),
                "high": None if reach is None else float(self.scores[n] + reach[n]),
                "rank": 1 + int((lead[:, n] > 1e-9).sum()),
                "rank_low": 1 + int(beats[:, n].sum()),
                "rank_high": count - int(beats[n].sum()),
                "win_rate": float(rate[n]),
                "wins": int(wins[n].sum()),
                "ties": int(ties[n].sum()),
                "losses": int(wins[:, n].sum()),
                "prompts": int(prompts[n]),
            }
            for n in self.order
        ]

    def win_rates(self) -> dict[str, list[Any]]:
        """Matrices of a row's system against a column's, best first. A tie is half a win."""
        ordered = np.ix_(self.order, self.order)
        wins, ties = (counts[ordered] for counts in self.tally)
        met = wins + wins.T + ties
        lead = (self.scores[:, None] - self.scores)[ordered]
        observed = ((wins + ties / 2) / np.maximum(met, 1)).round(4).astype(object)
        observed[met == 0] = None
        return {
            "systems": [self.answers.systems[n] for n in self.order],
            "answers": met.tolist(),
            "observed": observed.tolist(),
            "expected": expected_share(lead, self.model.margin).round(4).tolist(),
        }

    def gaps(self) -> list[dict[str, Any]]:
        """Each system's lead over the next one down."""
        names = self.answers.systems
        return [
            {"better": names[a], "worse": names[b]}
            | self._contrast(self.scores[a] - self.scores[b], a, b)
            for a, b in pairwise(self.order)
        ]

    def effect(self, name: str) -> dict[str, Any] | None:
        """The effect of side or length, if the model has it."""
        n = self.place.get(name)
        return None if n is None else self._contrast(self.model.parameters[n], n, -1)

    def _contrast(self, estimate: float, *place: int) -> dict[str, Any]:
        """A lead in log-odds, and the win rate that it gives. `place` is its place in `spread`."""

        def rate(lead: float) -> float:
            return float(expected_share(np.asarray(lead), self.model.margin))

        found = {"estimate": float(estimate), "win_rate": rate(estimate)}
        if not self.spread:
            return found | dict.fromkeys(("low", "high", "p", "win_low", "win_high"))
        se, df = np.sqrt(self.spread.variance[place]), self.spread.df[place]
        reach = se * special.stdtrit(df, 1 - ALPHA / 2)
        low, high = float(estimate - reach), float(estimate + reach)
        p = float(2 * special.stdtr(df, -abs(estimate) / se))
        return found | {
            "low": low,
            "high": high,
            "p": p,
            "win_low": rate(low),
            "win_high": rate(high),
        }


def _summary(answers: Answers, board: _Board) -> dict[str, Any]:
    return {
        "answers": int(np.count_nonzero(~answers.implied)),
        "implied_ties": int(np.count_nonzero(answers.implied)),
        "prompts": int(answers.prompt.max()) + 1,
        "systems": board.systems(),
        "gaps": board.gaps(),
        "unlinked": sorted(set(answers.systems) - set(board.answers.systems)),
    }


def _length(answers: Answers) -> dict[str, Any] | None:
    """The effect of being twice as long, and the scores that systems would have at equal length."""
    known = ~np.isnan(answers.longer)
    if np.count_nonzero(answers.longer[known]) < FEWEST_LENGTHS:
        return None
    board = _Board(answers if known.all() else answers.take(known).linked(), length=True)
    # Where each system always writes at its own length, length and system cannot be told apart.
    x, longer = board.model.x[:, : board.count], board.answers.longer
    explained = x @ np.linalg.lstsq((x.T @ x).toarray(), x.T @ longer)[0]
    if ((longer - explained) ** 2).sum() < TWICE_AS_LONG**2:
        return None
    kept = ("system", "score", "low", "high")
    scores = [{key: row[key] for key in kept} for row in board.systems()]
    return {**(board.effect("length") or {}), "systems": scores}


def _agreement(answers: Answers) -> float | None:
    """The share of all pairs of answers to the same two outputs that name the same winner."""
    low, high = np.sort([answers.left, answers.right], axis=0)
    count = len(answers.systems)
    match = pd.factorize((answers.prompt * count + low) * count + high)[0]
    verdict = np.where(answers.left == low, answers.outcome, -answers.outcome) + 1
    alike, every = np.bincount(3 * match + verdict), np.bincount(match)
    pairs = every @ (every - 1)
    return float(alike @ (alike - 1) / pairs) if pairs else None


def _split(answers: Answers, table: pd.DataFrame, column: str) -> list[dict[str, Any]]:
    """A leaderboard for each value of a column. Answers without a value are in none."""
    if column not in table:
        raise InputError(f"The answers have no column named {column}.")
    codes, values = pd.factorize(table[column], sort=True)
    if len(values) > MOST_VALUES:
        raise InputError(
            f"{column} has {len(values):,} values; results are split by at most {MOST_VALUES}."
        )
    parts = ((str(value), answers.take(codes == n)) for n, value in enumerate(values))
    return [{"value": value, **_summary(part, _Board(part.linked()))} for value, part in parts]
