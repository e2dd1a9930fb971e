"""Offsets from UTC, and the zone that they point to."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.table.notation.calendar import Clock
from core.table.notation.spelling import Repair

ZONE = r" ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)"
_TIME = r":\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?"
WITHOUT_ZONE: Repair = (f"({_TIME}){ZONE}$", r"\1")
_UTC = {"Z": "Z|UTC|GMT", "+00:00": "[+-]00(?::?00)?"}
_WELL_KNOWN = ("New_York", "Chicago", "Denver", "Los_Angeles", "London", "Berlin", "Athens", "Sydney", "Auckland")
"""Where several zones fit, these give the name."""
_NEVER = np.datetime64("NaT", "us")
_HORIZON = np.timedelta64(5 * 365, "D")


def offsets_of(texts: pa.Array) -> np.ndarray:
    """For each time, `Z`, an offset such as `+01:00`, or the empty text."""
    marks = pc.struct_field(pc.extract_regex(texts, f"{_TIME}(?P<zone>{ZONE})$"), 0).fill_null("").dictionary_encode()
    plain = [_plain(mark.strip()) for mark in marks.dictionary.to_pylist()]
    return np.array(plain, "U6")[marks.indices.to_numpy()]


def _plain(mark: str) -> str:
    if not mark or mark.isalpha():
        return mark and "Z"
    return f"{mark[:3]}:{mark[3:].lstrip(':') or '00'}".replace("-00:00", "+00:00")


def ahead(offsets: np.ndarray) -> np.ndarray:
    """How far each clock is ahead of UTC. NaT for an offset that there cannot be."""
    codes, distinct = pd.factorize(offsets)
    noon = "2000-01-01T12:00"
    moments = pd.to_datetime([noon + each for each in distinct], format="ISO8601", utc=True, errors="coerce")
    return (np.datetime64(noon, "us") - moments.tz_localize(None).to_numpy())[codes]


def in_utc(clock: Clock) -> tuple[str, ...]:
    """The offsets that stand for UTC, and not for a clock of the time's own."""
    if clock.offsets is None:
        return ()
    return tuple(offset for offset in _UTC if clock.zone or offset not in clock.offsets)


def utc_pattern(clock: Clock) -> str:
    return f".*{_TIME} ?(?:{'|'.join(_UTC[offset] for offset in in_utc(clock))})"


def on_clock(times: np.ndarray, offsets: np.ndarray, clock: Clock | None) -> np.ndarray:
    """From the times as they are written. NaT for one in UTC whose own clock is not known."""
    if not (offsets != "").any():
        return times
    if clock is None:
        return times - ahead(offsets)
    utc, times = np.isin(offsets, in_utc(clock)), times.copy()
    moments = times[utc]
    times[utc] = _shown(moments, clock.zone) if clock.zone else _NEVER
    if clock.known:
        within = np.searchsorted(np.array(clock.known, "datetime64[us]"), moments, side="right") % 2 == 1
        times[utc] = np.where(within, times[utc], _NEVER)
    return times


def clock_of(times: np.ndarray, offsets: np.ndarray) -> Clock:
    """What these times, each with an offset, tell of their zone."""
    clock, moments = Clock(offsets=sorted(pd.unique(offsets))), times - ahead(offsets)
    order = np.argsort(moments)
    moments, times, offsets = moments[order], times[order], offsets[order]
    changes = np.flatnonzero(offsets[1:] != offsets[:-1])[:200]
    some = np.unique([*np.linspace(0, len(times) - 1, 200, dtype=int), *changes, *(changes + 1)])
    fitting = _fitting(moments[some], times[some])
    if not len(changes):
        clock = clock.but(zone=f"UTC{offsets[0]}")
    elif fitting and (_shown(moments, fitting[0]) == times).all():
        clock = clock.but(zone=fitting[0])
    if not clock.zone or not fitting or np.isin(offsets, list(_UTC)).any():
        return clock
    days = np.arange(moments[0] - _HORIZON, moments[-1] + _HORIZON, dtype="datetime64[D]") + np.timedelta64(12, "h")
    probes = np.union1d(days, moments[some])
    own = _shown(probes, clock.zone)
    agreed = np.logical_and.reduce([_shown(probes, zone) == own for zone in fitting])
    if agreed.all():
        return clock
    starts, ends = np.flatnonzero(np.diff(agreed, prepend=False, append=False)).reshape(-1, 2).T
    edges = np.column_stack([probes[starts], probes[ends - 1] + np.timedelta64(1, "m")]).ravel()
    return clock.but(known=[edge.replace("T", " ") for edge in np.datetime_as_string(edges, "m")])


@cache
def zone_names() -> list[str]:
    names = (name for name in available_timezones() if "/" in name)
    return sorted(names, key=lambda name: (name.rpartition("/")[2] not in _WELL_KNOWN, name))


def _fitting(moments: np.ndarray, times: np.ndarray) -> list[str]:
    """The zones whose clocks showed these times at these moments."""
    if not np.datetime64("1900") < moments[0] <= moments[-1] < np.datetime64("2200"):
        return []
    pairs = list(zip(pd.DatetimeIndex(moments, tz="UTC").to_pydatetime(), (times - moments).tolist(), strict=True))
    zones = map(ZoneInfo, zone_names())
    return [zone.key for zone in zones if all(at.astimezone(zone).utcoffset() == offset for at, offset in pairs)]


def _shown(moments: np.ndarray, zone: str) -> np.ndarray:
    return pd.DatetimeIndex(moments, tz="UTC").tz_convert(zone).tz_localize(None).to_numpy()
