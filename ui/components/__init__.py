"""Widgets, forms, charts and text, which know of no page."""
