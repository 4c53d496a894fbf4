"""The order of wishes, over random collections, settings and runs of actions."""

import os
import random
from collections import Counter

import numpy as np
import pytest
from cards import add_new, add_review, all_cards, let_days_pass, set_options
from planning import answer_with_memaid, in_days, planner, profile_for, waits, with_config

from memaid.collection.moving import move_cards
from memaid.collection.searches import Scope
from memaid.learning.planner import Rescheduling

# In 285, Reschedule finds that a card belongs on the very day to which it was put off. In 367,
# cards were put off from days that then become days off, just before their exam.
SEEDS = sorted({*range(int(os.environ.get("MEMAID_PLAN_SEEDS", "6"))), 285, 367})
DECKS = ("Plain", "Capped", "Easy days", "Anki's")
PASTS = (None, ((1, 3), (3, 3), (8, 3)), ((1, 1), (1, 3), (2, 3)), ((3, 4), (20, 3), (70, 3)))
CARDS_A_MINUTE = 12  # the log's answers all take five seconds, and so at least this many fit
MAXIMUM = 40


def fill(col, dice):
    set_options(col, "Capped", rev={"maxIvl": MAXIMUM})
    set_options(col, "Easy days", easyDaysPercentages=[1, 1, dice.choice([0.5, 1]), 1, 1, 1, 0])
    away = dice.choice([0, 10, 60])
    for _ in range(dice.choice([60, 160])):
        deck = dice.choices(DECKS, [5, 2, 2, 0.5])[0]
        cards = add_new(col, deck, siblings=True) if dice.random() < 0.3 else [add_new(col, deck)]
        for card in cards:
            if dice.random() < 0.9:
                interval = dice.choice([3, 10, 30, MAXIMUM, 120])
                elapsed = dice.randint(1, interval) + away * (dice.random() < 0.8)
                add_review(col, deck, dice.choice(PASTS), interval, elapsed, card)
        if tag := dice.choice(["", "kidney", "heart", "kidney heart"]):
            col.tags.bulk_add([col.get_card(cards[0]).nid], tag)
    reviews = list(col.find_cards("is:review"))
    col.sched.suspend_cards(dice.sample(reviews, 4))
    by_hand = dice.sample(reviews, 4)
    col.sched.set_due_date(by_hand, "3-9")
    return by_hand


def random_settings(col, dice):
    first_off = dice.randint(0, 15)
    days_off = [[in_days(first_off), in_days(first_off + dice.choice([0, 2, 9]))]]
    exams = [
        {"search": f"tag:{tag}", "date": in_days(dice.randint(2, 45)), "retention": aim}
        for tag, aim in (("kidney", 0.95), ("heart", 0.9))
        if dice.random() < 0.6
    ]
    return with_config(
        minutes_per_day=dice.choice([None, 1, 1, 2, 4]),
        days_off=days_off * (dice.random() < 0.5),
        exams=exams,
        excluded_decks=[col.decks.id("Anki's")],
    )


def check(col, it, settings, rescheduling):
    situation = it.situation
    cards = situation.cards
    today = situation.today
    plan = it.plan(settings, rescheduling)
    before = np.maximum(cards.due - today, 0)
    after = np.maximum(plan.due - today, 0)
    moved = plan.due != cards.due
    waited = today - situation.pasts.day

    # 1. What is not MemAid's to move stays.
    by_hand = situation.is_dated_by_hand & (cards.unmoved().due >= today)
    is_fixed = ~cards.in_review | cards.suspended | by_hand | (cards.deck == col.decks.id("Anki's"))
    assert not moved[is_fixed].any()
    assert (after + waited > 0)[moved & situation.pasts.known].all()

    # 2. Days off, and the maximum interval.
    off = [
        day - today
        for first, last in settings.days_off
        for day in range(first.toordinal(), last.toordinal() + 1)
    ]
    assert not np.isin(after[~is_fixed], off).any()
    left = cards.maximum - waited
    has_a_day = [any(d not in off for d in range(1, min(days, 30) + 1)) for days in left.tolist()]
    assert (after <= left)[~is_fixed & has_a_day].all()

    # 3. The minutes, but for the cards of the first two wishes.
    if minutes := settings.minutes_per_day:
        could_wait = ~is_fixed & (after + 7 <= left) | ~is_fixed & (left < 0)
        for day in np.unique(after[could_wait & (after < 60)]).tolist():
            assert plan.minutes_of_reviews[day] <= 1.05 * minutes + 0.2, day
            assert np.sum(after[situation.is_seen] == day) <= 1.05 * CARDS_A_MINUTE * minutes + 2

    # 4. An exam's weak card misses it only if no day was left to cards that no exam needs.
    bits = it.wishes(settings).exam_bits
    for position, exam in enumerate(settings.exams):
        day = exam.date.toordinal() - today
        if day > 0:
            recall = situation.recall_after(np.arange(len(cards)), day)
            needed = ~is_fixed & (bits >> position & 1 > 0) & (recall < exam.retention)
            needed &= waited + day > 7
            last_day = max((d for d in range(1, day) if d not in off), default=0)
            missed = needed & (after >= day) & (cards.easy_days.min(axis=1) == 1) & (last_day > 0)
            if missed.any():
                assert minutes
                may_wait = ~is_fixed & (after + 7 + len(off) <= left)
                takers = may_wait & (bits == 0) & (after == last_day)
                assert not takers.any()

    # 5. Moved cards keep off a Minimum day, and away from their siblings.
    is_ordinary = moved & (bits == 0) & ((after + 7 <= left) | (left < 0)) & (after < 365)
    closed = cards.easy_days[np.arange(len(cards)), (plan.due - 1) % 7] == 0
    if minutes:
        assert not (closed & is_ordinary).any()
    sharing = Counter(zip(cards.note[situation.is_seen], after[situation.is_seen], strict=True))
    together = [sharing[pair] > 1 for pair in zip(cards.note, after, strict=True)]
    assert np.sum(is_ordinary & together) <= 1 + 0.1 * is_ordinary.sum()
    assert not (moved & (after == 0) & (before > 0) & situation.has_sibling_today).any()

    # 6. Other new cards wait until the person has caught up.
    if minutes:
        assert (plan.minutes_of_new_cards <= plan.capacity + 0.2).all()
    return it.proposal(plan)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_earlier_wish_wins_and_planning_again_moves_nothing(col, seed):
    dice = random.Random(seed)
    fill(col, dice)
    settings = random_settings(col, dice)
    profile = profile_for(col, settings)
    for _ in range(3):
        scope = dice.choice([Scope(), Scope(search="tag:heart")])
        rescheduling = Rescheduling(scope) if dice.random() < 0.4 else None
        proposal = check(col, planner(col, settings, profile), settings, rescheduling)
        before = all_cards(col)
        if move_cards(col, proposal).moved and dice.random() < 0.3:
            col.undo()
            assert all_cards(col) == before
            col.redo()
        again = planner(col, settings, profile)
        for tick in {rescheduling, None}:
            assert not len(again.proposal(again.plan(settings, tick)).moving), tick

        action = dice.choice(["study", "wait", "change"])
        if action == "study":
            due = [card for card, wait in waits(col).items() if not wait]
            for card in dice.sample(due, min(len(due), 8)):
                if col.get_card(card).queue == 2:
                    answer_with_memaid(col, card, dice.choice([1, 3, 3, 4]), profile, settings)
        elif action == "wait":
            let_days_pass(col, 7)
        else:
            settings = random_settings(col, dice)
