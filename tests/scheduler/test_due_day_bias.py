"""Choosing a day must even out the load without changing what the intervals mean."""

from collections import Counter

import numpy as np
import pytest

from memaid.scheduler.intervals.due_day import Calendar, DayRequest, counted_in

MONDAY = 739_621
ANY_LENGTH = (1, 36500)


def test_evening_out_the_load_neither_stretches_nor_shrinks_intervals():
    """In steady study, later days are always the emptier ones."""
    random, load, ratios = np.random.default_rng(0), Counter(), []
    for today in range(MONDAY, MONDAY + 120):
        calendar = Calendar(today, counted_in(load))
        for interval, seed in random.integers((3, 0), (40, 10**6), (40, 2)).tolist():
            given = calendar.choose(DayRequest(today, interval, ANY_LENGTH, ANY_LENGTH, seed))
            load[today + given] += 1
            ratios.append(given / interval)
    assert np.mean(ratios[len(ratios) // 2 :]) == pytest.approx(1, abs=0.03)


def test_a_backlog_is_spread_in_proportion_to_easy_days():
    calendar = Calendar(MONDAY, counted_in({}), (1, 1, 1, 1, 1, 0.5, 0))
    days = Counter(calendar.spread(110, 7))
    assert [days[MONDAY + weekday] for weekday in range(7)] == [20] * 5 + [10, 0]
