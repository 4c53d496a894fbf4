import numpy as np
import pytest
from cards import add_review
from planning import DEFAULTS, profile_for

from memaid.collection.cards import read_cards
from memaid.scheduler.grades import AGAIN, GOOD
from memaid.scheduler.history.cards import CardsToday
from memaid.scheduler.intervals.tracker import CardTracker
from memaid.scheduler.simulation.forecast import recent_new_cards_a_day
from memaid.scheduler.simulation.simulator import Simulator, StudyDay
from memaid.scheduler.simulation.student import ModelledStudent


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
