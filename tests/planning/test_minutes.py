"""Minutes a day, and pitfalls 33 and 37 to 43."""

from collections import Counter

import numpy as np
import pytest
from cards import (
    add_new,
    add_review,
    all_cards,
    answer_without_memaid,
    let_days_pass,
    log_ids,
    set_options,
)
from planning import (
    EVERYTHING,
    answer_with_memaid,
    apply_plan,
    in_days,
    intervals,
    planner,
    profile_for,
    waits,
    with_config,
)

from memaid.collection.study_time import answer_times, seconds_studied_today
from memaid.scheduler.planning.plan import minutes_needed
from memaid.scheduler.planning.status import Status

A_MINUTE = 12  # reviews, at the five seconds that each answer takes in these logs
ONE_MINUTE = with_config(minutes_per_day=1)
SAFE = ((3, 4), (30, 4), (200, 4))


def load(col, cards=None):
    return Counter(wait for card, wait in waits(col).items() if cards is None or card in cards)


def test_a_backlog_keeps_the_fading_cards_and_changes_nothing_that_any_has_earned(col):
    safe = [add_review(col, past=SAFE, interval=300, elapsed=330) for _ in range(30)]
    fading = [add_review(col, past=((1, 1), (1, 3)), interval=2, elapsed=20) for _ in range(12)]
    before, log, buttons = all_cards(col), log_ids(col), intervals(col, safe[0])
    apply_plan(col, ONE_MINUTE)
    assert sorted(col.find_cards("is:due")) == fading
    assert max(load(col, safe).values()) <= A_MINUTE
    assert (log_ids(col), col.get_card(safe[0]).ivl, intervals(col, safe[0])) == (log, 300, buttons)
    col.undo()
    assert all_cards(col) == before


def test_days_leave_room_for_the_reviews_that_earlier_days_bring(col):
    for _ in range(150):
        add_review(col, past=((1, 1), (1, 3)), interval=2, elapsed=6)
    plan = planner(col, ONE_MINUTE).plan(ONE_MINUTE)
    apply_plan(col, ONE_MINUTE)
    due = load(col)
    assert due[0] == A_MINUTE
    assert 0 < np.mean([due[day] for day in range(10, 15)]) < 0.7 * A_MINUTE
    assert plan.reviews[:15] == pytest.approx([A_MINUTE] * 15, abs=0.6)


def test_today_has_only_the_time_that_anki_does_not_count_as_studied(col):
    cards = [add_review(col, elapsed=40) for _ in range(30)]
    left_to_anki = [add_review(col, "Anki's") for _ in range(5)]
    for card in cards[:4] + left_to_anki[:3]:
        answer_without_memaid(col, card, 3)
    col.sched.set_due_date(cards[4:5], "90")  # a row in the log, but no study
    assert seconds_studied_today(col) == 35
    assert "\u206835\u2069 seconds" in col.studied_today()
    apply_plan(col, with_config(minutes_per_day=1, excluded_decks=[col.decks.id("Anki's")]))
    assert (load(col, cards)[0], load(col, left_to_anki)[0]) == (3, 2)


def test_more_minutes_bring_back_what_fewer_put_off(col):
    for _ in range(100):
        add_review(col, past=SAFE, interval=300, elapsed=330)
    apply_plan(col, ONE_MINUTE)
    assert planner(col, ONE_MINUTE).plan(ONE_MINUTE).caught_up >= 7
    apply_plan(col, with_config(minutes_per_day=5))
    assert load(col) == {0: 60, 1: 40}
    apply_plan(col)
    assert load(col) == {0: 100}


def test_where_it_would_never_catch_up_it_names_minutes_that_would(demo_col):
    let_days_pass(demo_col, 30)
    it = planner(demo_col, ONE_MINUTE)
    assert it.plan(ONE_MINUTE).caught_up is None
    needed = minutes_needed(it.situation, it.wishes(ONE_MINUTE))
    assert it.plan(with_config(minutes_per_day=needed)).fits
    assert not it.plan(with_config(minutes_per_day=needed - 1)).fits
    apply_plan(demo_col, ONE_MINUTE)
    assert max(load(demo_col).values()) <= 1.2 * A_MINUTE
    assert not apply_plan(demo_col, ONE_MINUTE)


def test_a_backlog_leaves_room_for_the_cards_that_an_exam_will_bring_back(col):
    for _ in range(400):
        add_review(col, past=SAFE, interval=300, elapsed=330)
    for _ in range(40):
        add_review(col, "Course", elapsed=25)
    exam = {"deck": col.decks.id("Course"), "date": in_days(25), "retention": 0.99}
    settings = with_config(minutes_per_day=1, exams=[exam])
    plan = planner(col, settings).plan(settings)
    assert plan.caught_up > 25
    assert plan.minutes[:25].max() < 1.04
    assert plan.exams[0].lost < 0.001


def test_new_cards_start_only_once_the_backlog_is_cleared(col):
    for _ in range(300):
        add_review(col, past=SAFE, interval=300, elapsed=330)
        add_new(col)
    settings = with_config(minutes_per_day=2)
    plan = planner(col, settings).plan(settings)
    assert plan.caught_up > 7
    assert not plan.new_cards[: plan.caught_up - 1].any()
    assert plan.new_cards[plan.caught_up :].any()


def test_answer_times_count_steps_and_are_assumed_where_the_log_has_none(col):
    for _ in range(10):
        add_review(col, past=((1, 3), (3, 1), (0, 3), (2, 3)))
    times = answer_times(col, ONE_MINUTE)
    assert (times.passed, times.failed, times.is_assumed) == (5, 10, False)
    col.db.execute("update revlog set time = 0, id = id - 9000")
    assert answer_times(col, ONE_MINUTE).is_assumed


def test_answer_times_follow_older_answers_that_arrive_later(col):
    add_review(col, past=(), elapsed=1)
    assert answer_times(col, ONE_MINUTE).is_assumed
    for _ in range(5):
        add_review(col)
    assert answer_times(col, ONE_MINUTE).passed == 5


def test_the_status_asks_for_mending_only_while_a_new_plan_would_help(demo_col):
    settings = with_config(minutes_per_day=8)

    def status():
        it = planner(demo_col, settings)
        return Status.of(it.situation, it.wishes(settings))

    apply_plan(demo_col, settings)
    assert not status().needs_mending
    let_days_pass(demo_col, 7)
    assert status().too_full == 0
    apply_plan(demo_col, settings)
    assert not status().needs_mending


def test_37_a_coming_spike_is_levelled_on_both_sides(col):
    for _ in range(50):
        add_review(col, past=SAFE, interval=300, elapsed=290)
    apply_plan(col, ONE_MINUTE)
    due = load(col)
    assert max(due.values()) <= A_MINUTE + 1
    assert min(due) < 10 == due.most_common(1)[0][0]
    assert max(due) <= 11


def test_38_a_date_set_by_hand_stays_until_it_has_passed(col):
    passed, coming = ([add_review(col, elapsed=5) for _ in range(30)] for _ in range(2))
    col.sched.set_due_date(passed, "1")
    col.sched.set_due_date(coming, "6")
    let_days_pass(col, 4)
    apply_plan(col, ONE_MINUTE, EVERYTHING)
    assert load(col, coming) == {2: 30}
    assert (load(col, passed)[0], load(col, passed)[2]) == (A_MINUTE, 0)


def test_39_each_preset_keeps_its_easy_days(col):
    set_options(col, "Work", easyDaysPercentages=[1, 1, 1, 1, 1, 0.5, 0])
    work, other = (
        [add_review(col, deck, SAFE, 300, elapsed) for _ in range(150)]
        for deck, elapsed in (("Work", 900), ("Default", 330))
    )
    apply_plan(col, with_config(minutes_per_day=1.5))
    days = {in_days(wait).weekday(): wait for wait in range(1, 8)}
    assert load(col, work)[days[6]] == 0 < load(col, other)[days[6]]
    assert 0 < load(col, work)[days[5]] <= 0.5 * load(col, work)[days[2]]


@pytest.mark.parametrize("reschedule", [None, EVERYTHING])
def test_40_no_card_passes_its_maximum_even_just_after_it_was_lowered(col, reschedule):
    capped = [add_review(col, "Capped", SAFE, 300, 20 + k % 8) for k in range(40)]
    for _ in range(200):
        add_review(col, elapsed=200)
    set_options(col, "Capped", rev={"maxIvl": 30})
    apply_plan(col, ONE_MINUTE, reschedule)
    due = waits(col)
    assert all(20 + k % 8 + due[card] <= 30 for k, card in enumerate(capped))
    assert max(load(col).values()) <= A_MINUTE


def test_41_a_backlog_parts_siblings(col):
    pairs = [add_new(col, siblings=True) for _ in range(40)]
    for card in (card for pair in pairs for card in pair):
        add_review(col, card=card, elapsed=60)
    apply_plan(col, ONE_MINUTE)
    due = waits(col)
    assert all(due[one] != due[other] for one, other in pairs)


def test_41_an_exam_brings_forward_no_sibling_of_a_card_answered_today(col):
    pairs = [add_new(col, siblings=True) for _ in range(10)]
    for answered, sibling in pairs:
        add_review(col, card=sibling, interval=60, elapsed=15)
        answer_with_memaid(col, add_review(col, card=answered), 3)
    apply_plan(col, with_config(exams=[{"deck": 1, "date": in_days(3), "retention": 0.99}]))
    assert set(load(col, [sibling for _, sibling in pairs])) == {1, 2}


def test_42_a_day_made_reduced_is_lighter_after_reschedule(col):
    for elapsed in range(1, 29):
        for _ in range(12):
            add_review(col, interval=40, elapsed=elapsed)
    apply_plan(col, reschedule=EVERYTHING)
    busiest = load(col).most_common(1)[0][0]
    shares = [0.5 if weekday == in_days(busiest).weekday() else 1 for weekday in range(7)]
    set_options(col, "Default", easyDaysPercentages=shares)
    assert not apply_plan(col)
    apply_plan(col, reschedule=EVERYTHING)
    due = load(col)
    assert due[busiest] <= 0.65 * max(due[busiest - 1], due[busiest + 1])
    assert not apply_plan(col, reschedule=EVERYTHING)


@pytest.mark.parametrize("settings", [with_config(), ONE_MINUTE], ids=["reschedule", "minutes"])
def test_43_cards_at_the_maximum_are_spread_below_it(col, settings):
    by_minutes = settings is ONE_MINUTE
    for _ in range(40):
        add_review(col, past=SAFE, interval=60 if by_minutes else 300, elapsed=1)
    set_options(col, "Default", rev={"maxIvl": 60})
    apply_plan(col, settings, None if by_minutes else EVERYTHING)
    due = load(col)
    assert max(due) == 59
    assert max(due.values()) <= A_MINUTE + 1


def test_43_a_spike_at_the_maximum_comes_as_early_as_the_minutes_need(col):
    set_options(col, "Default", rev={"maxIvl": 30})
    for _ in range(130):
        add_review(col, past=SAFE, interval=30, elapsed=5)
    apply_plan(col, ONE_MINUTE)
    assert max(load(col)) <= 25
    assert max(load(col).values()) <= A_MINUTE + 1
    assert not apply_plan(col, ONE_MINUTE)


def test_43_reschedule_spreads_cards_that_share_their_last_day(col):
    set_options(col, "Default", rev={"maxIvl": 180})
    for _ in range(120):
        add_review(col, past=SAFE, interval=180, elapsed=20)
    apply_plan(col, reschedule=EVERYTHING)
    assert max(load(col)) == 160
    assert max(load(col).values()) <= 12
    assert not apply_plan(col, reschedule=EVERYTHING)


def test_38_a_passed_date_on_a_card_of_memaids_is_put_off_and_brought_back(col):
    cards = [add_review(col, past=SAFE, interval=300) for _ in range(30)]
    profile = profile_for(col)
    for card in cards:
        answer_with_memaid(col, card, 3, profile)
    col.sched.set_due_date(cards, "1")
    let_days_pass(col, 10)
    apply_plan(col, ONE_MINUTE)
    assert load(col)[0] == A_MINUTE
    apply_plan(col)
    assert load(col) == {0: 30}


def test_more_minutes_keep_the_spread_that_reschedule_gave(col):
    for _ in range(130):
        add_review(col, past=((1, 1), (1, 3)), interval=300, elapsed=40)
    apply_plan(col, ONE_MINUTE, EVERYTHING)
    apply_plan(col)
    assert len(load(col)) > 1
    assert max(load(col).values()) <= 130 / len(load(col)) * 1.5


def test_an_exam_comes_before_a_minimum_day_only_if_no_other_is_left(col):
    shares = [1] * 7
    for wait in (0, 1):
        shares[in_days(wait).weekday()] = 0
    set_options(col, "Course", easyDaysPercentages=shares)
    cards = [add_review(col, "Course", interval=60, elapsed=50) for _ in range(20)]
    for _ in range(20):
        add_review(col, past=SAFE, interval=300, elapsed=30)

    def days(wait):
        exam = {"deck": col.decks.id("Course"), "date": in_days(wait), "retention": 0.99}
        assert apply_plan(col, with_config(minutes_per_day=60, exams=[exam]))
        found = set(load(col, cards))
        col.undo()
        return found

    assert days(2) <= {0, 1}
    assert days(4) <= {2, 3}
