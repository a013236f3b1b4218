"""Deciding which item each annotator gets next, and storing the answer."""
