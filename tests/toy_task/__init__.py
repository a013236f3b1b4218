"""A task that only the tests install: is a statement true, false or unclear?

It shows that a task needs a folder and a line of settings, and is the smallest example of one.
"""
