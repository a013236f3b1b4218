"""Template tags that show what annotators have earned."""
