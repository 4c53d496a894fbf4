"""Whatever happens to the log, following it gives what a fresh reading would, for less work."""

import random
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from cards import add_new, add_review, answer_without_memaid, log_ids, log_row
from planning import DEFAULTS, decision, profile_for

from memaid.collection.answering import decide
from memaid.collection.fsrs_optimiser import insert_rows
from memaid.collection.presets import with_subdecks
from memaid.collection.review_log import read_snapshot
from memaid.learning import log_follower, logged_samples, trends_file
from memaid.learning.changes import Change, PendingChanges
from memaid.learning.profile import Profile
from memaid.learning.profile_files import ProfileFiles
from memaid.scheduler.history import log_copy
from memaid.scheduler.history.days import DAY_MS, now_ms
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.settings import Settings


@pytest.fixture
def small_limits(monkeypatch):
    """So that a small log has a settled part, and is read in several batches."""
    for module in (log_copy, log_follower):
        monkeypatch.setattr(module, "RECENT_ROWS", 40)
    monkeypatch.setattr(logged_samples, "_ROWS_AT_ONCE", 30)


def assert_same(table, expected):
    for name, column in vars(expected).items():
        if name == "delay":  # it has a meaning only after the same card's answer
            assert (table.delay == column)[expected.follows].all()
        else:
            assert np.allclose(getattr(table, name), column, rtol=0, atol=1e-6), name


def assert_as_read_afresh(col, profile, settings):
    snapshot, samples = read_snapshot(col), profile.follower.samples
    fresh = read_history(
        snapshot.without_decks(with_subdecks(col, settings.excluded_decks)), settings
    )
    assert np.array_equal(profile.follower.snapshot.log.to_rows(), snapshot.log.to_rows())
    assert (samples.count, samples.latest_id) == (len(fresh.answers), fresh.latest_id)
    assert samples.disowned == fresh.disowned
    assert_same(samples.history().answers, fresh.answers)
    assert_same(samples.history().moved, fresh.moved)
    some = np.unique(fresh.answers.card)[::3]
    assert_same(samples.history_of(some).answers, fresh.answers[fresh.answers.rows_of(some)])
    for model, days in ((profile.model, 0), (profile.model_for_tomorrow(), 1)):
        for state in (fresh.answers.state, fresh.answers.state.on(model.today() + days)):
            assert_same_trends(model.trends.at(state), Trends.of(fresh.answers).at(state))


def assert_same_trends(values, expected):
    for name, column in vars(expected).items():
        assert np.allclose(getattr(values, name), column), name


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("seed", range(4))
def test_any_run_of_changes_is_followed(col, seed):
    dice, decks = random.Random(seed), ["Default", "Other", "Off"]
    cards = [add_review(col, dice.choice(decks), elapsed=dice.randint(1, 40)) for _ in range(30)]
    settings = Settings(excluded_decks=(col.decks.id("Off"),))
    profile = profile_for(col, settings)

    def answer_a_new_card():
        cards.append(add_new(col, dice.choice(decks)))
        answer_without_memaid(col, cards[-1], 3)

    def move_and_answer():
        col.set_deck([card := dice.choice(cards)], col.decks.id(dice.choice(decks)))
        answer_without_memaid(col, card, 3)

    def answer_and_undo():
        answer_without_memaid(col, dice.choice(cards), 1)
        profile.follow(col, settings, change=Change.OPERATION)
        col.undo()

    def reset(count):
        col.sched.schedule_cards_as_new(dice.sample(cards, count))
        if dice.random() < 0.5:
            profile.follow(col, settings, change=Change.OPERATION)
            col.undo()

    def delete_and_undo():
        col.remove_notes_by_card([dice.choice([cards[-1], dice.choice(cards)])])
        profile.follow(col, settings, change=Change.OPERATION)
        assert_as_read_afresh(col, profile, settings)
        col.undo()

    def start_days_at(hour):
        preferences = col.get_preferences()
        preferences.scheduling.rollover = hour
        col.set_preferences(preferences)

    in_sight = [
        lambda: start_days_at(dice.randrange(24)),
        lambda: col.set_deck([dice.choice(cards)], col.decks.id(dice.choice(decks))),
        lambda: answer_without_memaid(col, dice.choice(cards), dice.choice([1, 3])),
        lambda: col.sched.set_due_date([dice.choice(cards)], dice.choice(["3", "40!"])),
        lambda: log_row(col, dice.choice(cards), dice.choice([1, 3, 60, -5]), 1, 5, 2, 1),
        lambda: col.db.execute("delete from revlog where id = ?", dice.choice(log_ids(col))),
        lambda: reset(dice.choice([1, 1, 3, 15])),
        answer_a_new_card,
        move_and_answer,
        answer_and_undo,
        delete_and_undo,
    ]
    hidden = [
        lambda: col.db.execute(
            "update revlog set time = 9 where id = ?", dice.choice(log_ids(col))
        ),
    ]
    for _ in range(60):
        (change := dice.choice(in_sight + hidden))()
        time.sleep(0.02)  # a reset of many cards takes an id, and so a millisecond, for each
        profile.follow(
            col, settings, change=Change.ANYTHING if change in hidden else Change.OPERATION
        )
        assert_as_read_afresh(col, profile, settings)


def test_a_deck_dragged_under_an_excluded_one_stops_counting(col):
    add_review(col, "Default")
    add_review(col, "Dragged")
    dragged = col.decks.id("Dragged")
    excluded = col.decks.id("Off")
    settings = Settings(excluded_decks=(excluded,))
    profile = profile_for(col, settings)
    for parent, count in ((excluded, 4), (0, 8)):
        col.decks.reparent([dragged], parent)  # no card and no row changes
        profile.follow(col, settings, change=Change.OPERATION)
        assert profile.follower.samples.count == count
        assert_as_read_afresh(col, profile, settings)


def test_the_revision_moves_when_a_change_is_told_of_or_found(col):
    card = add_review(col)
    profile = profile_for(col)

    def moves(change):
        before = profile.follower.revision
        profile.follow(col, DEFAULTS, change=change)
        return profile.follower.revision is not before

    assert not moves(Change.NOTHING)
    col.sched.suspend_cards([card])
    assert moves(Change.OPERATION)
    log_row(col, card, 0, 3, 5, 2, 1)
    assert moves(Change.NOTHING)


def taken(pending, *, for_job):
    with pending.take(for_job=for_job) as change:
        return change


def test_after_an_operation_only_the_first_job_compares_everything():
    pending = PendingChanges()
    assert taken(pending, for_job=False) is Change.ANYTHING
    pending.add(Change.OPERATION)
    pending.add(Change.ANSWERS)
    assert taken(pending, for_job=False) is Change.OPERATION
    assert taken(pending, for_job=False) is Change.NOTHING
    assert taken(pending, for_job=True) is Change.ANYTHING
    assert taken(pending, for_job=True) is Change.NOTHING


def test_no_change_is_lost_to_an_error_or_by_coming_late():
    pending = PendingChanges()
    with pytest.raises(OSError), pending.take(for_job=False):
        raise OSError
    with pending.take(for_job=False) as change:
        pending.add(Change.ANSWERS)
    assert change is Change.ANYTHING
    assert taken(pending, for_job=False) is Change.ANSWERS
    assert not pending


def test_a_row_from_the_future_counts_once_its_time_has_come(col, monkeypatch):
    log_row(col, add_review(col), -0.01, 3, 5, 2, 1)
    profile = profile_for(col)
    assert profile.follower.samples.count == 4
    monkeypatch.setattr(log_follower, "now_ms", lambda: now_ms() + DAY_MS // 50)
    profile.follow(col, DEFAULTS, change=Change.NOTHING)
    assert profile.follower.samples.count == 5


@pytest.mark.parametrize("network", ["calibrated", "classic"])
def test_an_answer_and_its_undo_touch_little_of_a_long_log(col, network):
    settings, number = Settings(network=network), np.arange(200_000)
    when = now_ms() - (len(number) - number) * 600_000
    insert_rows(
        col, "revlog values (?,?,0,3,9,4,2500,5000,1)", np.column_stack([when, number % 20_000])
    )
    card = add_review(col)
    tracemalloc.start()
    try:
        profile = profile_for(col, settings, train=True)
        profile.rest()
        held, log_bytes = tracemalloc.get_traced_memory()[0], 64 * len(number)
        tracemalloc.reset_peak()
        for change in (lambda: answer_without_memaid(col, card, 3), col.undo):
            change()
            profile.follow(col, settings, change=Change.OPERATION)
            profile.train()
            profile.rest()
        working = tracemalloc.get_traced_memory()[1] - held
    finally:
        tracemalloc.stop()
    assert held < 0.9 * log_bytes
    assert working < 0.6 * log_bytes


def restarted(profile):
    return Profile(ProfileFiles(profile._files.folder, print))


def test_intervals_are_ready_before_the_log_is_read(demo_col):
    profile, cards = profile_for(demo_col, train=True), demo_col.find_cards("is:review")[:20]
    early = restarted(profile).model_now(demo_col, DEFAULTS)
    expected = [decision(demo_col, card, profile=profile).days for card in cards]
    assert [decide(demo_col, card, early).days for card in cards] == expected
    without = replace(early, trends=Trends())
    assert [decide(demo_col, card, without).days for card in cards] != expected


def test_damaged_trends_are_done_without(demo_col):
    profile = profile_for(demo_col)
    path, dice = profile._files.folder / trends_file.NAME, random.Random(0)
    whole, state = path.read_bytes(), profile.history().answers.state
    true, none = (trends.at(state).overall for trends in (profile.model.trends, Trends()))
    for _ in range(200):
        damaged = bytearray(whole[: dice.choice([None, dice.randrange(1, len(whole))])])
        damaged[dice.randrange(-min(len(damaged), 700), len(damaged))] ^= 1 << dice.randrange(8)
        path.write_bytes(damaged)
        read = trends_file.read_trends(path).at(state).overall
        assert np.array_equal(read, true) or np.array_equal(read, none)
