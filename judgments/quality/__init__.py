"""Telling careful annotators from careless ones, by gold and by their habits."""
