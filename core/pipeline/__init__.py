"""From a table and a recipe to rows, splits and a fitted scikit-learn pipeline."""
