"""The forecast within Anki's daily limits, with Anki's own queue as the referee."""

from datetime import timedelta

import numpy as np
import pytest
from cards import add_new, add_review, set_options, study_date
from planning import source_of

from memaid.report.cost import cost
from memaid.scheduler.errors import no_progress
from memaid.scheduler.settings import Settings
from memaid.scheduler.simulation.forecast import forecast


def ahead(source, *, days, new_cards_a_day=0, most_cards=2000):
    model = source.model
    return forecast(
        model.policy,
        model.predictor,
        source.history,
        source.cards,
        today=model.today(),
        retentions=[0.8, 0.9],
        new_cards_a_day=new_cards_a_day,
        limits=source.situation.decks,
        days=days,
        most_cards=most_cards,
    ).studied


def limit_this_deck(col, name, **limits):
    col.decks.save(col.decks.get(col.decks.id(name)) | limits)


def text_of(source):
    return " ".join(block.get("text", "") for block in cost(source, no_progress))


@pytest.mark.parametrize("new_cards_ignore_it", [False, True])
@pytest.mark.parametrize("parents_limit", [5, 9, 50])
def test_the_first_day_is_what_anki_offers(col, parents_limit, new_cards_ignore_it):
    col.set_config("newCardsIgnoreReviewLimit", new_cards_ignore_it)
    for deck in ("A::Own", "A::Preset::Deep", "B"):
        for _ in range(6):
            add_review(col, deck)
            add_new(col, deck)
    set_options(col, "A", rev={"perDay": parents_limit}, new={"perDay": 3})
    set_options(col, "A::Own", rev={"perDay": 1}, new={"perDay": 0})
    limit_this_deck(col, "A::Own", reviewLimit=4, newLimit=2)
    set_options(col, "A::Preset", rev={"perDay": 4})
    limit_this_deck(col, "B", reviewLimit=8)
    offered = np.zeros(3)
    for top in "AB":
        col.decks.select(col.decks.id(top))
        offered += col.sched.counts()
    day = ahead(source_of(col), days=1, new_cards_a_day=100)
    assert day.new_cards.ravel().tolist() == [offered[0]] * 2
    assert day.reviews.ravel().tolist() == [offered[2]] * 2
    assert day.waiting.ravel().tolist() == [18 - offered[2]] * 2


def test_a_few_cards_that_stand_for_many_keep_to_the_real_limit(demo_col):
    demo_col.db.execute("update cards set due = due - 60 where type = 2")
    limit_this_deck(demo_col, "Arithmetic", reviewLimit=7)
    limit_this_deck(demo_col, "Binary", reviewLimit=0)
    month = ahead(source_of(demo_col), days=30, new_cards_a_day=5, most_cards=100)
    assert month.reviews.mean(axis=1) == pytest.approx(7, abs=0.5)
    assert not month.new_cards.any()
    assert month.is_held_back.all()


def test_drawn_cards_that_bunch_up_are_not_taken_for_a_limit(col):
    """Four cards are due on each day, but two of the drawn ones stand for twenty on one."""
    for number in range(40):
        deck = "All::Even" if number % 2 else "All::Odd"
        add_review(col, deck, past=((90, 3),), interval=200 + number // 4, elapsed=200)
    limit_this_deck(col, "All", reviewLimit=5)
    source = source_of(col)
    whole, drawn = (ahead(source, days=10, most_cards=count) for count in (40, 4))
    assert not whole.waiting.any()
    assert drawn.waiting.any()
    assert not drawn.days_held_back.any()


def test_drawn_new_cards_that_bunch_up_are_all_begun(col):
    for _ in range(5):
        for deck in "ABCDEF":
            add_new(col, deck)
    week = ahead(source_of(col), days=5, new_cards_a_day=6, most_cards=6)
    assert week.new_cards.sum(axis=1).tolist() == [30, 30]


def test_new_cards_that_reviews_crowd_out_are_begun_later_at_the_usual_rate(col):
    for _ in range(4):
        add_review(col, past=((90, 3), (200, 3)), interval=500)
    add_new(col)
    add_new(col)
    limit_this_deck(col, "Default", reviewLimit=2)
    days = ahead(source_of(col), days=4, new_cards_a_day=1)
    assert days.new_cards[0].tolist() == [0, 0, 1, 1]


def test_a_backlog_waits_its_turn_and_the_report_names_the_limit(col):
    for _ in range(80):
        add_review(col, "Slow::Down", past=((30, 3), (90, 3)), interval=300, elapsed=310)
    limit_this_deck(col, "Slow", reviewLimit=2)
    source = source_of(col).with_new_cards(0)
    outlook = source.outlook(no_progress)
    assert outlook.year.reviews.max() == 2
    assert outlook.catch_up_days >= 42
    text = text_of(source)
    assert "the limit of 2 a day in Slow. Up to 78 cards would wait" in text
    assert "Maximum reviews/day" in text


def test_new_cards_above_the_limits_are_cut_and_the_report_says_so(col):
    for deck in "AB":
        add_review(col, deck)
        limit_this_deck(col, deck, newLimit=1)
    add_new(col, "Paused")
    limit_this_deck(col, "Paused", newLimit=0)
    away = study_date() + timedelta(20), study_date() + timedelta(400)
    source = source_of(col, Settings(days_off=(away,)))
    within, above = (source.with_new_cards(a_day) for a_day in (2, 3))
    assert within.outlook(no_progress).cards_to_add == 40  # shared between A and B, as lately
    assert above.outlook(no_progress).cards_to_add == 40
    assert "limits allow" not in text_of(within)
    assert "You asked for new cards at 3 a day, but your decks' limits allow only 2" in text_of(
        above
    )
    assert "start new cards at 2 a day" in text_of(above)

    limit_this_deck(col, "A", reviewLimit=0)
    crowded = source_of(col, Settings(days_off=(away,))).with_new_cards(2)
    assert "the limit on reviews leaves room for only 1 a day" in text_of(crowded)
