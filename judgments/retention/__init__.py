"""Removing a study's platform ids and free text, on request or when its period is over."""
