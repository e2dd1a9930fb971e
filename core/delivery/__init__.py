"""Everything that leaves with the user: the bundle, checked in a fresh process, with its script and report."""
