"""A study's phrases, the pairs that they make, and drawing them from a corpus."""
