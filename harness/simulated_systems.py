"""Simulated answers about systems whose true scores are known."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit


@dataclass(frozen=True)
class World:
    """Systems, and how prompts and people differ. All figures are in log-odds."""

    quality: np.ndarray
    output_sd: float | np.ndarray = 1.0  # of a system's outputs over prompts: one, or one each
    taste_sd: float = 0.0  # of an annotator's liking for a system
    side: float = 0.1
    side_sd: float = 0.3  # over annotators
    margin: float = 0.8  # of a tie

    def answers(
        self,
        prompt: np.ndarray,
        left: np.ndarray,
        right: np.ndarray,
        annotators: int,
        draw: np.random.Generator,
    ) -> pd.DataFrame:
        """An answer to each match, with outputs and people that are drawn afresh."""
        systems, count = len(self.quality), len(prompt)
        outputs = self.quality + self.output_sd * draw.normal(size=(prompt.max() + 1, systems))
        tastes = draw.normal(0, self.taste_sd, (annotators, systems))
        person = draw.integers(annotators, size=count)
        lead = outputs[prompt, left] - outputs[prompt, right]
        lead += tastes[person, left] - tastes[person, right]
        lead += draw.normal(self.side, self.side_sd, annotators)[person] + draw.logistic(size=count)
        winner = np.select([lead > self.margin, lead <= -self.margin], ["left", "right"], "tie")
        columns = {"prompt": prompt, "annotator": person, "left": left, "right": right}
        return pd.DataFrame({**columns, "winner": winner})

    def true_scores(self) -> np.ndarray:
        """The scores that endless prompts and people would give, with all systems meeting alike."""
        systems = len(self.quality)
        left, right = np.nonzero(~np.eye(systems, dtype=bool))
        own = np.broadcast_to(self.output_sd, systems) ** 2 + self.taste_sd**2
        nodes, weights = np.polynomial.hermite_e.hermegauss(40)
        lead = np.sqrt(own[left] + own[right] + self.side_sd**2)[:, None] * nodes
        lead += (self.quality[left] - self.quality[right] + self.side)[:, None]
        wins, losses = (expit(s * lead - self.margin) @ weights / weights.sum() for s in (1, -1))

        def loss(parameters: np.ndarray) -> float:
            lead = parameters[left] - parameters[right] + parameters[-2]
            win, lose = (expit(s * lead - self.margin * parameters[-1] ** 2) for s in (1, -1))
            tie = np.maximum(1 - win - lose, 1e-12)
            return -(wins @ np.log(win) + losses @ np.log(lose) + (1 - wins - losses) @ np.log(tie))

        scores = minimize(loss, np.r_[self.quality, 0, 1]).x[:systems]
        return scores - scores.mean()
