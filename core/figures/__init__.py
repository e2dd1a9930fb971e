"""Plotly figures from core's results, each with a sentence and the numbers behind it."""
