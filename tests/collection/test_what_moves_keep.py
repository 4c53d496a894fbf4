"""No move earns a card anything, or falsifies Anki's own figures."""

import random

import pytest
from anki.cards import FSRSMemoryState
from cards import (
    STEADY,
    add_review,
    answer_without_memaid,
    filtered_deck,
    let_days_pass,
    set_options,
)
from planning import (
    EVERYTHING,
    answer_with_memaid,
    apply_plan,
    bring_forward,
    intervals,
    profile_for,
    with_config,
)

PASTS = pytest.mark.parametrize("past", [STEADY, None], ids=["logged", "no log"])


def ankis_good(col, card):
    return col._backend.get_scheduling_states(card).good.normal.review.scheduled_days


def make_move(col, move):
    if move == "put off":
        return apply_plan(col, with_config(minutes_per_day=1))
    if move == "bring forward":
        return bring_forward(col, sorted(col.find_cards("prop:due>0 -rated:1"))[:20])
    return apply_plan(col, reschedule=EVERYTHING)


@PASTS
def test_a_card_brought_forward_is_credited_only_with_the_time_that_it_waited(col, past):
    moved, left = (add_review(col, past=past, interval=200, elapsed=20) for _ in range(2))
    bring_forward(col, [moved])
    assert col.find_cards("is:due") == [moved]
    assert intervals(col, moved) == intervals(col, left)
    answer_without_memaid(col, moved, 3)
    assert col.get_card(moved).ivl == pytest.approx(20 * 2.5, abs=5)


def test_a_card_with_no_log_keeps_what_memaid_gives_it_after_being_brought_forward(col):
    card = add_review(col, past=None, interval=200, elapsed=20)
    make_move(col, "bring forward")
    answer_with_memaid(col, card, 3)
    assert 190 <= col.get_card(card).ivl <= 260
    assert not make_move(col, "reschedule")


@pytest.mark.parametrize("own_answer", [False, True])
def test_a_card_moved_back_has_its_interval_again(col, own_answer):
    card = add_review(col, interval=60, elapsed=60 if own_answer else 0)
    if own_answer:
        answer_with_memaid(col, card, 3)
    given = col.get_card(card).ivl
    let_days_pass(col, 5)
    make_move(col, "bring forward")
    assert col.get_card(card).ivl == 5
    apply_plan(col, with_config(desired_retention=0.7), EVERYTHING)
    stored = col.get_card(card)
    assert stored.ivl == min(given, stored.due - col.sched.today + 5) > 5


@PASTS
@pytest.mark.parametrize("move", ["put off", "bring forward", "reschedule"])
def test_ankis_retrievability_stays_as_it_was(col, past, move):
    col.set_config("fsrs", True)
    col.db.execute("update col set crt = crt - 1000 * 86400")  # Anki counts no day before that
    col.close()
    col.reopen()
    for number in range(60):
        card = col.get_card(add_review(col, past=past, interval=40, elapsed=7 * number + 3))
        card.memory_state = FSRSMemoryState(stability=10, difficulty=5)
        col.update_card(card)
    filtered_deck(col, "Cram", "prop:due<-300")

    def below():
        return [set(col.find_cards(f"prop:r<{r}")) for r in (0.5, 0.6, 0.7, 0.8, 0.9)]

    before = below()
    assert len(set(map(len, before))) >= 3
    if move == "reschedule":
        set_options(col, "Default", desiredRetention=0.7)
    assert make_move(col, move) or (move, past) == ("reschedule", None)
    assert below() == before


@pytest.mark.parametrize("seed", range(4))
def test_after_any_run_of_moves_no_scheduler_gives_a_card_more(col, seed):
    dice = random.Random(seed)
    days_waited = {}
    for _ in range(50):
        interval = dice.choice([3, 20, 200])
        elapsed = dice.randint(1, 2 * interval)
        card = add_review(col, "Default", dice.choice([STEADY, None]), interval, elapsed)
        days_waited[card] = elapsed
    profile = profile_for(col)
    given = {card: col.get_card(card).ivl for card in days_waited}
    buttons = [intervals(col, card, profile=profile) for card in given]
    for _ in range(5):
        make_move(col, dice.choice(["put off", "bring forward", "reschedule"]))
        for card in map(col.get_card, given):
            wait = days_waited[card.id] + card.due - col.sched.today
            assert card.ivl == min(given[card.id], wait)
            if card.due <= col.sched.today:
                assert ankis_good(col, card.id) <= 1.1 * 2.5 * days_waited[card.id] + 2
    assert [intervals(col, card, profile=profile) for card in given] == buttons


def test_a_date_changed_by_something_else_since_a_move_is_taken_as_it_is(col):
    card = add_review(col, past=None, interval=200, elapsed=20)
    make_move(col, "bring forward")
    col.db.execute("update cards set due = due + 30, ivl = 50")
    assert intervals(col, card) == intervals(col, add_review(col, "Default", None, 50, 20))


def test_set_due_date_after_a_move_costs_a_card_with_no_log_nothing(col):
    moved, left = (add_review(col, past=None, interval=200, elapsed=20) for _ in range(2))
    bring_forward(col, [moved])
    col.sched.set_due_date([moved, left], "5")
    assert intervals(col, moved) == intervals(col, left)


def test_a_card_with_no_log_and_no_room_for_a_note_is_not_brought_forward(col):
    card = col.get_card(add_review(col, past=None, interval=200, elapsed=20))
    card.custom_data = '{"x":"' + "y" * 70 + '"}'
    col.update_card(card)
    assert not make_move(col, "bring forward")
