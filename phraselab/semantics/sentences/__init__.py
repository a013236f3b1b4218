"""Measures of how similar two sentences are."""
