"""Which two candidates are closest in meaning to a source sentence (Washtell)."""
