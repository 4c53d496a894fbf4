"""What the report tells a person to do, and what it says of their time and their forgetting."""

import json
from dataclasses import replace

import numpy as np
import pytest
from cards import add_review, log_row
from planning import DEFAULTS, profile_for

from memaid.collection.searches import Scope
from memaid.report.advice import advice
from memaid.report.costly_cards import costly_cards
from memaid.report.forgetting import forgetting
from memaid.report.source import Source
from memaid.report.time_spent import time_spent
from memaid.scheduler.errors import no_progress
from memaid.scheduler.settings import Settings


def source_of(col, settings=DEFAULTS):
    profile = profile_for(col, settings)
    return Source.read(
        col, profile.model, profile.history(), records=profile.records, scope=Scope()
    )


def study_daily(col, cards=10):
    for _ in range(cards):
        add_review(col, past=((1, 3),) * 9, interval=5, elapsed=1)


def test_the_advice_follows_the_time_that_the_person_gives(col):
    study_daily(col)
    source = source_of(col).with_new_cards(3)
    outlook = source.outlook(no_progress)
    # Forecast figures under which 95% can be reached, and is worth reaching.
    outlook.year.recall[3], outlook.year.remembered[3] = 0.95, outlook.year.cards
    at_80, at_85, at_90, at_95 = outlook.minutes
    for minutes, words in [
        (at_80 / 2, "from 90% to 80%, and start fewer new cards."),
        (at_85 / 1.14, "Lower your desired retention from 90% to 85%."),
        (at_90 / 1.1, "Keep your desired retention at 90%."),
        (at_95 * 0.99, "Keep your desired retention at 90%."),
        (at_95 * 1.01, "raise your desired retention from 90% to 95%."),
    ]:
        vars(source)["habit"] = replace(source.habit, minutes=minutes)
        assert words in advice(source, no_progress)[0]["text"]
    assert source.outlook(no_progress) is outlook
    outlook.year.recall[3] = 0.91
    assert "Keep" in advice(source, no_progress)[0]["text"]


@pytest.mark.parametrize(
    ("fsrs", "network", "words"),
    [
        (False, "calibrated", "Settings, for all decks"),
        (True, "calibrated", "deck's Options"),
        (True, "classic", "has no desired retention"),
    ],
)
def test_the_advice_says_where_the_setting_is(col, fsrs, network, words):
    col.set_config("fsrs", fsrs)
    study_daily(col, 1)
    source = source_of(col, Settings(network=network)).with_new_cards(0)
    lead, *_, where = advice(source, no_progress)
    assert words in where["text"]
    assert ("retention" in lead["text"]) == (network != "classic")


def test_without_times_the_advice_counts_reviews(col):
    study_daily(col)
    col.db.execute("update revlog set time = 0")
    source = source_of(col).with_new_cards(0)
    blocks = advice(source, no_progress) + time_spent(source, no_progress)
    assert "doing 9.0 reviews a day" in blocks[1]["text"]
    assert "minutes" not in json.dumps(blocks)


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
