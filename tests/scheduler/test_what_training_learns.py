from dataclasses import replace

import numpy as np
import pytest

from memaid.scheduler.history.answers import History
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.networks.calibrated.likelihood import log_loss
from memaid.scheduler.networks.network import TrainingRecord
from memaid.scheduler.networks.network_file import shipped
from memaid.scheduler.settings import Settings


@pytest.fixture(scope="module")
def answers(demo_history):
    """Card ids come from the clock and decide which answers are held back, so they are fixed."""
    answers = demo_history.answers
    return replace(answers, card=np.unique(answers.card, return_inverse=True)[1] + 1)


def trained_on(answers):
    start = shipped("calibrated")
    return start.trained(History.of(answers), Settings(), start=start)


def test_a_short_history_improves_the_network_and_is_not_learned_by_heart(answers):
    history, trends = History.of(answers), Trends.of(answers)
    times = np.sort(answers.id[answers.is_test])
    later = np.flatnonzero(answers.is_test & (answers.id > times[400]))

    def loss(network):
        return log_loss(network.predict(history, later, trends), answers.passed[later]).mean()

    losses = [loss(trained_on(answers[answers.id <= times[tests]])) for tests in (60, 100, 400)]
    assert np.mean(losses) < 0.997 * loss(shipped("calibrated"))


def test_recent_answers_count_for_more_than_old_ones(answers):
    """Copies of one card, up to its first review. A quarter recall it, either early or late."""
    starts = History.of(answers).starts[:-1]
    start = starts[~answers.is_test[starts + 1] & answers.is_test[starts + 2]][0]
    number, row = np.divmod(np.arange(3 * 400), 3)
    copies = answers[start + row]
    copies = replace(copies, card=number + 1, id=copies.id + number)
    reviews = np.flatnonzero(copies.is_test)

    def expected_recall(recalled):
        studied = replace(copies, grade=np.where(row == 2, np.where(recalled, 4, 1), copies.grade))
        return trained_on(studied).predict(History.of(studied), reviews, Trends.of(studied)).mean()

    improving, slipping = expected_recall(number >= 300), expected_recall(number < 100)
    assert improving > slipping + 0.03


@pytest.mark.parametrize(("known", "growth"), [(1000, 100), (100_000, 2000)])
def test_training_is_due_when_the_log_has_grown_by_a_tenth_or_by_2000_answers(known, growth):
    network = replace(shipped("calibrated"), record=TrainingRecord(1, known, "same"))
    assert not network.needs_training(known + growth - 1, "same")
    assert network.needs_training(known + growth, "same")
