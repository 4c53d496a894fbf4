import itertools

import numpy as np
import pytest

from memaid.scheduler.history.moving_sums import MovingSums


def test_moving_sums_are_those_of_the_latest_events_however_they_were_added():
    random = np.random.default_rng(0)
    day, values = np.sort(random.integers(1, 40, 600)), random.random((600, 2))
    group = random.choice([0, 7, 1_700_000_000_000], 600)
    sums = MovingSums.empty(size=25, width=2)
    for part in np.split(np.arange(600), np.sort(random.integers(0, 600, 30))):
        sums = sums.extended(day[part], values[part], group[part])
    for asked_day, asked_group in itertools.product(range(42), [0, 5, 7, 1_700_000_000_000]):
        expected = values[(day < asked_day) & (group == asked_group)][-25:].sum(axis=0)
        assert sums.before(np.array([asked_day]), asked_group)[0] == pytest.approx(expected)
