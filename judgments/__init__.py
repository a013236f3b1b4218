"""Annotators and their answers: joining, assignment, quality control and pay."""
