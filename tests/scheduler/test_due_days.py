"""The choice of day."""

from collections import Counter

import numpy as np
import pytest
from cards import add_new, add_review, set_options
from planning import DEFAULTS, decision, profile_for

from memaid.collection.cards import read_cards
from memaid.scheduler.history.cards import CardsToday
from memaid.scheduler.intervals.due_day import Calendar, DayRequest, fuzz_range

MONDAY = 739_621


def test_planning_only_the_pressed_button_gives_the_same_days(demo_col):
    profile = profile_for(demo_col)
    model, history = profile.model, profile.history()
    cards = read_cards(demo_col, DEFAULTS, model.today())
    whole = model.intervals(cards, history, now := CardsToday.of(cards, history, model.today()))
    memory = model.predictor.remember(history, now.last_rows, model.trends)
    pressed = np.arange(len(cards)), np.arange(len(cards)) % 4
    part = model.policy.intervals(memory, now.state, cards, pressed[1])
    assert part.days[pressed] == pytest.approx(whole.days[pressed], abs=1)


def request(interval, seed=0, siblings=()):
    return DayRequest(MONDAY, interval, (1, 36500), (1, 36500), seed, siblings)


@pytest.mark.parametrize(("off", "expected"), [((20, 40), range(13, 20)), ((3, 34), range(35, 42))])
def test_days_off_move_a_card_earlier_unless_that_wastes_the_interval(off, expected):
    calendar = Calendar(
        MONDAY, lambda *_: {}, days_off=frozenset(MONDAY + d for d in range(off[0], off[1] + 1))
    )
    assert {calendar.choose(request(30, seed)) for seed in range(200)} == set(expected)


def test_fuzz_is_ankis(col):
    cards = [add_new(col) for _ in range(150)]
    for interval in (1, 2, 3, 7, 10, 30):
        anki = {interval + col.fuzz_delta(card, interval) for card in cards}
        ours = {
            Calendar(MONDAY, lambda *_: {}).choose(request(interval, seed)) for seed in range(150)
        }
        assert ours == anki
    assert (fuzz_range(100), fuzz_range(365)) == ((93, 107), (345, 385))


def test_load_follows_easy_days():
    load = Counter()
    calendar = Calendar(MONDAY, lambda *_: load, (1, 1, 1, 1, 1, 0.5, 0))
    for seed in range(1100):
        load[MONDAY + calendar.choose(request(30, seed))] += 1
    week = [sum(n for day, n in load.items() if (day - MONDAY) % 7 == d) for d in range(7)]
    assert week == pytest.approx([200] * 5 + [100, 0], rel=0.07)


def test_siblings_part_without_using_a_free_day():
    calendar = Calendar(MONDAY, lambda *_: {}, (1, 1, 1, 1, 1, 0, 0), frozenset([MONDAY + 32]))
    chosen = {calendar.choose(request(30, seed, [MONDAY + 28, MONDAY + 29])) for seed in range(200)}
    assert chosen <= {30, 31}  # 27 and 33 are the weekend


def test_the_collections_own_load_siblings_and_easy_days_are_used(col):
    card, sibling = add_new(col, "Own", siblings=True)
    add_review(col, card=card, past=((1, 1), (3, 3), (8, 3)))
    low, high = fuzz_range(decision(col, card).intervals.days[0, 2])
    for days in range(low + 1, high):
        for _ in range(4):
            add_review(col, "Own", past=None, interval=days, elapsed=0)
    first = decision(col, card).days[2]
    assert first in (low, high)

    add_review(col, card=sibling, past=None, interval=first, elapsed=0)
    second = decision(col, card)
    assert second.days[2] == low + high - first

    weekday = (second.now.state.day[0] + second.days[2] - 1) % 7
    set_options(col, "Own", easyDaysPercentages=[float(day != weekday) for day in range(7)])
    assert (decision(col, card).days[2] - second.days[2]) % 7
