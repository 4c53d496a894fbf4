"""The cards that Study Extra takes, and the deck that it puts them in."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from cards import (
    add_new,
    add_review,
    all_cards,
    answer_without_memaid,
    filtered_deck,
    study_date,
)
from planning import DEFAULTS, answer_with_memaid, profile_for

from memaid.collection.cards import read_scheduled_cards
from memaid.collection.extra_deck import fill_extra_deck
from memaid.collection.searches import Scope
from memaid.collection.yielding_writes import EARLIER_FILTERED_DECK, FILTERED_DECK
from memaid.learning.extra_study import ExtraStudy
from memaid.learning.recall_cache import RecallCache
from memaid.report.extra_summary import extra_summary
from memaid.scheduler.errors import InputError
from memaid.scheduler.settings import Exam

ALL = Scope()


def study_of(col, settings=DEFAULTS):
    profile = profile_for(col, settings)
    model = profile.model
    recalls = RecallCache().recalls(read_scheduled_cards(col, model), profile.follower, model)
    return ExtraStudy.read(col, model, recalls, profile.follower.snapshot)


def with_cards(study, **columns):
    """As a plan's notes on the cards would have it."""
    arrays = {name: np.array(values) for name, values in columns.items()}
    return replace(study, cards=study.cards.with_columns(**arrays))


def add_siblings(col, *elapsed):
    cards = add_new(col, siblings=True)
    return [add_review(col, card=c, elapsed=e) for c, e in zip(cards, elapsed, strict=True)]


def test_the_weakest_come_first_and_only_those_that_a_filtered_deck_may_take(col):
    strong, weak, suspended, buried, held = (add_review(col, elapsed=n) for n in (5, *[90] * 4))
    add_review(col, "Left", elapsed=90)
    add_review(col, past=None, elapsed=90)
    add_new(col)
    col.sched.suspend_cards([suspended])
    col.sched.bury_cards([buried])
    filtered_deck(col, "Their own", f"cid:{held}")
    fill_extra_deck(col, [weak])
    study = study_of(col, replace(DEFAULTS, excluded_decks=(col.decks.id("Left"),)))
    assert study.weakest(col, ALL).id.tolist() == [weak, strong]
    assert study.weakest(col, Scope.of_cards([strong])).id.tolist() == [strong]
    with pytest.raises(InputError, match="Invalid search"):
        study.weakest(col, Scope(search="(dog"))


def test_it_takes_one_card_of_a_note_and_none_of_a_note_answered_today(col):
    answered, _ = add_siblings(col, 18, 19)
    _, longer_ago = add_siblings(col, 14, 17)
    due_today, _ = add_siblings(col, 20, 19)
    answer_without_memaid(col, answered, 3)
    study = study_of(col)
    assert sorted(study.weakest(col, ALL).id) == [longer_ago, due_today]
    assert study.coming(col, ALL).id.tolist() == [longer_ago]


def test_lightening_goes_by_the_share_of_the_wait_that_is_left(col):
    tomorrow = add_review(col, interval=2, elapsed=1)
    in_a_week = add_review(col, interval=100, elapsed=93)
    without_log = add_review(col, past=None, interval=20, elapsed=16)
    put_off = add_review(col, interval=50, elapsed=30)
    by_hand = add_review(col, interval=100, elapsed=99)
    col.sched.set_due_date([by_hand], "2")
    add_review(col, interval=100, elapsed=92)
    add_review(col, interval=20, elapsed=25)
    study = study_of(col)
    assert study.coming(col, ALL).id.tolist() == [in_a_week, without_log, tomorrow]

    study = with_cards(study, delay=[0, 0, 0, 25, 0, 0, 0])
    ranked = study.coming(col, ALL)
    assert ranked.id.tolist() == [put_off, in_a_week, without_log, tomorrow]
    text = extra_summary(study, ranked, 10, lightens=True)
    assert "You get 4 cards" in text
    assert "no more to take" in text
    assert "from 4 reviews to 1," in text
    assert "catch up on 1 review " in text


def test_lightening_leaves_the_reviews_that_are_timed_for_an_exam(col):
    cards = [add_review(col, interval=20, elapsed=16) for _ in range(3)]
    exam = Exam(1, study_date() + timedelta(6), 0.95)
    for exams, taken in (((), cards), ((exam,), cards[2:])):
        study = study_of(col, replace(DEFAULTS, exams=exams))
        later = study.today + 30
        study = with_cards(study, uncut=[60, 0, 0], unmoved_due=[0, later, 0])
        assert study.coming(col, ALL).id.tolist() == taken


def test_minutes_become_cards_by_the_persons_own_times(col):
    for _ in range(30):
        add_review(col)
    col.db.execute("update revlog set time = 0")
    study = study_of(col)
    assert "assumes" in extra_summary(study, study.weakest(col, ALL), 1, lightens=False)

    add_review(col, elapsed=3)
    col.db.execute("update revlog set time = 12000, ease = iif(id % 2, 1, 3)")
    study = study_of(col)
    ranked = study.weakest(col, ALL)
    assert [len(ranked.within(minutes)) for minutes in (0.1, 2.1, 60)] == [1, 10, 31]
    text = extra_summary(study, ranked, 3, lightens=False)
    assert "for about 3 minutes. Your chance of recall is" in text
    assert "assumes" not in text


def test_an_answer_there_takes_the_card_off_its_day(col):
    card = add_review(col, interval=20, elapsed=18)
    fill_extra_deck(col, [card])
    assert study_of(col).coming_reviews == 1
    answer_with_memaid(col, card, 3)
    assert study_of(col).coming_reviews == 0


def test_the_deck_of_an_earlier_release_is_refilled_and_renamed_in_one_undo_step(col):
    old, new = (add_review(col, elapsed=10) for _ in range(2))
    deck = filtered_deck(col, EARLIER_FILTERED_DECK, f"cid:{old}")
    before = all_cards(col)
    assert len(study_of(col).weakest(col, ALL)) == 2
    assert fill_extra_deck(col, [new]).id == deck
    assert (col.decks.name(deck), col.find_cards("deck:filtered")) == (FILTERED_DECK, [new])
    col.undo()
    assert (col.decks.name(deck), all_cards(col)) == (EARLIER_FILTERED_DECK, before)


def test_a_normal_deck_of_its_name_is_spared(col):
    card = add_review(col, FILTERED_DECK)
    built = fill_extra_deck(col, [card]).id
    assert col.decks.name(built) == f"{FILTERED_DECK}+"
    assert fill_extra_deck(col, [card]).id == built
