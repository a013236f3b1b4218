"""Rating: people place one text at a time on a scale. See docs/rating.md."""
