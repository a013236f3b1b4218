"""Models that researchers write themselves. See docs/own-models.md."""
