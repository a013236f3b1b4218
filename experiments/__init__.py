"""Studies, their items, gold and settings, and what a task must provide."""
