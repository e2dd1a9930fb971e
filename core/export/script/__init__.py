"""`train.py`: the compiled pipeline, written out as a script that needs no Foldwise."""
