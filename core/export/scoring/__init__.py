"""Scoring new rows with a bundle."""
