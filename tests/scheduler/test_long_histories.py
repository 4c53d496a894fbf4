"""The short cuts for a very long history give what the long way would."""

from dataclasses import replace

import numpy as np
import pytest

from memaid.scheduler.evaluation import holdout
from memaid.scheduler.history.days import DAY_MS, now_ms
from memaid.scheduler.history.log import Log, Snapshot
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.networks.calibrated import checkpoints
from memaid.scheduler.networks.network_file import shipped
from memaid.scheduler.settings import Settings

ANSWERS = 3 * checkpoints.BLOCK + 20
NOW = now_ms()


def one_card(buttons):
    rows = [
        (NOW - (len(buttons) - day) * DAY_MS, 1, button, 1, 1, 2500, 4000, 1)
        for day, button in enumerate(buttons)
    ]
    ids = np.array([1])
    return read_history(Snapshot(Log.from_rows(rows), ids, ids, 4), Settings())


@pytest.mark.parametrize("seed", range(3))
def test_checkpoints_follow_any_edit_of_the_log_or_the_trends(seed):
    dice, network = np.random.default_rng(seed), replace(shipped("calibrated"))
    buttons = dice.choice([1, 3, 3, 4], ANSWERS)
    for _ in range(6):
        buttons[dice.integers(ANSWERS - 40) :][:30] = dice.choice([1, 3], 30)
        history = one_card(buttons.tolist())
        for trends in (Trends(), Trends.of(history.answers)):
            for row in (checkpoints.BLOCK - 1, checkpoints.BLOCK, 2 * checkpoints.BLOCK - 1, -1):
                rows = np.array([row % ANSWERS])
                together = network.remember(history, np.repeat(rows, 2), trends)[:1]
                assert np.allclose(network.remember(history, rows, trends), together, 1e-3, 1e-4)


def test_one_more_answer_replays_only_the_last_block(monkeypatch):
    network, replayed, advance = replace(shipped("calibrated")), [], checkpoints.advance
    network.remember(one_card([3] * ANSWERS), np.array([ANSWERS - 2]), Trends())

    def counting(weights, memory, inputs, steps):
        replayed.append(len(inputs))
        return advance(weights, memory, inputs, steps)

    monkeypatch.setattr(checkpoints, "advance", counting)
    network.remember(one_card([3] * ANSWERS), np.array([ANSWERS - 1]), Trends())
    assert replayed == [20]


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
