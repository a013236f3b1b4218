"""Phrase scores that draw on opponents, shared words and predictors as well as own answers."""
