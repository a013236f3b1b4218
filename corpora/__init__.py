"""Stored corpora, with their semantic spaces and sentence measures."""
