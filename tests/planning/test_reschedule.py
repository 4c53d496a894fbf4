import random
from collections import Counter
from datetime import date, timedelta

import numpy as np
import pytest
from cards import (
    STEADY,
    add_new,
    add_review,
    all_cards,
    answer_without_memaid,
    filtered_deck,
    let_days_pass,
    log_ids,
    log_row,
    set_options,
    study_date,
)
from planning import (
    DEFAULTS,
    EVERYTHING,
    answer_with_memaid,
    intervals,
    planner,
    profile_for,
    propose,
    waits,
)

from memaid.collection import moving
from memaid.collection.moving import move_cards
from memaid.collection.searches import Scope
from memaid.collection.states import override
from memaid.collection.yielding_writes import prepare_yielding_writes
from memaid.scheduler.settings import NETWORKS, Settings


def run(col, scope=EVERYTHING, settings=DEFAULTS):
    """The ids of the cards that changed."""
    before = all_cards(col)
    outcome = move_cards(col, propose(col, settings, scope))
    changed = {old[0] for old, new in zip(before, all_cards(col), strict=True) if old != new}
    assert outcome.moved == len(changed)
    return changed


def misplaced(col, deck="Default"):
    return add_review(col, deck, past=((1, 1), (1, 3), (2, 3)), interval=300, elapsed=1)


@pytest.mark.parametrize("kind", NETWORKS)
def test_one_undo_step_and_repeating_moves_nothing(demo_col, kind, monkeypatch):
    monkeypatch.setattr(moving, "_CARDS_AT_ONCE", 10)  # more batches than Anki has undo steps
    col, settings = demo_col, Settings(network=kind)
    before, log = all_cards(col), log_ids(col)
    assert len(run(col, settings=settings)) > 400
    after = all_cards(col)
    assert run(col, settings=settings) == set()
    assert col.undo().operation == "MemAid Reschedule"
    assert all_cards(col) == before
    col.redo()
    assert (all_cards(col), log_ids(col)) == (after, log)


def test_cards_whose_day_turns_out_to_have_passed_are_spread_and_overdue_ones_stay(col):
    overdue = [add_review(col, elapsed=300) for _ in range(10)]
    late = [add_review(col, interval=900, elapsed=300) for _ in range(65)]
    day_off = study_date() + timedelta(days=2)
    assert run(col, settings=Settings(days_off=((day_off, day_off),))) == set(late)
    load = Counter(waits(col)[card] for card in overdue + late)
    assert set(load) == set(range(14)) - {2}
    assert max(load.values()) <= 12


def test_what_is_left_alone(col):
    moved, suspended, hand_set, relearning, later_answered = (misplaced(col) for _ in range(5))
    add_new(col)
    add_review(col, past=None)
    log_row(col, lapsed_under_a_wrong_clock := misplaced(col), -365, 1, 24, 300, 1)
    col.db.execute("update cards set ivl = 24 where id = ?", lapsed_under_a_wrong_clock)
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
    assert run(col, Scope.of_cards([picked])) == {picked}


def test_a_card_in_a_filtered_deck_is_moved_in_its_home_deck(demo_col):
    col = demo_col
    deck = filtered_deck(col, "Cram", "is:review")
    assert run(col)
    col.sched.empty_filtered_deck(deck)
    answered = (
        "select due, (select max(id) from revlog where cid = c.id) from cards c where type = 2"
    )
    due, last_answer = np.array(col.db.all(answered)).T
    assert np.all(due > col.sched.today - (col.sched.day_cutoff - last_answer // 1000) // 86400)
    assert run(col) == set()


def test_a_move_changes_no_button_and_nothing_but_the_date_and_interval(demo_col):
    col, rest = demo_col, "id, nid, did, type, queue, factor, reps, lapses, left, flags"
    let_days_pass(col, 30)
    cards, profile = col.find_cards("is:review")[::10], profile_for(col)

    def state():
        buttons = [intervals(col, card, profile=profile) for card in cards]
        return col.db.all(f"select {rest} from cards"), buttons

    before = state()
    assert len(run(col)) > 400
    assert state() == before


@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize("seed", range(4))
def test_after_any_run_of_answers_nothing_moves(col, kind, seed):
    dice, today = random.Random(seed), study_date()
    days_off = ((today + timedelta(9), today + timedelta(40)),) if seed == 3 else ()
    settings = Settings(
        network=kind, days_off=days_off, desired_retention=0.96 if seed == 2 else 0.9
    )
    col.set_config("fsrs", seed % 2 == 1)
    set_options(col, "No steps", new={"delays": []}, lapse={"delays": []})
    set_options(col, "Long steps", new={"delays": [10, 1440]}, lapse={"delays": [10, 2880]})
    set_options(col, "Capped", rev={"maxIvl": 25}, easyDaysPercentages=[1, 0, 0, 0.5, 1, 0, 1])
    cards = []
    for deck in ("Default", "No steps", "Long steps", "Capped"):
        cards += add_new(col, deck, siblings=True)
        for past in (None, STEADY, ((1, 1), (2, 3)), ((3, 3), (20, 3), (90, 4), (300, 3))):
            interval = dice.choice([2, 20, 700])
            cards.append(
                add_review(col, deck, past, interval, round(interval * dice.uniform(0, 3)))
            )
    col.db.execute("delete from revlog where cid = ? and ivl > 20", cards[-1])  # a log cut short
    col.sched.set_due_date(dice.sample(cards, 4), "3!")
    profile, answered = profile_for(col, settings), set()
    for _ in range(1 if days_off else 3):
        let_days_pass(col, 7 * dice.randint(1, 4))  # whole weeks, for the sake of easy days
        for card in dice.choices(cards, k=45):
            answer_with_memaid(col, card, dice.choice([1, 1, 2, 3, 3, 3, 4]), profile, settings)
            answered.add(card)
        coming = [card for card in answered if waits(col).get(card)]
        assert len(coming) > 5
        proposal = propose(col, settings, Scope.of_cards(coming), profile)
        assert not np.isin(proposal.cards.id[proposal.moving], coming).any()


def old_row(col, card, interval, when=date(2024, 3, 1)):
    """As Anki 24.04 logged a move with FSRS on."""
    log_row(col, card, (study_date() - when).days, 0, interval, 20, 4, factor=544)


def test_old_ankis_own_rescheduling_is_no_date_set_by_hand(col):
    elapsed = (study_date() - date(2024, 2, 20)).days
    by_anki, by_hand, forced = (add_review(col, elapsed=elapsed) for _ in range(3))
    for card, interval, due in ((by_anki, 35, 35), (by_hand, 20, 70), (forced, 60, 70)):
        old_row(col, card, interval)
        due += col.sched.today - elapsed
        col.db.execute("update cards set ivl = ?, due = ? where id = ?", interval, due, card)
    situation = planner(col).situation
    assert situation.cards.id[~situation.is_dated_by_hand].tolist() == [by_anki]


def test_an_old_anki_still_in_use_gives_itself_away_by_dates_in_the_past(col):
    col.set_config("fsrs", True)
    by_anki = {add_review(col, elapsed=15): interval for interval in (6, 400)}
    for card, interval in by_anki.items():
        old_row(col, card, interval, study_date() - timedelta(2))
        due = col.sched.today - 15 + interval
        col.db.execute("update cards set ivl = ?, due = ? where id = ?", interval, due, card)
    col.sched.set_due_date([add_review(col, elapsed=15) for _ in range(2)], "385")
    assert run(col) == set(by_anki)


def test_a_move_keeps_the_earlier_undo_steps(col):
    misplaced(col)
    prepare_yielding_writes(col)
    answer_without_memaid(col, add_new(col), 3)
    assert run(col)
    assert [col.undo().operation for _ in range(2)] == ["MemAid Reschedule", "Answer Card"]


def test_a_card_answered_after_the_preview_is_left_alone(col):
    answered, deleted = misplaced(col), misplaced(col)
    proposal = propose(col, reschedule=EVERYTHING)
    assert len(proposal.moving) == 2
    answer_without_memaid(col, answered, 3)
    col.remove_notes_by_card([deleted])
    assert move_cards(col, proposal).moved == 0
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
