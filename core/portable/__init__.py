"""Code that `train.py` may hold. Its modules are pasted whole, so they import only libraries and each other."""
