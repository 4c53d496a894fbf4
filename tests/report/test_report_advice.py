"""What the report tells a person to do, and what it says of their time and their forgetting."""

import json

import numpy as np
import pytest
from cards import add_review, log_row
from planning import source_of

from memaid.report.advice import advice
from memaid.report.costly_cards import costly_cards
from memaid.report.forgetting import forgetting
from memaid.report.time_spent import time_spent
from memaid.scheduler.errors import no_progress


def study_daily(col, cards=10):
    for _ in range(cards):
        add_review(col, past=((1, 3),) * 9, interval=5, elapsed=1)


def test_without_times_the_advice_says_so(col):
    study_daily(col)
    col.db.execute("update revlog set time = 0")
    source = source_of(col)
    assert "no times, but your cards would take 2 minutes" in json.dumps(
        advice(source, no_progress)
    )
    assert "minutes" not in json.dumps(time_spent(source, no_progress))


def test_a_habit_counts_skipped_days_but_not_breaks(col):
    add_review(col, past=((2, 3), (2, 3), (40, 3), (2, 3)), elapsed=60)
    col.db.execute("update revlog set time = 96000")
    habit = source_of(col).habit
    assert (habit.study_days, habit.reviews, habit.new_cards) == (5, 4 / 8, 1 / 8)
    assert habit.minutes == pytest.approx(1)


def test_time_is_split_by_activity_and_deck(col):
    add_review(col, "Small", past=((1, 3),))
    card = add_review(col, "Large", past=((1, 3), (30, 3), (40, 1)), elapsed=3)
    log_row(col, card, 3, 3, 1, -600, 2)
    col.db.execute("update revlog set time = iif(ease = 1, 300000, 60000)")
    verdict, activities, _, decks = time_spent(source_of(col), no_progress)
    assert "spent 11 minutes, 55% on relearning" in verdict["text"]
    assert [row[1] for row in activities["rows"]] == ["2", "2", "1", "2"]
    assert decks["blocks"][0]["rows"] == [
        ["Large", "5", "9.0 minutes", "82%"],
        ["Small", "2", "2.0 minutes", "18%"],
    ]


def test_the_costliest_cards_are_those_in_use_that_take_time_and_are_forgotten(col):
    often, slow, suspended = (add_review(col, past=((1, 1),) * n) for n in (4, 2, 5))
    once = add_review(col, past=((1, 1), (1, 3)))
    col.sched.suspend_cards([suspended])
    col.db.execute("update revlog set time = 60000 where cid in (?, ?)", slow, once)
    _, table, _, button = costly_cards(source_of(col), no_progress)
    assert table["cards"] == [slow, often]
    assert table["rows"][0][1:] == ["2", "3", "3.0 minutes"]
    assert sorted(col.find_cards(button["search"])) == [often, slow]


@pytest.mark.parametrize("falls", [True, False])
def test_only_a_falling_curve_is_drawn_or_stated(col, falls):
    for gap, recalled in zip((1, 4, 16), (19, 14, 8) if falls else (8, 14, 19), strict=True):
        for card in range(20):
            add_review(col, past=((gap, 3 if card < recalled else 1),))
    *visible, fold = forgetting(source_of(col), no_progress)
    lines = [line for block in visible for line in block.get("series", [])]
    assert [line["label"] for line in lines[1:]] == (["Power", "Exponential"] if falls else [])
    assert all(np.diff([point["y"] for point in line["points"]]).max() < 0 for line in lines)
    assert ("no clear fall" in visible[0]["text"]) != falls
    assert [row[2] == "does not fall" for row in fold["blocks"][0]["rows"]] == [not falls] * 2
    assert "AIC" not in json.dumps(visible)
