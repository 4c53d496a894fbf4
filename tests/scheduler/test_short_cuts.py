"""The short cuts through a history give what the long way would."""

import numpy as np

from memaid.scheduler.evaluation import holdout
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.networks.network_file import shipped


def test_a_card_replayed_alone_has_the_memory_that_it_has_among_others(demo_history):
    network = shipped("calibrated")
    trends = Trends.of(demo_history.answers)
    rows = np.arange(0, len(demo_history.answers), 37)
    alone = [network.remember(demo_history, row, trends)[0] for row in rows[:, None]]
    assert np.allclose(alone, network.remember(demo_history, rows, trends), 1e-3, 1e-4)


def test_too_many_answers_to_teach_are_drawn_by_whole_cards(demo_history, monkeypatch):
    answers = demo_history.answers
    earlier = answers.id < np.median(answers.id)
    assert np.array_equal(holdout.drawn_from(demo_history, earlier).answers.id, answers.id[earlier])

    monkeypatch.setattr(holdout, "MOST_TAUGHT", most := int(earlier.sum()) // 2)
    part = holdout.drawn_from(demo_history, earlier)
    assert 0.7 * most < len(part.answers) < 1.3 * most
    assert part.size == earlier.sum()
    theirs = earlier & np.isin(answers.card, part.answers.card)
    assert np.array_equal(part.answers.id, answers.id[theirs])
