"""Pitfall 34: cards were scheduled past an exam."""

import csv
import json
import re
from collections import Counter
from datetime import timedelta

import numpy as np
import pytest
from cards import add_review, all_cards, filtered_deck, let_days_pass, study_date
from planning import (
    DEFAULTS,
    EVERYTHING,
    answer_with_memaid,
    apply_plan,
    decision,
    in_days,
    intervals,
    planner,
    profile_for,
    waits,
    with_config,
)

from memaid.cli.main import main
from memaid.collection.cards import read_card, read_cards
from memaid.collection.searches import Scope
from memaid.scheduler.errors import InputError
from memaid.scheduler.grades import GOOD
from memaid.scheduler.history.cards import CardsToday
from memaid.scheduler.settings import NETWORKS, Settings

TODAY = study_date()
LONG_KNOWN = ((3, 4), (30, 4), (200, 4), (700, 4))


def with_exam(col, days, retention=0.97, deck="Default", **config):
    exam = {
        "deck": col.decks.id(deck),
        "date": str(TODAY + timedelta(days)),
        "retention": retention,
    }
    return DEFAULTS.overridden({"exams": [exam], **config})


@pytest.mark.parametrize("network", NETWORKS)
def test_the_buttons_bring_a_card_back_before_it_and_stay_in_order(col, network):
    card, elsewhere = (
        add_review(col, "Default::Part", interval=40),
        add_review(col, "Other", interval=40),
    )
    plain, settings = Settings(network=network), with_exam(col, 20, 0.99, network=network)
    assert decision(col, card, plain).days[GOOD] > 20
    days = decision(col, card, settings).days
    assert days[1:] == sorted(days[1:])
    assert 6 <= days[GOOD] < 20
    assert intervals(col, elsewhere, settings) == intervals(col, elsewhere, plain)


def test_a_safe_card_is_left_alone(col):
    card = add_review(col, past=LONG_KNOWN, interval=900)
    assert intervals(col, card, with_exam(col, 20, 0.9)) == intervals(col, card)


@pytest.mark.parametrize("days", [-30, 0, 3])
def test_it_has_no_effect_after_its_date_and_asks_no_card_twice_in_the_last_week(col, days):
    card = add_review(col)
    assert decision(col, card, with_exam(col, days, 0.99)).days == decision(col, card).days


def test_a_card_keeps_the_interval_that_it_earned(col):
    card = add_review(col, interval=40)
    earned = intervals(col, card)[GOOD]
    answer_with_memaid(col, card, 3, settings=with_exam(col, 20, 0.99))
    stored = col.get_card(card)
    assert stored.ivl < 20 < 45 < earned == json.loads(stored.custom_data)["memE"][1]
    let_days_pass(col, stored.ivl)
    assert intervals(col, card)[GOOD] >= earned


def test_the_plan_spreads_cards_around_days_off_with_no_pile_on_the_eve(demo_col):
    col, off = demo_col, [str(TODAY + timedelta(days)) for days in (25, 26)]
    settings = with_exam(col, 30, deck="Arithmetic", days_off=[off])
    before, cards = waits(col), all_cards(col)
    apply_plan(col, settings)
    after = waits(col)
    moved = {card for card in before if before[card] != after[card]}
    moved -= {card for card in before if before[card] in (25, 26)}
    in_deck = set(col.find_cards("deck:Arithmetic"))
    assert len(moved) > 100
    assert moved < {card for card in in_deck if before.get(card, 0) >= 30}
    assert {after[card] for card in moved} <= set(range(30)) - {25, 26}
    load = Counter(after[card] for card in in_deck & set(after))
    assert load[29] <= 1.2 * np.mean([load[day] for day in (23, 24, 27, 28)])
    assert not apply_plan(col, settings)
    col.undo()
    assert all_cards(col) == cards


def test_reschedule_follows_it_and_takes_it_back_once_it_is_removed(col):
    card, settings = add_review(col, interval=40), with_exam(col, 20, 0.99)
    answer_with_memaid(col, card, 3)
    for in_force, is_before in ((settings, True), (DEFAULTS, False)):
        apply_plan(col, in_force, EVERYTHING)
        assert (waits(col)[card] < 20) == is_before


@pytest.mark.parametrize("network", NETWORKS)
def test_reschedule_takes_no_card_past_it_that_would_fall_short(demo_col, network):
    col = demo_col
    let_days_pass(col, 30)
    for _ in range(5):  # too early by far, and safe
        add_review(col, "Arithmetic", past=LONG_KNOWN, interval=3, elapsed=2)
    settings = with_exam(col, 7, 0.95, "Arithmetic", network=network)
    profile = profile_for(col, settings)
    before = waits(col)
    apply_plan(col, settings, EVERYTHING, profile)

    after = waits(col)
    covered = set(col.find_cards("deck:Arithmetic is:review"))
    passing = sorted(card for card in covered if before[card] < 7 <= after[card])
    cards, history = read_cards(col, settings, TODAY.toordinal()), profile.history()
    cards = cards[np.isin(cards.id, passing)]
    assert len(cards) >= 5
    on_the_day = CardsToday.of(cards, history, TODAY.toordinal() + 7)
    assert (profile.model.recall(history, on_the_day) >= 0.95).all()
    assert not apply_plan(col, settings, EVERYTHING, profile)


@pytest.mark.parametrize(("retention", "stays"), [(0.99, True), (0.7, False)])
def test_reschedule_lets_only_a_safe_card_go_past_it(col, retention, stays):
    card = add_review(col, interval=2, elapsed=1)  # too lately answered for the buttons to cut it
    settings = with_exam(col, 5, retention)
    apply_plan(col, settings, EVERYTHING)
    assert (waits(col)[card] < 5) == stays


def test_with_too_few_minutes_the_earliest_exam_comes_first_and_other_reviews_last(col):
    first, second, other = (
        [add_review(col, deck, elapsed=90) for _ in range(25)] for deck in "ABC"
    )
    exams = [
        {"deck": col.decks.id(deck), "date": in_days(days), "retention": 0.95}
        for deck, days in (("B", 4), ("A", 3))
    ]
    settings = with_config(minutes_per_day=1, exams=exams)
    plan = planner(col, settings).plan(settings)
    apply_plan(col, settings)
    due = waits(col)
    assert max(due[card] for card in first) < 3
    assert 12 <= sum(due[card] < 4 for card in second) <= 4 * 12 - 25
    assert min(due[card] for card in other) >= 4
    assert plan.exams[0].lost == 0 < plan.exams[1].lost


def test_cards_come_before_its_last_days_if_those_cannot_hold_them(col):
    cards = [add_review(col, interval=60, elapsed=15) for _ in range(150)]
    settings = with_exam(col, 30, 0.97, minutes_per_day=1)
    apply_plan(col, settings)
    load = Counter(waits(col)[card] for card in cards)
    assert max(load) == 29
    assert max(load.values()) <= 12


def test_a_card_that_it_has_no_room_for_keeps_its_own_day(col):
    cards = [add_review(col, interval=60, elapsed=15) for _ in range(34)]
    apply_plan(col, with_exam(col, 2, 0.99, minutes_per_day=1))
    assert Counter(waits(col)[card] for card in cards) == {0: 12, 1: 12, 45: 10}


def test_a_near_exam_is_levelled_with_the_overdue_cards_counted(col):
    for elapsed in [25] * 20 + [9] * 60:
        add_review(col, elapsed=elapsed)
    apply_plan(col, with_exam(col, 4, 0.99))
    load = Counter(waits(col).values())
    assert [load[day] for day in range(4)] == pytest.approx([20] * 4, abs=1)


def test_a_search_takes_in_cards_that_are_tagged_or_unsuspended_later(col):
    tagged, later, suspended, other = (add_review(col, interval=60, elapsed=15) for _ in range(4))
    col.tags.bulk_add([col.get_card(card).nid for card in (tagged, suspended)], "Year2::Kidney")
    col.sched.suspend_cards([suspended])
    exam = {"search": "tag:year2::kidney or tag:renal", "date": in_days(20), "retention": 0.99}
    settings = with_config(exams=[exam])
    assert apply_plan(col, settings) == 1
    assert decision(col, later, settings).days[GOOD] > 20
    col.tags.bulk_add([col.get_card(later).nid], "renal")
    col.sched.unsuspend_cards([suspended])
    assert (
        decision(col, later, settings).days[GOOD] < 20 < decision(col, other, settings).days[GOOD]
    )
    assert apply_plan(col, settings) == 2
    assert {card for card, wait in waits(col).items() if wait < 20} == {tagged, later, suspended}


def test_the_buttons_and_the_plan_agree_on_each_cards_exams(demo_col):
    col, today = demo_col, TODAY.toordinal()
    col.tags.bulk_add(sorted(col.find_notes(""))[::3], "kidney")
    filtered_deck(col, "Cram", "deck:Arithmetic::Squares")
    cards = [{"deck": col.decks.id(name)} for name in ("Arithmetic", "Arithmetic::Squares")]
    cards += [
        {"search": it} for it in ("tag:kidney or deck:Binary", "-tag:kidney 7", "is:due", "(")
    ]
    cards += [{"deck": 404}, {"search": Scope.of_cards(col.find_cards("")[:300]).search}]
    exams = [it | {"date": in_days(9 + k), "retention": 0.9} for k, it in enumerate(cards)]
    settings = with_config(exams=exams)
    together = read_cards(col, settings, today)[::7]
    alone = [read_card(col, card, settings, today).exams[0] for card in together.id.tolist()]
    assert alone == together.exams.tolist()
    assert np.bitwise_or.reduce(alone) == 0b10001111


@pytest.mark.parametrize(
    ("search", "words"),
    [
        ("tag:a (b or -is:due)", "cannot use is:due"),
        ("RATED:1", "cannot use rated:1"),
        ('"prop:ivl>9"', "cannot use prop:ivl>9"),
        ("is:new", "cannot use is:new"),
        ("added:7", "cannot use added:7"),
        ("deck:current", "cannot use deck:current"),
        ("memaid:recall<0.8", "cannot use memaid:"),
        ("tag:a and", "an `and` was found"),
        ('"re:("', "unclosed group"),
    ],
)
def test_a_search_that_cannot_be_an_exams_is_refused_with_the_cause(col, search, words):
    add_review(col)
    with pytest.raises(InputError, match=re.escape(words)):
        planner(col).covered(Scope(search=search))


@pytest.mark.parametrize("search", ["-is:suspended", '"front is:due" or front', r"-is\:due"])
def test_words_that_only_look_like_those_are_allowed(col, search):
    add_review(col)
    assert planner(col).covered(Scope(search=search)).all()


def test_the_command_line_follows_it(col, tmp_path, capsys):
    add_review(col, interval=40)
    (config := tmp_path / "exam.json").write_text(json.dumps(with_exam(col, 20, 0.99).to_config()))
    col.close()
    main(["intervals", col.path, "--config", str(config)])
    col.reopen()
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert 6 <= int(row["good"]) < 20


def test_an_exam_cannot_be_on_a_filtered_deck(col):
    add_review(col)
    filtered_deck(col, "Cram_it now", "")
    with pytest.raises(InputError, match="cards leave a filtered deck"):
        planner(col).covered(Scope(search=r'tag:k or "deck:cram\_it now"'))
