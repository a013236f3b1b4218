"""A study's power and reliability at several sizes, before it is run."""
