"""The analysis of ratings. See docs/rating.md."""
