"""Long work, in worker processes that can be stopped."""
