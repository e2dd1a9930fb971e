"""Writing files whole or not at all, and over nothing that Foldwise did not write."""
