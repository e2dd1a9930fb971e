"""How sure an answer is: conformal intervals, and sets of possible classes."""
