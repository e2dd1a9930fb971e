"""Ways in which the features, or the choice and order of the rows, tell the target."""
