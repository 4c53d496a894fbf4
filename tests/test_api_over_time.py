from datetime import datetime

import numpy as np
import pytest
from cards import DAY_MS

from memaid.api import Scheduler


def at(day, hour):
    return int(datetime(2024, 6, day, hour).timestamp() * 1000)


def test_a_day_ends_at_four_in_the_morning():
    def after_a_second_answer(time):
        scheduler = Scheduler()
        scheduler.answer([1], at(10, 12), 3, 1)
        scheduler.answer([1], time, 3, 1)
        return scheduler.recall([1], time + 30 * DAY_MS)[0]

    evening, night, morning = map(after_a_second_answer, (at(10, 23), at(11, 3), at(11, 5)))
    assert night == pytest.approx(evening)
    assert morning != pytest.approx(evening)


def test_what_is_learned_applies_to_the_cards_already_answered(tmp_path):
    cards = np.arange(1, 101)

    def study(scheduler):
        for day, buttons in (
            (1, 3),
            (3, np.where(cards % 2, 1, 3)),
            (6, np.where(cards % 2, 1, 3)),
        ):
            scheduler.answer(cards, at(day, 12), buttons, 2)
        return scheduler

    learner = study(Scheduler())
    before = learner.recall(cards, at(20, 12))
    learner.learn()
    learner.export(path := tmp_path / "network.json")
    after = learner.recall(cards, at(20, 12))
    assert after != pytest.approx(before, abs=0.01)
    assert after == pytest.approx(
        study(Scheduler(network=path)).recall(cards, at(20, 12)), abs=1e-3
    )
