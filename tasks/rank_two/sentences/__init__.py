"""A study's sentences, the candidate sets that they make, and drawing them from a corpus."""
