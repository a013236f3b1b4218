"""The studies that a new installation starts with."""
