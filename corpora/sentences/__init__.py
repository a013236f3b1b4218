"""Comparing sentences by measures that are computed from a corpus."""
