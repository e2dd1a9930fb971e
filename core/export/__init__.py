"""The bundle: a pickle that needs no Foldwise, and what goes with it."""
