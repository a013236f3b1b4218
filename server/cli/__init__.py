"""A module for each command. Its `run` does the work, and `describe` words the result."""
