"""Adding answers that were collected elsewhere, and undoing that."""
