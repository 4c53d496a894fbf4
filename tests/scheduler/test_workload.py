"""Which cards make a day busy for the answer buttons, with and without minutes."""

from collections import Counter

import numpy as np
from cards import add_review, set_options
from planning import (
    DEFAULTS,
    answer_with_memaid,
    decision,
    in_days,
    profile_for,
    waits,
    with_config,
)

from memaid.collection.cards import read_cards
from memaid.scheduler.grades import GOOD
from memaid.scheduler.intervals.due_day import DayRequest, fuzz_range
from memaid.scheduler.intervals.workload import Workload

TODAY = 739_621
A_MINUTE = 6  # reviews, while the log is too short to give their time


def due_in(col, days, count, deck="Default"):
    return [add_review(col, deck, past=None, interval=days, elapsed=0) for _ in range(count)]


def test_suspended_cards_make_no_day_busy(col):
    col.sched.suspend_cards(due_in(col, 10, 20))
    due_in(col, 50, 9)
    workload = Workload(read_cards(col, DEFAULTS, TODAY), TODAY, frozenset())
    requests = {card: DayRequest(TODAY, 10, (9, 11), (9, 11), card) for card in range(20, 29)}
    assert {workload.place(card, request) for card, request in requests.items()} == {9, 10, 11}


def test_with_minutes_an_answer_leaves_its_range_for_a_day_with_room_in_any_deck(col):
    card = add_review(col, interval=3, past=((1, 1), (1, 3)))
    set_options(col, "Own preset")
    settings = with_config(minutes_per_day=1)
    profile = profile_for(col, settings)
    low, high = fuzz_range(int(decision(col, card, profile=profile).intervals.days[0, GOOD]))
    for days in range(low, high + 1):
        due_in(col, days, A_MINUTE, "Own preset")
    assert low <= decision(col, card).days[GOOD] <= high
    days = decision(col, card, settings).days
    assert days == sorted(days)
    assert 0 < max(low - days[GOOD], days[GOOD] - high) <= high - low + 2


def test_answers_before_an_exam_fill_its_last_week_evenly(col):
    cards = [add_review(col, past=((1, 1), (3, 3), (8, 1), (9, 3))) for _ in range(70)]
    settings = with_config(exams=[{"deck": 1, "date": in_days(12), "retention": 0.99}])
    profile = profile_for(col, settings)
    for card in cards:
        answer_with_memaid(col, card, 3, profile, settings)
    load = Counter(waits(col).values())
    assert np.ptp([load[day] for day in range(5, 12)]) <= 1 < load[11]


def test_an_exams_cut_comes_earlier_where_its_days_are_full_and_gives_way_to_the_minutes(col):
    card = add_review(col, "Course", interval=40)
    exam = {"deck": col.decks.id("Course"), "date": in_days(20), "retention": 0.99}
    settings = with_config(minutes_per_day=1, exams=[exam])
    for days in range(12, 20):
        due_in(col, days, A_MINUTE)
    assert decision(col, card, settings).days[GOOD] in (10, 11)
    for days in range(1, 12):
        due_in(col, days, A_MINUTE)
    made = decision(col, card, settings)
    assert made.days[GOOD] > 40
    assert not any(note.uncut for note in made.notes)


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
