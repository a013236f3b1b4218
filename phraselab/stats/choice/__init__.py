"""The models and tests of a study in which people chose one of two phrases."""
