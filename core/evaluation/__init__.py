"""Scoring a recipe on rows that it was not fitted on."""
