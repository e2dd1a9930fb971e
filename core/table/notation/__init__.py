"""How people write numbers, dates and gaps."""
