"""What the rules settled about a column of dates. New rows are read by it too."""

from typing import Literal

from core.table.options import Frozen

Respelling = Literal["date_spellings", "zone_names", "places", "short_dates", "months", "month_numbers"]
FIRST_YEAR = 1969


class Clock(Frozen):
    """Times keep the hour on their own clock. One in UTC has lost that, and training may tell what it was."""

    offsets: tuple[str, ...] | None = None
    """Those in training, such as `+01:00` and `Z`. None if no time had a zone."""
    zone: str | None = None
    """A zone that gives each time in training its offset."""
    known: tuple[str, ...] = ()
    """Where each period starts and ends, in UTC, in which all such zones agree. Empty if there is no doubt."""


class Calendar(Frozen):
    """A bundle that records none reads by the defaults."""

    respellings: tuple[Respelling, ...] = ()
    """The further ways in which a date may be written."""
    first_year: int = FIRST_YEAR
    """Of the hundred that a two-digit year can mean."""
    serials: tuple[int, int] | None = None
    """The least and the greatest number that counts days as a spreadsheet does."""
    had_serials: bool = False
    had_months: bool = False
    """Whether training wrote months, and no days."""
    years: tuple[int, int] | None = None
    """The first and the last in training."""
    clock: Clock | None = None
    """None if times with a zone become UTC."""
