"""What surrounds every page, and what the server does before any page runs."""
