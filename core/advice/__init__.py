"""What would make a score a lie, how to mend it, and what each step is worth."""
