"""Selecting columns in ways that scikit-learn has no class for."""
