from dataclasses import replace

import numpy as np
import pytest

from memaid.scheduler.errors import CancelledError, no_progress
from memaid.scheduler.grades import GOOD
from memaid.scheduler.history.answers import History
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.intervals.calibrated_policy import CalibratedPolicy
from memaid.scheduler.intervals.rule import RULE
from memaid.scheduler.networks import classic
from memaid.scheduler.networks.calibrated import growth_prior, training
from memaid.scheduler.networks.calibrated.grade_order import order_loss_and_gradients
from memaid.scheduler.networks.calibrated.inputs import Inputs
from memaid.scheduler.networks.calibrated.likelihood import (
    Examples,
    instructive_cards,
    log_loss,
    loss_and_gradients,
)
from memaid.scheduler.networks.calibrated.recurrence import GATES, MEMBERS, TERMS, UNITS, forward
from memaid.scheduler.networks.network_file import shipped
from memaid.scheduler.settings import NETWORKS, Settings
from memaid.scheduler.simulation.preview import good_run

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


def goods(network, history, settings=DEFAULTS):
    policy = CalibratedPolicy(network, settings, Trends.of(history.answers))
    return good_run(
        policy, network, today=int(history.answers.day.max()) + 1, retention=0.9, days=8
    )


@pytest.fixture(scope="module")
def tuned(demo_history):
    return trained("calibrated", demo_history)


def test_classic_gradients():
    batch = classic.starting_examples()[:50]
    assert_gradients_match_finite_differences(
        lambda weights: classic.loss_and_gradients(weights, batch), shipped("classic").weights
    )


def test_calibrated_gradients(demo_history):
    answers, random = demo_history.answers, np.random.default_rng(0)
    trends, weight = (
        Trends.of(answers),
        answers.is_test[:, None] * random.random((len(answers), MEMBERS)),
    )
    examples = Examples.joined(
        [
            Examples.of(demo_history, instructive_cards(demo_history)[:30], weight, trends),
            growth_prior.imagined_cards(
                answers.day[:8], answers.deck[:8], trends, random, weight=50, floor_until=60
            ),
        ]
    )
    rows = replace(
        examples.rows, **{name: c.astype(float) for name, c in vars(examples.rows).items()}
    )
    assert_gradients_match_finite_differences(
        lambda weights: loss_and_gradients(
            weights, rows, examples.cards, np.random.default_rng(1), noise=0.3
        ),
        shipped("calibrated").weights,
    )


@pytest.mark.parametrize("kind", NETWORKS)
def test_one_more_answer_equals_replaying_the_log(kind, demo_history):
    network, answers, trends = shipped(kind), demo_history.answers, Trends.of(demo_history.answers)
    rows = np.random.default_rng(0).integers(0, len(answers), 500)
    before = network.remember(demo_history, np.where(answers.first[rows], -1, rows - 1), trends)
    after = network.answer(before, answers[rows].state, answers.grade[rows], trends)
    assert after == pytest.approx(network.remember(demo_history, rows, trends), rel=1e-3, abs=1e-5)


def test_curves_only_fall(tuned, demo_history):
    memory = tuned.remember(demo_history, demo_history.last_rows, Trends.of(demo_history.answers))
    recall = np.array(
        [tuned.recall(memory, np.full(len(memory), days)) for days in np.geomspace(0.1, 36500, 30)]
    )
    assert np.all(np.diff(recall, axis=0) < 0)


def test_a_prediction_uses_nothing_later_than_the_cards_last_answer(tuned, demo_history):
    answers = demo_history.answers
    cut = np.median(answers.id)
    rows = np.flatnonzero(answers.is_test & (answers.id >= cut) & (np.roll(answers.id, 1) < cut))
    altered = History.of(
        replace(
            answers, grade=np.where(answers.id >= cut, 1, answers.grade), given=answers.given * 0
        )
    )
    assert len(rows) > 100
    assert tuned.predict(altered, rows, Trends.of(altered.answers)) == pytest.approx(
        tuned.predict(demo_history, rows, Trends.of(answers)), abs=1e-5
    )


def test_training_improves_predictions_of_later_answers(demo_history):
    answers = demo_history.answers
    cut = np.quantile(answers.id, 0.7)
    rows = np.flatnonzero(answers.is_test & (answers.id >= cut))
    before, after = (
        log_loss(
            network.predict(demo_history, rows, Trends.of(answers)), answers.passed[rows]
        ).mean()
        for network in (
            shipped("calibrated"),
            trained("calibrated", History.of(answers[answers.id < cut])),
        )
    )
    assert after < before


def test_worse_weights_are_not_kept(tuned, demo_history):
    reckless = training.Schedule(steps=5, rate=3.0)
    assert (
        training.tune(
            tuned.weights,
            demo_history,
            start=tuned.weights,
            trends=Trends.of(demo_history.answers),
            schedule=reckless,
            progress=no_progress,
        )
        is tuned.weights
    )


def test_an_answer_held_back_now_was_held_back_at_every_earlier_training(demo_history):
    tests = np.flatnonzero(demo_history.answers.is_test)
    tests = tests[np.argsort(demo_history.answers.id[tests])]
    for then, now in ((100, 130), (2000, 2300), (5000, 5400)):
        held_then, held_now = (training.held_back(demo_history, tests[:n]) for n in (then, now))
        assert held_now[:then].any()
        assert not np.any(held_now[:then] & ~held_then)


@pytest.mark.parametrize("kind", NETWORKS)
def test_training_can_be_cancelled(kind, demo_history):
    def cancel_halfway(share):
        if share > 0.2:
            raise CancelledError

    with pytest.raises(CancelledError):
        shipped(kind).trained(demo_history, DEFAULTS, start=shipped(kind), progress=cancel_halfway)


def test_good_answers_give_believable_intervals(tuned, demo_history):
    days = goods(tuned, demo_history).days[:, GOOD]
    assert np.all(np.diff(days) > 0)
    assert 60 <= days[-1] < 10_000


def test_the_grades_are_in_order_even_for_someone_whose_easy_means_little(demo_history):
    answers = demo_history.answers
    swapped = np.array([0, 1, 2, 5, 4, 3])[answers.grade]  # Hard for Easy, and Easy for Hard
    history = History.of(replace(answers, grade=swapped))
    network, trends, rows = (
        trained("calibrated", history),
        Trends.of(history.answers),
        history.last_rows,
    )
    last, memory = history.answers[rows], network.remember(history, rows, trends)
    due = last.after(last.grade, last.given, last.seconds).on(int(answers.day.max()) + 30)
    afters = [network.answer(memory, due, np.full(len(rows), grade), trends) for grade in (3, 4, 5)]
    for days in (1, 30, 365):
        recall = [network.recall(after, np.full(len(rows), days)) for after in afters]
        assert np.mean(np.all(np.diff(recall, axis=0) >= 0, axis=0)) >= 0.98


def test_the_gradients_of_the_grade_order(demo_history):
    answers, random = demo_history.answers[:200], np.random.default_rng(0)
    inputs = Inputs.at(answers, answers.grade, Trends.of(answers))
    weights = {
        n: w + random.normal(0, 0.2, w.shape) for n, w in shipped("calibrated").weights.items()
    }
    hidden, strength = (
        random.normal(0, 0.5, (MEMBERS, UNITS, 200)),
        random.uniform(1, 99, (MEMBERS, 200)),
    )
    run = forward(weights, inputs.scaled.T, inputs.gap, [slice(0, 200)], hidden, strength)

    def at(weights):
        return order_loss_and_gradients(weights, inputs, run, np.random.default_rng(1), weight=2)

    assert at(weights)[0] > 0.1
    assert_gradients_match_finite_differences(at, weights)


def test_the_level_leans_against_a_miss_and_moves_slowly(tuned, demo_history):
    def level(network, gradually=False):
        network = replace(network, level_rule=RULE.checksum)
        policy = CalibratedPolicy(network, DEFAULTS, Trends.of(demo_history.answers))
        return policy.levelled(demo_history, gradually=gradually).level

    def expecting(more):
        bias = tuned.weights["bias"].copy()
        bias[:, GATES : GATES + TERMS] += more
        return replace(tuned, weights=tuned.weights | {"bias": bias})

    weak, strong = expecting(-3), expecting(3)
    assert 0.5 <= level(weak) < level(tuned) < 1 < level(strong) <= 3
    assert level(weak) < np.sqrt(level(weak)) < level(weak, gradually=True) < 1


def test_a_network_that_began_from_other_weights_starts_again(tuned, demo_history):
    stranger = replace(tuned, record=replace(tuned.record, start=1))
    again = stranger.trained(demo_history, DEFAULTS, start=shipped("calibrated"))
    assert np.array_equal(again.weights["bias"], tuned.weights["bias"])


def test_a_changed_factor_applies_to_classics_past_samples(demo_history):
    usual = trained("classic", demo_history)
    doubled = Settings(grade_factors=tuple(2 * factor for factor in DEFAULTS.grade_factors))
    assert usual.needs_training(usual.record.answers, usual.fingerprint(doubled, 0))
    retrained = usual.trained(demo_history, doubled, start=shipped("classic"))
    inputs = np.array([[10.0, 10, 2, 4]])
    assert retrained.days(inputs) / usual.days(inputs) == pytest.approx(2, rel=0.15)
