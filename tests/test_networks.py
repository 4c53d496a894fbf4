from dataclasses import replace

import numpy as np
import pytest

from memaid.scheduler import classic
from memaid.scheduler.calibrated import ladders, training
from memaid.scheduler.calibrated.likelihood import (
    Lessons,
    instructive_cards,
    log_loss,
    loss_and_gradients,
)
from memaid.scheduler.calibrated.recurrence import MEMBERS
from memaid.scheduler.errors import CancelledError, no_progress
from memaid.scheduler.grades import GOOD
from memaid.scheduler.history import History
from memaid.scheduler.network_file import shipped
from memaid.scheduler.planner import Planner
from memaid.scheduler.settings import NETWORKS, Settings
from memaid.scheduler.simulation import ladder
from memaid.scheduler.trends import Trends

DEFAULTS = Settings()


def assert_gradients_match_finite_differences(loss_and_gradients_at, weights):
    random, gradients = np.random.default_rng(0), loss_and_gradients_at(weights)[1]
    for name, array in weights.items():
        for _ in range(3):
            direction = random.standard_normal(array.shape)
            up, down = (
                loss_and_gradients_at(weights | {name: array + e * direction})[0]
                for e in (1e-6, -1e-6)
            )
            assert np.sum(gradients[name] * direction) == pytest.approx(
                (up - down) / 2e-6, rel=1e-4, abs=1e-8
            )


def trained(kind, history, settings=DEFAULTS):
    return shipped(kind).trained(history, settings, start=shipped(kind))


def good_ladder(network, history, settings=DEFAULTS):
    planner = Planner(
        network, settings, Trends(history.answers), int(history.answers.day.max()) + 1
    )
    return ladder(planner, [GOOD] * 8, 0.9)


@pytest.fixture(scope="module")
def tuned(sample_history):
    return trained("calibrated", sample_history)


def test_classic_gradients():
    batch = classic.starting_samples()[:50]
    assert_gradients_match_finite_differences(
        lambda weights: classic.loss_and_gradients(weights, batch), shipped("classic").weights
    )


def test_calibrated_gradients(sample_history):
    answers, random = sample_history.answers, np.random.default_rng(0)
    trends, weight = (
        Trends(answers),
        answers.is_test[:, None] * random.random((len(answers), MEMBERS)),
    )
    lessons = Lessons.joined(
        [
            Lessons.of(sample_history, instructive_cards(sample_history)[:30], weight, trends),
            ladders.ladders(
                answers.day[:8], answers.deck[:8], trends, random, weight=50, floor_until=60
            ),
        ]
    )
    rows = replace(
        lessons.rows, **{name: c.astype(float) for name, c in vars(lessons.rows).items()}
    )
    assert_gradients_match_finite_differences(
        lambda weights: loss_and_gradients(
            weights, rows, lessons.cards, np.random.default_rng(1), noise=0.3
        ),
        shipped("calibrated").weights,
    )


@pytest.mark.parametrize("kind", NETWORKS)
def test_one_more_answer_equals_replaying_the_log(kind, sample_history):
    network, answers, trends = shipped(kind), sample_history.answers, Trends(sample_history.answers)
    rows = np.random.default_rng(0).integers(0, len(answers), 500)
    before = network.remember(sample_history, np.where(answers.first[rows], -1, rows - 1), trends)
    after = network.answer(before, answers[rows].situation, answers.grade[rows], trends)
    assert after == pytest.approx(
        network.remember(sample_history, rows, trends), rel=1e-3, abs=1e-5
    )


def test_curves_only_fall_and_meet_the_retention_on_the_day(tuned, sample_history):
    memory = tuned.remember(
        sample_history, sample_history.last_rows, Trends(sample_history.answers)
    )
    recall = np.array(
        [tuned.recall(memory, np.full(len(memory), days)) for days in np.geomspace(0.1, 36500, 30)]
    )
    assert np.all(np.diff(recall, axis=0) < 0)
    retention = np.random.default_rng(0).uniform(0.7, 0.95, len(memory))
    days = tuned.days(memory, retention)
    assert tuned.recall(memory, days)[days > 0.011] == pytest.approx(
        retention[days > 0.011], abs=1e-6
    )


def test_a_prediction_uses_nothing_later_than_the_cards_last_answer(tuned, sample_history):
    answers = sample_history.answers
    cut = np.median(answers.id)
    rows = np.flatnonzero(answers.is_test & (answers.id >= cut) & (np.roll(answers.id, 1) < cut))
    altered = History.of(
        replace(
            answers, grade=np.where(answers.id >= cut, 1, answers.grade), given=answers.given * 0
        )
    )
    assert len(rows) > 100
    assert tuned.predict(altered, rows, Trends(altered.answers)) == pytest.approx(
        tuned.predict(sample_history, rows, Trends(answers)), abs=1e-5
    )


def test_training_improves_predictions_of_later_answers(sample_history):
    answers = sample_history.answers
    cut = np.quantile(answers.id, 0.7)
    rows = np.flatnonzero(answers.is_test & (answers.id >= cut))
    before, after = (
        log_loss(
            network.predict(sample_history, rows, Trends(answers)), answers.passed[rows]
        ).mean()
        for network in (
            shipped("calibrated"),
            trained("calibrated", History.of(answers[answers.id < cut])),
        )
    )
    assert after < before


def test_worse_weights_are_not_kept(tuned, sample_history):
    reckless = training.Schedule(steps=5, rate=3.0)
    assert (
        training.tune(tuned.weights, sample_history, tuned.weights, reckless, no_progress)
        is tuned.weights
    )


def test_an_answer_held_back_now_was_held_back_at_every_earlier_training(sample_history):
    tests = np.flatnonzero(sample_history.answers.is_test)
    tests = tests[np.argsort(sample_history.answers.id[tests])]
    for then, now in ((100, 130), (2000, 2300), (5000, 5400)):
        held_then, held_now = (training.held_back(sample_history, tests[:n]) for n in (then, now))
        assert held_now[:then].any()
        assert not np.any(held_now[:then] & ~held_then)


@pytest.mark.parametrize("kind", NETWORKS)
def test_training_can_be_cancelled(kind, sample_history):
    def cancel_halfway(share):
        if share > 0.2:
            raise CancelledError

    with pytest.raises(CancelledError):
        shipped(kind).trained(
            sample_history, DEFAULTS, start=shipped(kind), progress=cancel_halfway
        )


def test_good_answers_give_believable_intervals(tuned, sample_history):
    days = good_ladder(tuned, sample_history).days[:, GOOD]
    assert np.all(np.diff(days) > 0)
    assert 60 <= days[-1] < 10_000


@pytest.mark.parametrize("grade", [1, 3, 4, 5])
def test_a_higher_factor_lengthens_calibrated_intervals_at_once(grade, tuned, sample_history):
    factors = list(DEFAULTS.grade_factors)
    factors[grade] *= 2
    usual = good_ladder(tuned, sample_history)
    raised = good_ladder(tuned, sample_history, Settings(grade_factors=tuple(factors)))
    assert np.all(raised.wanted[0] > usual.wanted[0])
    assert np.all(raised.days >= usual.days)


def test_expected_factor(tuned):
    presses = np.array([[7.0, 20, 60, 20]])
    assert tuned.factor(presses, np.array([0.9]), DEFAULTS) == pytest.approx(
        0.1 * 0.55 + 0.9 * (0.2 * 0.85 + 0.6 + 0.2 * 1.2)
    )


def test_a_changed_factor_applies_to_classics_past_samples(sample_history):
    usual = trained("classic", sample_history)
    doubled = Settings(grade_factors=tuple(2 * factor for factor in DEFAULTS.grade_factors))
    assert usual.needs_training(usual.learned.answers, usual.lesson(doubled, 0))
    retrained = usual.trained(sample_history, doubled, start=shipped("classic"))
    inputs = np.array([[10.0, 10, 2, 4]])
    assert retrained.days(inputs, None) / usual.days(inputs, None) == pytest.approx(2, rel=0.15)
