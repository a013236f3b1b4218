"""Putting a study's trials to a language model. See docs/model-judge.md."""
