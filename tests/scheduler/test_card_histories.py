"""How a card's past is read from a real collection, including the pitfalls of other schedulers."""

import time
from datetime import datetime, timedelta

import numpy as np
import pytest
from cards import (
    add_new,
    add_review,
    answer_without_memaid,
    filtered_deck,
    let_days_pass,
    log_row,
    set_options,
    study_date,
)
from planning import decision, intervals, profile_for
from systems import python_in_new_york

from memaid.collection.presets import preset_of
from memaid.collection.states import override
from memaid.scheduler.history.log import Log, Snapshot
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.networks import classic
from memaid.scheduler.settings import NETWORKS, Settings

both_networks = pytest.mark.parametrize(
    "settings", [Settings(network=kind) for kind in NETWORKS], ids=NETWORKS
)


def test_the_classic_rule(col):
    add_review(col, past=((2, 4), (10, 2), (12, 1)), interval=1)
    made = classic.examples(profile_for(col).history().answers, Settings())
    assert made.inputs.tolist() == [[0, 0, 0, 4], [2, 2, 0, 5], [10, 10, 1, 3]]
    assert made.target == pytest.approx([2 * 1.2, 10 * 0.85, 12 * 0.55])


@both_networks
def test_a_lapse_still_counts_when_the_card_leaves_relearning(col, settings):
    card = add_review(col, past=((1, 3), (3, 3), (10, 3), (30, 3)), interval=80)
    answer_without_memaid(col, card, 1)
    lapsed = col.get_card(card)
    lapsed.ivl = 60  # so that no limit does the work
    col.update_card(lapsed)
    assert intervals(col, card, settings)[2] < 30


@both_networks
def test_a_filtered_deck_uses_the_home_decks_options(col, settings):
    col.set_config("fsrs", True)
    set_options(col, "Home", rev={"maxIvl": 25}, desiredRetention=0.8)
    card = add_review(col, "Home")
    at_home = decision(col, card, settings)
    filtered_deck(col, "Cram", "deck:Home")
    away = decision(col, card, settings)
    assert away.days == at_home.days
    assert (away.intervals.days[0, 2], away.card.retention[0]) == (25, 0.8)


def test_desired_retention_is_the_decks_only_with_fsrs_on(col):
    settings = Settings(desired_retention=0.85)
    set_options(col, "Home", desiredRetention=0.95)
    deck = col.decks.by_name("Home")
    assert preset_of(col, deck["id"], settings).retention == 0.85
    col.set_config("fsrs", True)
    assert preset_of(col, deck["id"], settings).retention == 0.95
    col.decks.save(deck | {"desiredRetention": 77})
    assert preset_of(col, deck["id"], settings).retention == 0.77


@both_networks
def test_a_reset_card_is_new(col, settings):
    reset, new = add_review(col, interval=200), add_new(col)
    col.sched.schedule_cards_as_new([reset])
    for _ in range(2):
        plans = [decision(col, card, settings).intervals.wanted for card in (reset, new)]
        assert plans[0] == pytest.approx(plans[1])
        time.sleep(0.002)
        for card in (reset, new):
            answer_without_memaid(col, card, 3)


def test_a_reset_card_that_is_given_a_date_has_no_old_memory(col):
    card = add_review(col)
    col.sched.schedule_cards_as_new([card])
    col.sched.set_due_date([card], "0")
    assert decision(col, card).now.state.first[0]


@both_networks
def test_set_due_date_is_neither_review_nor_reset(col, settings):
    moved, untouched = (add_review(col, elapsed=12) for _ in range(2))
    col.sched.set_due_date([moved], "5")
    assert intervals(col, moved, settings) == intervals(col, untouched, settings)
    assert len(profile_for(col).history().answers) == 8


@both_networks
@pytest.mark.parametrize("log", ["none", "end", "start"])
def test_a_mature_card_with_part_of_its_log_missing(col, settings, log):
    card = add_review(col, past=((1, 3), (3, 3), (20, 3), (60, 3), (150, 3)), interval=365)
    keep = {"none": "0", "end": "ivl = 365", "start": "ivl < 10"}[log]
    col.db.execute(f"delete from revlog where not {keep}")
    _, hard, good, _ = decision(col, card, settings).intervals.wanted[0]
    assert hard > 150
    assert good > 365


def test_days_follow_the_local_rollover_across_clock_changes():
    # The clocks go forward on 8 March and back on 1 November.
    times = [
        "03-07 03:59",
        "03-07 04:00",
        "03-08 03:59",
        "03-08 04:00",
        "11-01 03:30",
        "11-01 04:10",
    ]
    with python_in_new_york():
        ids = [int(datetime.fromisoformat(f"2026-{t}").timestamp() * 1000) for t in times]
        log = Log.from_rows([[when, 1, 3, 1, 1, 2500, 0, int(k > 0)] for k, when in enumerate(ids)])
        answers = read_history(Snapshot(log, log.id[:0], log.id[:0], 4), Settings()).answers
    assert answers.gap.tolist() == [0, 1, 0, 1, 237, 1]


@both_networks
def test_a_row_dated_in_the_future_is_ignored(col, settings):
    clean, spoilt = add_review(col), col.get_card(add_review(col))
    log_row(col, spoilt.id, -365, 3, 50, 20, 1)
    spoilt.reps, spoilt.ivl, spoilt.due = 5, 50, col.sched.today + 415
    col.update_card(spoilt)
    assert intervals(col, spoilt.id, settings) == intervals(col, clean, settings)


def test_with_a_row_in_the_future_an_undo_costs_no_training(demo_col):
    log_row(demo_col, card := add_review(demo_col), -365, 3, 50, 20, 1)
    profile = profile_for(demo_col, train=True)
    before = profile.model.predictor
    answer_without_memaid(demo_col, card, 3)
    profile.follow(demo_col, Settings())
    demo_col.undo()
    assert profile.follow(demo_col, Settings()).predictor is before


@both_networks
@pytest.mark.parametrize("fsrs", [False, True])
def test_a_new_card_given_a_date_is_still_new(col, settings, fsrs):
    col.set_config("fsrs", fsrs)
    dated, new = add_new(col), add_new(col)
    for days in ("100", "200!"):
        col.sched.set_due_date([dated], days)
        time.sleep(0.002)
    let_days_pass(col, 400)
    assert intervals(col, dated, settings) == intervals(col, new, settings)
    for card in (dated, new):
        answer_without_memaid(col, card, 4, lambda states, it: override(states, [1, 2, 3, 4], it))
    let_days_pass(col, 4)
    assert intervals(col, dated, settings) == intervals(col, new, settings)


@both_networks
@pytest.mark.parametrize("fsrs", [False, True])
@pytest.mark.parametrize("elapsed", [5, 20, 300])
def test_no_move_changes_a_cards_buttons(col, settings, fsrs, elapsed):
    col.set_config("fsrs", fsrs)
    left, *moved = (add_review(col, elapsed=elapsed) for _ in range(5))
    col.sched.set_due_date([moved[0]], "0")
    col.sched.set_due_date([moved[1]], "500!")
    for card, interval in zip(moved[2:], (2, 900), strict=True):  # as add-ons do, with no row
        due = col.sched.today - elapsed + interval
        col.db.execute("update cards set ivl = ?, due = ? where id = ?", interval, due, card)
    for _ in range(2):  # the row of the next answer names the moved interval
        expected = intervals(col, left, settings)
        assert [intervals(col, card, settings) for card in moved] == [expected] * 4
        for card in (left, *moved):
            answer_without_memaid(col, card, 3, lambda s, it: override(s, [1, 9, 30, 40], it))
        let_days_pass(col, 30)


def test_set_due_date_leaves_a_card_with_no_log_its_interval(col):
    left, moved = (add_review(col, past=None) for _ in range(2))
    col.sched.set_due_date([moved], "0!")
    assert intervals(col, moved) == intervals(col, left)


@both_networks
def test_a_reset_deck_forgets_its_previous_owner(col, demo_col, settings):
    profile = profile_for(demo_col, settings, train=True)
    demo_col.sched.schedule_cards_as_new(demo_col.find_cards("is:review"))
    cards = add_review(col), add_review(demo_col)
    profile.follow(demo_col, settings)
    profile.train()
    alone = decision(col, cards[0], settings, profile_for(col, settings, train=True))
    beside = decision(demo_col, cards[1], settings, profile)
    assert beside.intervals.wanted == pytest.approx(alone.intervals.wanted)


def test_resetting_one_hard_card_keeps_its_lapses_as_evidence(col):
    col.sched.schedule_cards_as_new([add_review(col, past=((1, 1), (1, 1)))])
    assert len(profile_for(col).history().answers) == 3


@both_networks
def test_hard_as_a_failing_grade(demo_col, settings):
    """Someone who pressed Hard wherever they forgot is taught the same as if it were Again."""
    settings = settings.overridden({"button_grades": {"again": 2, "hard": 2}})
    demo_col.db.execute("update revlog set ease = 3 where ease = 2")
    honest = profile_for(demo_col, settings).history()
    demo_col.db.execute("update revlog set ease = 2 where ease = 1")
    log = demo_col.db.all("select * from revlog")
    profile = profile_for(demo_col, settings, train=True)
    assert np.array_equal(profile.history().answers.passed, honest.answers.passed)
    _, hard, good, _ = intervals(demo_col, add_review(demo_col, interval=30), settings, profile)
    assert hard < 15 < 30 < good
    assert set(map(tuple, log)) <= set(map(tuple, demo_col.db.all("select * from revlog")))


@both_networks
def test_someone_who_never_fails(demo_col, settings):
    demo_col.db.execute("update revlog set ease = 4, ivl = abs(ivl) * 20")
    profile = profile_for(demo_col, settings, train=True)
    _, hard, good, easy = decision(demo_col, add_new(demo_col), settings, profile).days
    assert hard <= good <= 10
    assert easy <= 30
    _, hard, good, easy = decision(demo_col, add_review(demo_col), settings, profile).days
    assert hard <= good <= 120
    assert easy <= 240


@both_networks
def test_real_elapsed_time_counts_in_every_state(col, settings):
    def good_after_relearning_for(days):
        card = col.get_card(add_review(col, elapsed=20 + days))
        log_row(col, card.id, days, 1, -600, 20, 1)
        card.type, card.queue, card.ivl, card.reps = 3, 1, 1, 5
        col.update_card(card)
        return intervals(col, card.id, settings)[2]

    assert good_after_relearning_for(14) >= max(10, 2 * good_after_relearning_for(0))
    early, on_time, late = (
        intervals(col, add_review(col, elapsed=days), settings)[2] for days in (2, 20, 60)
    )
    assert 20 <= early < on_time < late


def test_history_before_a_date_is_ignored_and_a_card_starts_from_its_interval(col):
    card = add_review(col, past=((1, 1), (1, 1), (50, 3)), interval=100, elapsed=10)
    settings = Settings(ignore_history_before=study_date() - timedelta(days=30))
    answers = profile_for(col, settings).history().answers
    assert (len(answers), answers.interval[0]) == (1, 50)
    assert intervals(col, card, settings)[2] >= 100


@both_networks
def test_the_oddities_of_real_logs(col, settings):
    card = add_review(col, past=((1100, 3), (0, 3), (0, 1)), interval=3)
    log_row(col, card, 2, 3, -600, 3, 0)  # learning after review, with no reset
    log_row(col, card, 1, 3, 0, 0, 3, factor=0)  # a preview
    log_row(col, 12345, 5, 3, 10, 4, 1)  # a deleted card
    col.db.execute("insert into revlog values (0, ?, 0, 9, 1.5, 0, 0, -1, 1)", card)
    profile = profile_for(col, settings, train=True)
    assert (len(profile.history().answers), len(profile.history().starts)) == (6, 3)
    assert np.all(np.isfinite(decision(col, card, settings, profile).intervals.wanted))


@pytest.mark.parametrize("kind", ["type", "0", "1"], ids=["as Anki's", "learning", "review"])
@pytest.mark.parametrize("network", NETWORKS)
def test_history_from_another_app_goes_by_its_dates(col, network, kind):
    past = ((1, 3), (3, 3), (8, 3), (20, 3), (50, 3))
    twin, blank, bare = (add_review(col, past=past, interval=125) for _ in range(3))
    blanked = f"ivl = 0, lastIvl = 0, factor = 0, type = {kind}"
    col.db.execute(f"update revlog set {blanked} where cid != ?", twin)
    col.db.execute("update cards set ivl = 1 where id = ?", bare)
    settings = Settings(network=network)
    usual = intervals(col, twin, settings)
    assert intervals(col, blank, settings) == intervals(col, bare, settings) == usual
    answers = profile_for(col).history().answers
    for column in (answers.interval, answers.in_review):
        assert column[answers.card == blank].tolist() == column[answers.card == twin].tolist()
    for card in (twin, blank):
        answer_without_memaid(col, card, 1)
    assert intervals(col, blank, settings) == intervals(col, twin, settings)
