"""The recipe that every click edits, and the parameter kinds that the catalogs describe themselves with."""
