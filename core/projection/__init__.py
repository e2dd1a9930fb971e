"""Views of the training rows on two or three axes."""
