"""The researcher's view of a collection: progress, people, items and payments."""
