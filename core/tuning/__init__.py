"""Searching for the parameters that score best, and judging the search itself fairly."""
