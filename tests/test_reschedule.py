from collections import Counter
from datetime import date, timedelta

import numpy as np
import pytest
from cards import add_new, add_review, all_cards, answer_without_memaid, filtered_deck, log_ids
from planning import DEFAULTS, decision, learner_for

from memaid.collection import reschedule
from memaid.collection.reschedule import Scope, apply_reschedule, plan_reschedule
from memaid.collection.states import override
from memaid.scheduler.settings import NETWORKS, Settings

EVERYTHING = Scope()


def run(col, scope=EVERYTHING, settings=DEFAULTS, period=7):
    """The ids of the cards that changed."""
    before = all_cards(col)
    outcome = apply_reschedule(
        col, plan_reschedule(col, learner_for(col, settings), settings, scope), period
    )
    changed = {old[0] for old, new in zip(before, all_cards(col), strict=True) if old != new}
    assert outcome.moved == len(changed)
    return changed


def misplaced(col, deck="Default"):
    return add_review(col, deck, past=((1, 1), (1, 3), (2, 3)), interval=300, elapsed=1)


@pytest.mark.parametrize("kind", NETWORKS)
def test_pitfalls_2_and_16_one_undo_step_and_repeating_moves_nothing(sample_col, kind, monkeypatch):
    monkeypatch.setattr(reschedule, "_CARDS_AT_ONCE", 10)  # more batches than Anki has undo steps
    col, settings = sample_col, Settings(network=kind)
    before, log = all_cards(col), log_ids(col)
    assert len(run(col, settings=settings)) > 400
    after = all_cards(col)
    assert run(col, settings=settings) == set()
    assert col.undo().operation == "MemAid Reschedule"
    assert all_cards(col) == before
    col.redo()
    assert (all_cards(col), log_ids(col)) == (after, log)


def test_pitfall_16_a_backlog_is_spread_with_the_riskiest_first(col):
    waits = list(range(100, 400, 5))
    cards = [add_review(col, elapsed=wait) for wait in waits]
    day_off = date.today() + timedelta(days=2)
    run(col, settings=Settings(days_off=((day_off, day_off),)), period=7)
    due = [col.get_card(card).due - col.sched.today for card in cards]
    assert Counter(due) == dict.fromkeys([0, 1, 3, 4, 5, 6], 10)
    assert due == sorted(due, reverse=True)


def test_what_is_left_alone(col):
    moved, suspended, hand_set, relearning, later_answered = (misplaced(col) for _ in range(5))
    add_new(col)
    add_review(col, past=None)
    off = Settings(excluded_decks=(col.get_card(misplaced(col, "Off")).did,))
    col.sched.suspend_cards([suspended])
    col.sched.set_due_date([hand_set, later_answered], "250")
    answer_without_memaid(col, relearning, 1)
    answer_without_memaid(col, later_answered, 3)
    card = col.get_card(later_answered)
    card.due += 500
    col.update_card(card)
    assert run(col, settings=Settings(enabled=False)) == set()
    assert run(col, settings=off) == {moved, later_answered}


def test_siblings_are_parted(col):
    pairs = [add_new(col, siblings=True) for _ in range(10)]
    for card in (card for pair in pairs for card in pair):
        add_review(col, card=card, past=((1, 3), (3, 3), (8, 3)), interval=300, elapsed=1)
    assert len(run(col)) == 20
    assert all(col.get_card(one).due != col.get_card(other).due for one, other in pairs)


def test_scopes(col):
    below, picked, _ = misplaced(col, "Top::Below"), misplaced(col), misplaced(col)
    assert run(col, Scope(deck=col.decks.id("Top"))) == {below}
    assert run(col, Scope(cards=[picked])) == {picked}


def test_pitfall_6_inside_a_filtered_deck(sample_col):
    col = sample_col
    deck = filtered_deck(col, "Cram", "is:review")
    assert run(col)
    col.sched.empty_filtered_deck(deck)
    answered = (
        "select due, ivl, (select max(id) from revlog where cid = c.id) from cards c where type = 2"
    )
    due, interval, last_answer = np.array(col.db.all(answered)).T
    last_day = col.sched.today - (col.sched.day_cutoff - last_answer // 1000) // 86400
    assert np.all(due > last_day)
    assert np.array_equal(due - interval, last_day)
    assert run(col) == set()


def test_a_date_that_memaid_has_just_set_is_kept(col):
    for button, card in [(button, add_review(col)) for button in (2, 3, 4)]:
        days = decision(col, card).days
        answer_without_memaid(
            col, card, button, lambda states, it, days=days: override(states, days, it)
        )
    assert run(col) == set()


def test_a_card_answered_after_the_preview_is_left_alone(col):
    answered, deleted = misplaced(col), misplaced(col)
    proposal = plan_reschedule(col, learner_for(col), DEFAULTS, EVERYTHING)
    assert len(proposal.moves(7)) == 2
    answer_without_memaid(col, answered, 3)
    col.remove_notes_by_card([deleted])
    assert apply_reschedule(col, proposal, 7).moved == 0
    assert col.undo_status().undo != "MemAid Reschedule"


@pytest.mark.parametrize("length", [0, 70, 80, 91])
def test_the_marker_never_overflows_custom_data(col, length):
    card = col.get_card(add_review(col))
    card.custom_data = theirs = '{"x":"' + "é" * (length // 2) + '"}'
    col.update_card(card)
    answer_without_memaid(col, card.id, 3, lambda states, it: override(states, [1, 2, 33, 44], it))
    card.load()
    assert card.ivl == 33
    assert theirs[1:-1] in card.custom_data
    assert ("memaid" in card.custom_data) == (length <= 80)
