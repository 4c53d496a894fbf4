"""Study days: `date.toordinal()` of the local date, which changes at the rollover hour."""

import time
from datetime import datetime, timedelta

import numpy as np

from ..table import Ints, previous

DAY_MS = 86_400_000
# Every time zone and clock change falls on a quarter hour, so no day starts inside one.
_QUARTER_HOUR_MS = 900_000
# Windows converts only the years 1970 to 3000, and a damaged log can hold anything.
_CONVERTIBLE_MS = (2 * DAY_MS, 365_000 * DAY_MS)


def now_ms() -> int:
    return int(time.time() * 1000)


def day_of(epoch_ms: int, rollover_hour: int) -> int:
    epoch_ms = min(max(epoch_ms, _CONVERTIBLE_MS[0]), _CONVERTIBLE_MS[1])
    return (datetime.fromtimestamp(epoch_ms // 1000) - timedelta(hours=rollover_hour)).toordinal()


def days_of(epoch_ms: Ints, rollover_hour: int) -> Ints:
    """Quick for times in order, where many in a row share a quarter hour."""
    quarters = epoch_ms // _QUARTER_HOUR_MS
    changes = quarters != previous(quarters)
    changes[:1] = True
    days = [day_of(start * _QUARTER_HOUR_MS, rollover_hour) for start in quarters[changes].tolist()]
    each: Ints = np.array(days, dtype=np.int64)[changes.cumsum() - 1]
    return each
