"""Finding the best model that a time budget allows, with a score that allows for the finding."""
