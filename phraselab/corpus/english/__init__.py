"""The built-in tagger and lemmatiser for English."""
