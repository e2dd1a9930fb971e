"""The parts of pages, each about one subject."""
