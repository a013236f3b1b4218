"""Recruiting and paying through Prolific's API."""
