"""Study days: `date.toordinal()` of the local date, which changes at the rollover hour."""

import time
from datetime import date, datetime, timedelta

import numpy as np

from ..table import Ints, ranges

DAY_MS = 86_400_000
_WEEK_MS = 7 * DAY_MS  # no clock is changed and changed back within one
_FIRST_DAY = date(1970, 1, 1).toordinal()
_FEW = 40
# Windows converts only the years 1970 to 3000, and a damaged log can hold anything.
_CONVERTIBLE_MS = (2 * DAY_MS, 365_000 * DAY_MS)


def now_ms() -> int:
    return int(time.time() * 1000)


def day_of(epoch_ms: int, rollover_hour: int) -> int:
    epoch_ms = min(max(epoch_ms, _CONVERTIBLE_MS[0]), _CONVERTIBLE_MS[1])
    return (datetime.fromtimestamp(epoch_ms // 1000) - timedelta(hours=rollover_hour)).toordinal()


def midnight_of(day: int) -> int:
    """In ms."""
    return int(datetime.fromordinal(day).timestamp() * 1000)


def days_of(epoch_ms: Ints, rollover_hour: int) -> Ints:
    """Quick for times in order, where many in a row share a week and so a distance from UTC."""
    if len(epoch_ms) <= _FEW:
        return np.array([day_of(ms, rollover_hour) for ms in epoch_ms.tolist()], np.int64)
    epoch_ms = epoch_ms.clip(*_CONVERTIBLE_MS)
    weeks = epoch_ms // _WEEK_MS
    starts = np.flatnonzero(np.diff(weeks, prepend=-1))
    lengths = np.diff(starts, append=len(weeks))
    bounds = np.stack([weeks[starts], weeks[starts] + 1]) * _WEEK_MS
    opening, closing = (
        np.array([time.localtime(second).tm_gmtoff for second in (ms // 1000).tolist()])
        for ms in bounds.clip(*_CONVERTIBLE_MS)
    )
    shift = np.repeat(1000 * (opening - 3600 * rollover_hour), lengths)
    days: Ints = (epoch_ms + shift) // DAY_MS + _FIRST_DAY
    changing = ranges(starts[opening != closing], lengths[opening != closing])
    days[changing] = [day_of(ms, rollover_hour) for ms in epoch_ms[changing].tolist()]
    return days
