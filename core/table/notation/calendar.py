"""What the rules settled about a column of dates. New rows are read by it too."""

from core.table.options import Frozen


class Calendar(Frozen):
    """A bundle that records none reads by the defaults."""
