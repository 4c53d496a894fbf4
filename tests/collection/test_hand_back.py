"""A trial of MemAid is something that a person can take back."""

from collections import Counter
from datetime import timedelta

import pytest
from cards import (
    add_review,
    all_cards,
    answer_without_memaid,
    filtered_deck,
    let_days_pass,
    log_ids,
    set_options,
    study_date,
)
from planning import (
    DEFAULTS,
    EVERYTHING,
    answer_with_memaid,
    apply_plan,
    bring_forward,
    planner,
    profile_for,
    way_back,
)

from memaid.collection.memaids_dates import Trial
from memaid.collection.moving import move_cards
from memaid.report.hand_back import hand_back_preview
from memaid.scheduler.errors import InputError
from memaid.scheduler.history.days import now_ms

from bench.collections_from_logs import switch_fsrs_on

RESCHEDULED_CARDS = "select cid from revlog where type = 5"
STRICT = DEFAULTS.overridden({"desired_retention": 0.99})
RELAXED = DEFAULTS.overridden({"desired_retention": 0.7})


def wait_of(col, card):
    return col.get_card(card).due - col.sched.today


def hand_back(col, deck=None, period=14, settings=DEFAULTS):
    """On a desktop where MemAid has only just been installed."""
    way = way_back(col, Trial(since=now_ms() + 1, answers=[]), settings, deck, period)
    return move_cards(col, way.proposal).moved


def dates(col):
    return col.db.all("select id, due, ivl from cards")


@pytest.mark.parametrize("fsrs", [False, True])
def test_straight_after_installing_it_moves_nothing(demo_col, fsrs):
    demo_col.set_config("fsrs", fsrs)
    let_days_pass(demo_col, 30)
    answer_without_memaid(demo_col, demo_col.find_cards("is:review")[0], 3)
    assert hand_back(demo_col) == 0


@pytest.mark.parametrize("fsrs", [False, True])
def test_cards_that_were_only_moved_get_back_their_very_days_and_intervals(demo_col, fsrs):
    col = demo_col
    col.set_config("fsrs", fsrs)
    col.db.execute("update cards set due = ? where type = 2 and due < ?", *[col.sched.today] * 2)
    add_review(col, past=None, interval=200, elapsed=199)
    before = dates(col)
    assert bring_forward(col, col.find_cards("is:review prop:due>0 -rated:1")[-100:]) == 100
    assert apply_plan(col, STRICT, EVERYTHING) > 500
    col.sched.suspend_cards(col.find_cards("is:review")[:20])
    moved = all_cards(col)
    hand_back(col)
    assert dates(col) == before
    col.undo()
    assert all_cards(col) == moved
    col.redo()
    assert hand_back(col) == 0


@pytest.mark.parametrize(("fsrs", "stateless"), [(False, False), (True, False), (True, True)])
def test_cards_that_were_answered_get_the_dates_that_anki_offered(col, fsrs, stateless):
    col.set_config("fsrs", fsrs)
    set_options(col, "Course", rev={"ivlFct": 0.8, "ease4": 1.5})
    offered = {}
    for button, name in ((2, "hard"), (3, "good"), (4, "easy")):
        for elapsed in (30, 60, 100):
            card = col.get_card(add_review(col, "Course", interval=60, elapsed=elapsed))
            if fsrs:
                memory = col.compute_memory_state(card.id)
                card.memory_state.stability = memory.stability
                card.memory_state.difficulty = memory.difficulty
                col.update_card(card)
            filtered_deck(col, f"Ahead {card.id}", f"cid:{card.id}")  # how a card comes early
            state = getattr(col._backend.get_scheduling_states(card.id), name)
            offered[card.id] = state.normal.review.scheduled_days
            answer_with_memaid(col, card.id, button, settings=STRICT)
    if stateless:  # as a device without FSRS leaves them
        col.db.execute("update cards set data = json_remove(data, '$.s', '$.d') where id % 2")
    assert hand_back(col, "Course") >= 5
    for card, days in offered.items():
        # Both have Anki's fuzz in them, which is about two days and a twentieth either way.
        assert wait_of(col, card) == pytest.approx(days, abs=5 + 0.11 * days)
    assert all(col.get_card(card).ivl == wait_of(col, card) for card in offered)


def test_it_moves_only_dates_that_memaid_set_in_that_deck(col):
    ours, suspended, by_hand, on_phone = (add_review(col, "Course", interval=60) for _ in range(4))
    outside = add_review(col, interval=60)
    for card in (ours, suspended, by_hand, on_phone, outside):
        answer_with_memaid(col, card, 3, settings=STRICT)
    col.sched.suspend_cards([suspended])
    col.sched.set_due_date([by_hand], "3")
    answer_without_memaid(col, on_phone, 2)
    before = all_cards(col)
    hand_back(col, "Course")
    changed = [old[0] for old, new in zip(before, all_cards(col), strict=True) if old != new]
    assert changed == [ours, suspended]
    assert col.get_card(suspended).queue == -1


def test_a_card_with_no_room_for_the_marker_goes_by_this_computers_records(col):
    card = col.get_card(add_review(col, interval=60))
    card.custom_data = theirs = '{"x":"' + "y" * 90 + '"}'
    col.update_card(card)
    answer_with_memaid(col, card.id, 3, settings=STRICT)
    move_cards(col, way_back(col, Trial(0, log_ids(col)[-1:])).proposal)
    assert wait_of(col, card.id) == pytest.approx(150, abs=10)
    assert col.get_card(card.id).custom_data == theirs


def test_cards_answered_alike_are_spread_as_by_ankis_fuzz(col):
    cards = [add_review(col, interval=30) for _ in range(100)]
    profile = profile_for(col, STRICT)
    for card in cards:
        answer_with_memaid(col, card, 3, profile, STRICT)
    assert hand_back(col) == 100
    load = Counter(wait_of(col, card) for card in cards)
    assert set(load) == set(range(69, 82))
    assert max(load.values()) <= 12


def test_what_is_then_overdue_is_spread_and_stays_so(col):
    cards = [add_review(col, interval=8, elapsed=8) for _ in range(35)]
    profile = profile_for(col, RELAXED)
    set_options(col, "Default", rev={"ivlFct": 0.5})
    for card in cards:
        answer_with_memaid(col, card, 4, profile, RELAXED)
    let_days_pass(col, 20)
    assert not col.find_cards("is:due")
    assert hand_back(col, period=7) == 35
    assert Counter(wait_of(col, card) for card in cards) == dict.fromkeys(range(7), 5)
    assert {col.get_card(card).ivl for card in cards} == {13}
    assert hand_back(col) == 0


def test_a_card_that_an_earlier_release_moved_gets_back_the_day_in_its_log(col):
    card = add_review(col, interval=234, elapsed=50)  # which today's options would not give
    moved = col.get_card(card)
    moved.due = col.sched.today
    moved.custom_data = f'{{"memaid":{moved.reps}}}'
    col.update_card(moved)
    apply_plan(col, RELAXED, EVERYTHING)
    hand_back(col)
    assert (wait_of(col, card), col.get_card(card).ivl) == (184, 234)


@pytest.mark.parametrize("history_is_ignored", [False, True])
def test_a_card_that_was_answered_and_then_moved_gets_ankis_date(col, history_is_ignored):
    card = add_review(col, interval=60)
    answer_with_memaid(col, card, 3, settings=STRICT)
    let_days_pass(col, 2)
    ignoring = DEFAULTS.overridden({"ignore_history_before": str(study_date())})
    assert bring_forward(col, [card], ignoring if history_is_ignored else DEFAULTS)
    hand_back(col)
    assert wait_of(col, card) + 2 == col.get_card(card).ivl == pytest.approx(150, abs=10)


def test_a_card_with_no_log_that_was_brought_forward_and_answered_keeps_its_interval(col):
    card = add_review(col, past=None, interval=200, elapsed=20)
    bring_forward(col, [card])
    answer_with_memaid(col, card, 3)
    hand_back(col)
    assert wait_of(col, card) == pytest.approx(200, abs=12)


def test_dates_from_ankis_own_rescheduling_stay(demo_col):
    col = demo_col
    profile = profile_for(col, STRICT)
    for card in col.find_cards("is:review")[:60]:
        answer_with_memaid(col, card, 3, profile, STRICT)
    switch_fsrs_on(col, reschedule=True)
    by_anki = f"select id, due, ivl from cards where id in ({RESCHEDULED_CARDS})"
    before = col.db.all(by_anki)
    assert len(before) > 900
    hand_back(col)
    assert col.db.all(by_anki) == before


def test_another_desktop_does_not_take_its_cards_for_a_phones(col):
    answer_with_memaid(col, add_review(col, interval=60), 3, settings=STRICT)
    assert hand_back(col) == 1
    assert not len(planner(col, STRICT).after_sync(0).moving)


def test_days_off_take_no_card_out_of_ankis_fuzz(col):
    answer_with_memaid(col, card := add_review(col, interval=30), 3, settings=STRICT)
    off = [[str(study_date() + timedelta(days)) for days in (60, 90)]]
    hand_back(col, settings=DEFAULTS.overridden({"days_off": off}))
    assert 69 <= wait_of(col, card) <= 81


@pytest.mark.parametrize("key", ["fsrsParams6", "fsrsParams7"])
def test_it_is_refused_under_an_fsrs_of_another_version(col, key):
    col.set_config("fsrs", True)
    answer_with_memaid(col, add_review(col), 3, settings=STRICT)
    set_options(col, "Default", **{key: [0.5] * 35})
    with pytest.raises(InputError, match="version of FSRS"):
        hand_back(col)


def test_the_preview_says_that_an_exam_is_given_up(col):
    add_review(col)
    exam = {"deck": 1, "date": str(study_date() + timedelta(9)), "retention": 0.9}
    way = way_back(col, Trial(0, []), DEFAULTS.overridden({"exams": [exam]}))
    assert "knows nothing of the exam" in str(hand_back_preview(way, afterwards=""))


def test_a_date_set_by_hand_that_a_plan_put_off_is_given_back(col):
    cards = [add_review(col, elapsed=5) for _ in range(40)]
    col.sched.set_due_date(cards, "0")
    let_days_pass(col, 3)
    assert apply_plan(col, DEFAULTS.overridden({"minutes_per_day": 1})) > 20
    hand_back(col, period=1)
    assert {wait_of(col, card) for card in cards} == {-3, 0}
