"""Simulating a study before it opens, to see its power, duration and cost."""
