"""A language model's surprisal as a further predictor."""
