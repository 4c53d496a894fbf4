from collections import Counter

import numpy as np
from cards import add_review, set_options
from planning import DEFAULTS, decision

from memaid.collection.cards import read_cards
from memaid.scheduler.intervals.due_day import DayRequest, fuzz_range
from memaid.scheduler.intervals.placing import Targets, place
from memaid.scheduler.intervals.workload import Workload

TODAY = 739_621


def due_in(col, days, count, deck="Default"):
    return [add_review(col, deck, past=None, interval=days, elapsed=0) for _ in range(count)]


def placed(cards, targets):
    workload = Workload(cards, TODAY, frozenset())
    place(targets, workload)
    return np.array(workload.due)


def days_after_placing(col, moved):
    """Each of the `moved` cards may go 9, 10 or 11 days ahead."""
    cards = read_cards(col, DEFAULTS, TODAY)
    positions = np.flatnonzero(np.isin(cards.id, moved)).tolist()
    requests = {card: DayRequest(TODAY, 10, (9, 11), (9, 11), card) for card in positions}
    targets = Targets(len(moved), requests, np.zeros(0, np.int64))
    due = placed(cards, targets)
    return Counter((due[positions] - TODAY).tolist())


def test_cards_that_are_moved_do_not_avoid_the_day_that_they_all_leave(col):
    days = days_after_placing(col, due_in(col, 9, 6) + due_in(col, 10, 24))
    assert all(9 <= days[day] <= 11 for day in (9, 10, 11))


def test_no_card_is_placed_around_one_that_is_about_to_leave(col):
    moved = due_in(col, 50, 6) + due_in(col, 10, 1)
    crowd = due_in(col, 11, 20)
    cards = read_cards(col, DEFAULTS, TODAY)
    requests = {k: DayRequest(TODAY, 10, (9, 11), (9, 11), k) for k in range(len(moved))}
    backlog = np.flatnonzero(np.isin(cards.id, crowd))
    targets = Targets(len(cards), requests, backlog)
    due = placed(cards, targets)
    assert set(due[: len(moved)] - TODAY) == {9, 10, 11}


def test_suspended_cards_make_no_day_busy(col):
    col.sched.suspend_cards(due_in(col, 10, 20))
    assert set(days_after_placing(col, due_in(col, 50, 9))) == {9, 10, 11}


def test_an_answer_avoids_the_busy_days_of_other_decks_with_its_preset_only(col):
    card = add_review(col)
    low, high = fuzz_range(int(decision(col, card).intervals.days[0, 2]))
    alone = decision(col, card).days[2]
    assert low < high

    set_options(col, "Own preset")
    due_in(col, alone, 10, "Own preset")
    assert decision(col, card).days[2] == alone
    due_in(col, alone, 10, "Same preset")
    assert decision(col, card).days[2] != alone
