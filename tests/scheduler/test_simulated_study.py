import numpy as np
import pytest
from cards import add_new, add_review, log_row
from planning import DEFAULTS, decision, profile_for, with_config

from memaid.collection.cards import read_cards
from memaid.scheduler.grades import AGAIN, GOOD
from memaid.scheduler.history.cards import CardsToday
from memaid.scheduler.intervals.tracker import CardTracker
from memaid.scheduler.simulation.forecast import recent_new_cards_a_day
from memaid.scheduler.simulation.simulator import Simulator, StudyDay
from memaid.scheduler.simulation.student import ModelledStudent, modelled_study


def tracked(col):
    """The tracker of all cards, and the student who has them."""
    profile = profile_for(col)
    model, history, today = profile.model, profile.history(), profile.model.today()
    cards = read_cards(col, DEFAULTS, today)
    now = CardsToday.of(cards, history, today)
    tracker = CardTracker(
        model.policy,
        model.predictor,
        cards=cards,
        as_left=now.as_left,
        history_of=lambda _: history,
    )
    random = np.random.default_rng(0)
    return tracker, ModelledStudent(tracker, history, now.last_rows, random=random)


def test_new_cards_a_day_are_those_of_the_last_month(demo_history):
    answers = demo_history.answers
    today = int(answers.day.max()) + 1
    assert recent_new_cards_a_day(answers, today) == pytest.approx(3)
    assert recent_new_cards_a_day(answers, today + 15) == pytest.approx(1.5)
    assert recent_new_cards_a_day(answers, today + 60) == 0


def test_a_lapse_takes_as_long_as_the_persons_lapses_have(col):
    for _ in range(5):
        add_review(col, past=((1, 3), (3, 1), (1, 3)))
    col.db.execute("update revlog set time = 20000 where ease = 1")
    day = StudyDay(np.zeros(2, int), np.zeros(2, bool), np.array([AGAIN, GOOD]))
    assert tracked(col)[1].seconds(day).tolist() == [20, 5]


def test_a_card_with_no_log_is_recalled_nine_times_in_ten_when_due(col):
    for interval in (5, 200):
        add_review(col, past=None, interval=interval)
    tracker, _ = tracked(col)
    assert tracker.recall(np.arange(2), np.array([5.0, 200.0])) == pytest.approx(0.9)


def test_a_forgotten_card_is_relearned_on_the_same_day(col):
    pressed = []

    class Forgetful:
        def press(self, cards, day, is_new):
            return np.full(len(cards), AGAIN)

        def answer(self, cards, day, button):
            pressed.extend(button.tolist())

    add_review(col)
    tracker, _ = tracked(col)
    simulator = Simulator(Forgetful(), tracker, tracker.cards, None)
    simulator.study(int(tracker.cards.due[0]), new=np.zeros(0, int))
    assert pressed == [AGAIN, GOOD]


def first_day(col, settings):
    """Of all new cards: what was answered, and each card's seconds."""
    profile = profile_for(col, settings)
    model, today = profile.model, profile.model.today()
    cards = read_cards(col, settings, today)
    random = np.random.default_rng(0)
    student, simulator = modelled_study(
        model.policy, model.predictor, profile.history(), cards, today=today, random=random
    )
    done = simulator.answer(np.flatnonzero(cards.is_new), today)
    return done, student.seconds(done)


@pytest.mark.parametrize("network", ["calibrated", "classic"])
def test_a_simulated_good_skips_the_step_when_a_real_one_would(col, network):
    cards = [add_new(col) for _ in range(12)]
    for skip_steps, retention, skips in (
        (True, 0.9, True),
        (True, 0.99, False),
        (False, 0.9, False),
    ):
        settings = with_config(network=network, skip_steps=skip_steps, desired_retention=retention)
        done, _ = first_day(col, settings)
        assert 0 < np.mean(done.button == GOOD) < 1
        assert decision(col, cards[0], settings).skips_steps == skips
        assert done.skipped_step.tolist() == (skips & (done.button == GOOD)).tolist()


@pytest.mark.parametrize("already_skipped", [0, 15])
def test_a_skipped_step_saves_its_time_once_whatever_the_log_has_skipped(col, already_skipped):
    for number in range(20):
        card = add_review(col, past=None, interval=1)
        if number >= already_skipped:
            log_row(col, card, 1.01, 3, -600, 0, 0)
        log_row(col, card, 1, 3, 1, 0, 0)
        add_new(col)

    def seconds_of_good(**config):
        done, seconds = first_day(col, with_config(**config))
        return set(seconds[done.button == GOOD].tolist())

    assert seconds_of_good(skip_steps=True) == {5}
    assert seconds_of_good(skip_steps=True, desired_retention=0.99) == {10}
    assert seconds_of_good() == {10 - 5 * already_skipped / 20}
