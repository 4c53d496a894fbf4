"""Postpone and Advance."""

import re
from collections import Counter
from datetime import timedelta

import numpy as np
import pytest
from cards import (
    add_review,
    all_cards,
    let_days_pass,
    log_ids,
    study_date,
)
from planning import DEFAULTS, answer_with_memaid, intervals, mover

from memaid.collection.moving import move_cards
from memaid.scheduler.errors import InputError
from memaid.scheduler.simulation.backlog import DailyWork


def wait_of(col, card):
    return col.get_card(card).due - col.sched.today


def test_postpone_keeps_the_fading_cards_and_changes_nothing_that_any_has_earned(col):
    safe = [
        add_review(col, past=((3, 4), (30, 4), (200, 4)), interval=300, elapsed=330)
        for _ in range(30)
    ]
    fading = [add_review(col, past=((1, 1), (1, 3)), interval=2, elapsed=20) for _ in range(10)]
    before, log, buttons = all_cards(col), log_ids(col), intervals(col, safe[0])
    move_cards(col, mover(col).postpone(DailyWork(10))[0], 1)
    assert sorted(col.find_cards("is:due")) == fading
    assert max(Counter(wait_of(col, card) for card in safe).values()) <= 10
    assert (log_ids(col), col.get_card(safe[0]).ivl, intervals(col, safe[0])) == (log, 300, buttons)
    col.undo()
    assert all_cards(col) == before


def test_postpone_leaves_room_for_repeats_and_keeps_days_off(demo_col):
    let_days_pass(demo_col, 30)
    day_off = str(study_date() + timedelta(2))
    proposal, plan = mover(demo_col, DEFAULTS.overridden({"days_off": [[day_off] * 2]})).postpone(
        DailyWork(40)
    )
    move_cards(demo_col, proposal, 1)
    due = [len(demo_col.find_cards(f"is:review prop:due{day}")) for day in ("<1", "=1", "=2", "=3")]
    assert due == pytest.approx(plan.first_reviews[:4], abs=3)
    assert due[2] == 0
    assert plan.repeats.sum() > 50
    assert (plan.first_reviews + plan.repeats).max() == pytest.approx(40, abs=1)
    assert plan.recall < plan.recall_at_once


def test_less_daily_work_shows_less_recall_over_the_same_days(demo_col):
    let_days_pass(demo_col, 60)
    slow, fast = (mover(demo_col).postpone(DailyWork(amount))[1] for amount in (25, 80))
    assert slow.recall < fast.recall
    assert slow.recall_at_once == fast.recall_at_once


def test_postpone_takes_minutes_and_moves_nothing_if_all_can_be_done(demo_col):
    let_days_pass(demo_col, 30)
    _, plan = mover(demo_col).postpone(DailyWork(8, in_minutes=True))
    assert np.mean(plan.minutes[:-1]) == pytest.approx(8, rel=0.15)
    assert not len(mover(demo_col).postpone(DailyWork(5000))[0].moves(1))


def test_postpone_refuses_daily_work_that_never_catches_up_and_names_enough(demo_col):
    let_days_pass(demo_col, 30)
    with pytest.raises(InputError, match="within a year") as refusal:
        mover(demo_col).postpone(DailyWork(2))
    enough = int(re.search(r"about (\d+) reviews", str(refusal.value))[1])
    assert 100 < len(mover(demo_col).postpone(DailyWork(enough))[1].repeats) < 365


def test_postpone_counts_todays_reviews_and_leaves_nothing_overdue(col):
    cards = [add_review(col, elapsed=40) for _ in range(30)]
    for card in cards[:6]:
        answer_with_memaid(col, card, 3)
    move_cards(col, mover(col).postpone(DailyWork(10))[0], 1)
    assert len(col.find_cards("prop:due=0")) == len(col.find_cards("is:due")) == 4


def test_postpone_puts_an_exams_cards_first_and_none_past_it(col):
    sitting = [add_review(col, "Course", elapsed=25) for _ in range(25)]
    others = [add_review(col, elapsed=90) for _ in range(10)]
    exam = {
        "deck": col.decks.id("Course"),
        "date": str(study_date() + timedelta(2)),
        "retention": 0.9,
    }
    proposal, plan = mover(col, DEFAULTS.overridden({"exams": [exam]})).postpone(DailyWork(10))
    move_cards(col, proposal, 1)
    waits = Counter(wait_of(col, card) for card in sitting)
    assert set(waits) == {-5, 0, 1}
    assert waits[-5] == plan.kept_for_exams
    assert min(wait_of(col, card) for card in others) >= 2


def test_advance_takes_the_cards_with_least_of_their_wait_left(col):
    nearly, soon = (
        add_review(col, interval=200, elapsed=190),
        add_review(col, interval=4, elapsed=2),
    )
    other = add_review(col, "Other", interval=200, elapsed=199)
    move_cards(col, mover(col, deck="Default").advance(1), 1)
    assert [wait_of(col, card) for card in (nearly, soon, other)] == [0, 2, 1]
