"""From a column's texts to its kind, its values and its spelling."""
