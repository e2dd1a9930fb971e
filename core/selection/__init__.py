"""Searching for a good subset of columns."""
