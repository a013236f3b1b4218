"""Ranks systems from pairwise answers, with intervals for new prompts. See docs/compare.md."""

from phraselab.stats.leaderboard.results import leaderboard

__all__ = ["leaderboard"]
