"""Study days across both changes of the clock. A process keeps its zone, so each has its own."""

import os
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from anki.collection import Collection
from systems import WINDOWS, in_a_new_python, needs_libfaketime

from memaid.scheduler.history.days import days_of

from harness.clock import FAKETIME

HOUR, DAY = 3600, 86_400
YEAR = int(datetime(2025, 1, 1, tzinfo=UTC).timestamp())
ZONES = {
    "New York": "EST5EDT,M3.2.0,M11.1.0",
    "Santiago, at midnight": "AAA4BBB,M9.1.6/24,M4.1.6/24",
    "Lord Howe, by half an hour": "AAA-10:30BBB-11,M10.1.0,M4.1.0",
    "as a week of Unix time begins": "AAA0BBB,M3.5.4/0,M10.5.4/1",
}


@pytest.fixture(params=["the system's"] if WINDOWS else ZONES)
def zone(request):
    """As environment variables."""
    if not WINDOWS:
        return {"TZ": ZONES[request.param]}
    if not clock_changes():
        pytest.skip("on Windows Anki follows the system's zone, which has no daylight saving")
    return {}


def clock_changes():
    """The whole hour of UTC before each."""

    def offset(second):
        return datetime.fromtimestamp(second).replace(tzinfo=UTC).timestamp() - second

    return [s for s in range(YEAR, YEAR + 365 * DAY, HOUR) if offset(s) != offset(s + HOUR)]


def around_the_changes(*, days, step):
    """The first second of each step, and the one before it."""
    forward, back = clock_changes()
    around = np.arange(-days * DAY, days * DAY, step)
    return np.sort(np.add.outer([forward - 1, forward, back - 1, back], around).ravel())


def set_clock_options(col, rollover_hour):
    """Has Anki note again how far from UTC the collection was created."""
    preferences = col.get_preferences()
    preferences.scheduling.rollover = rollover_hour
    for preferences.scheduling.new_timezone in (False, True):
        col.set_preferences(preferences)


def compare_with_datetime():
    seconds = around_the_changes(days=9, step=HOUR // 2)
    sparse = np.arange(YEAR, YEAR + 3650 * DAY, 17 * DAY + HOUR)
    for moments in (seconds, np.random.default_rng(0).permutation(seconds), sparse):
        for hour in (0, 1, 2, 3, 4, 23):
            local = [datetime.fromtimestamp(second) for second in moments.tolist()]
            expected = [(moment - timedelta(hours=hour)).toordinal() for moment in local]
            assert days_of(moments * 1000 + 999, hour).tolist() == expected
    half_hours = Counter(days_of(np.arange(YEAR, YEAR + 365 * DAY, HOUR // 2) * 1000, 4).tolist())
    return sorted(count / 2 for count in list(half_hours.values())[1:-1] if count != 48)


def test_days_are_those_of_datetime_and_one_is_short_and_one_long(zone):
    assert in_a_new_python(compare_with_datetime, **zone) in ([23, 25], [23.5, 24.5])


def days_since_creation(path):
    """Anki counts from the date of creation, whatever the hour, so days change at midnight."""
    seconds, ankis = around_the_changes(days=1, step=HOUR // 2), []
    with closing(Collection(path)) as col:
        for second in seconds.tolist():
            col.crt = second
            set_clock_options(col, 0)
            ankis.append(col.sched.today)
        now = col.sched.day_cutoff - 1
    days = days_of(np.append(seconds, now) * 1000, 0)
    return (days[-1] - days[:-1]).tolist(), ankis


def test_anki_counts_as_many_days_since_any_moment(zone, tmp_path):
    ours, ankis = in_a_new_python(days_since_creation, tmp_path / "collection.anki2", **zone)
    assert ours == ankis


def days_as_the_clock_runs(path):
    seconds, ankis = around_the_changes(days=1, step=HOUR // 2), []
    with closing(Collection(path)) as col:
        col.crt = YEAR + DAY // 2
        for second in seconds.tolist():
            os.environ["FAKETIME"] = str(second)
            assert time.time() == second
            set_clock_options(col, 4)
            ankis.append(col.sched.today)
    return (days_of(seconds * 1000, 4) - ankis).tolist()


@needs_libfaketime
def test_a_new_day_starts_when_ankis_does(tmp_path):
    clock = {"LD_PRELOAD": str(FAKETIME), "FAKETIME_FMT": "%s", "FAKETIME": str(YEAR)}
    clock |= {"FAKETIME_NO_CACHE": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
    path = tmp_path / "collection.anki2"
    created = in_a_new_python(days_as_the_clock_runs, path, TZ=ZONES["New York"], **clock)
    assert set(created) == {datetime.fromtimestamp(YEAR, UTC).toordinal()}
