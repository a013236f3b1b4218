"""Template tags that every dashboard page can use."""
