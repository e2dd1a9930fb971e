"""Segments of a table: whether it has any, how many, and what sets each apart."""
