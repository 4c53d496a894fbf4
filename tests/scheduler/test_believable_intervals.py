"""Seeded property tests of the four buttons: in every card state, with trained and random
networks of both kinds, before and after the due day is chosen."""

import itertools
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from cards import add_new, add_review, let_days_pass, set_options
from planning import (
    DEFAULTS,
    EVERYTHING,
    answer_with_memaid,
    decision,
    intervals,
    profile_for,
    propose,
)

from memaid.collection.private_api import scheduling_states
from memaid.collection.states import leads_to_review, override
from memaid.scheduler.grades import AGAIN, BUTTONS, EASY, GOOD, HARD
from memaid.scheduler.history.card_state import CardState
from memaid.scheduler.history.cards import LONGEST_INTERVAL, Cards
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.intervals.due_day import Calendar
from memaid.scheduler.intervals.limits import time_survived
from memaid.scheduler.intervals.rule import RULE
from memaid.scheduler.model import POLICIES
from memaid.scheduler.networks.network_file import shipped
from memaid.scheduler.settings import NETWORKS, Settings

MONDAY = 739_621
COUNT = 1500


def random_policy(kind, seed, settings=DEFAULTS):
    """Seed 0 is the shipped network."""
    network, random = shipped(kind), np.random.default_rng(seed)
    noise = {
        name: random.normal(0, 0.5 * bool(seed), w.shape) for name, w in network.weights.items()
    }
    weights = {name: w + noise[name] for name, w in network.weights.items()}
    network = replace(network, weights=weights, level=random.uniform(0.5, 1.25) if seed else 1)
    return POLICIES[kind](network, settings, Trends())


@pytest.fixture(params=itertools.product(NETWORKS, range(3)), ids=str)
def policy(request):
    return random_policy(*request.param)


@pytest.fixture(params=["before the day is chosen", "on the day chosen"])
def buttons(request):
    def days(policy, state, **options):
        return buttons_of(policy, state, choose="on" in request.param.split(), **options)

    return days


def states(kind, *, lateness=None, shortest=1):
    """`lateness` is the gap over the interval."""
    random = np.random.default_rng(0)
    interval = np.exp(random.uniform(np.log(shortest), np.log(3000), COUNT)).round().astype(int)
    interval *= kind in ("review", "relearning")
    lateness = np.exp(random.normal(0, 1.5, COUNT)) if lateness is None else lateness
    return replace(
        CardState.unseen(COUNT),
        day=np.full(COUNT, MONDAY),
        first=np.full(COUNT, kind == "new"),
        in_review=np.full(COUNT, kind == "review"),
        interval=interval,
        gap=np.ceil(np.maximum(interval, 1) * lateness).astype(int) * (kind != "new"),
        reviews=random.integers(0, 20, COUNT) * (interval > 0),
    )


def any_state():
    kinds = ("new", "learning", "review", "relearning")
    return CardState.joined([states(k, lateness=x)[:300] for k in kinds for x in (0, None)])


def buttons_of(policy, state, *, choose=False, days_off=frozenset(), **options):
    count, random = len(state), np.random.default_rng(1)
    cards = Cards.unseen(np.arange(count), options.pop("retention", 0.9))
    cards = replace(cards, **{name: np.array([value] * count) for name, value in options.items()})
    earlier = replace(state, gap=state.interval // 2, in_review=state.interval > 0)
    grade = np.where(~state.in_review & (state.interval > 0), 1, 4)
    blank = np.zeros((count, policy.network.memory_width))
    memory = policy.network.answer(blank, earlier, grade, policy.trends) * ~state.first[:, None]
    intervals = policy.intervals(memory, state, cards)
    if not choose:
        return intervals.days.T
    load = Counter((MONDAY + random.integers(0, 400, 5000)).tolist())
    calendar = Calendar(MONDAY, lambda *_: load, (1, 0.5, 1, 1, 0, 1, 0), days_off)
    return np.array(list(map(calendar.choose_for_buttons, intervals.buttons(state.day, cards)))).T


def with_factor(policy, grade, times):
    factors = list(DEFAULTS.grade_factors)
    factors[grade] *= times
    return replace(policy, settings=Settings(grade_factors=tuple(factors)))


@pytest.mark.parametrize("seed", range(6))
def test_the_order_and_the_maximum_hold_under_any_settings(buttons, seed):
    random = np.random.default_rng(seed)
    grades = [(1, 3, 4, 5), (0, 2, 3, 3), (2, 4, 4, 5)][seed % 3]
    settings = Settings(
        button_grades=grades, grade_factors=tuple(np.exp(random.uniform(-2.3, 1.6, 6)))
    )
    maximum, steps = int(random.choice([5, 200, 36500])), random.choice([0, 3], 3)
    options = {"retention": random.uniform(0.7, 0.99), "maximum": maximum, "steps": steps}
    days = buttons(random_policy(NETWORKS[seed % 2], seed, settings), any_state(), **options)
    assert np.all(np.diff(days, axis=0, prepend=1, append=maximum) >= 0)


def test_days_off_are_avoided_and_the_order_kept(policy):
    off = frozenset([*range(MONDAY + 4, MONDAY + 25), *range(MONDAY + 60, MONDAY + 150)])
    days = buttons_of(policy, any_state(), choose=True, days_off=off)
    assert np.all(np.diff(days, axis=0) >= 0)
    assert not off & set((MONDAY + days).ravel().tolist())


@pytest.mark.parametrize("retention", [0.7, 0.9])
def test_a_lapse_gives_less_than_the_interval_forgotten(policy, buttons, retention):
    review = states("review", shortest=2)
    again = buttons(with_factor(policy, 1, 3), review, retention=retention)[AGAIN]
    assert np.all(again < review.interval)
    for lateness in (0, 0.2):  # straight after the lapse, and after a step of days
        relearning = states("relearning", lateness=lateness, shortest=2)
        assert np.all(buttons(policy, relearning, retention=retention) < relearning.interval)


def test_forgetting_first_never_pays(policy, buttons):
    remembered = buttons(policy, states("review", lateness=1))
    assert np.all(buttons(policy, states("relearning", lateness=0))[GOOD] <= remembered[HARD])


def test_overdue_time_counts_less_and_less(policy, buttons):
    day_old = replace(states("review"), interval=np.full(COUNT, 1), gap=np.full(COUNT, 400))
    proven = replace(day_old, interval=np.full(COUNT, 120))
    thin, long = (buttons(policy, state)[GOOD] for state in (day_old, proven))
    assert thin.max() < 365
    if policy.aims_at_retention:
        assert thin.max() < long.min()
    credit = time_survived(RULE, replace(proven[:400], gap=120 + 10 * np.arange(400)))
    assert np.all(np.diff(credit) > 0)
    assert np.all(np.diff(credit, 2) < 0)


def test_a_repeat_on_the_same_day_adds_nothing(policy, buttons):
    state = states("review", lateness=0)
    for retention in (0.8, 0.9):
        days = buttons(with_factor(policy, 5, 2), state, retention=retention)
        assert np.array_equal(days[HARD:], [state.interval] * 3)


@pytest.mark.parametrize(("button", "least", "most"), [(HARD, 50, 170), (EASY, 100, 250)])
def test_daily_cramming_neither_multiplies_nor_wipes_out_an_interval(policy, button, least, most):
    state = replace(states("review")[:50], interval=np.full(50, 100), gap=np.full(50, 1))
    for _ in range(14):
        state = replace(state, interval=buttons_of(with_factor(policy, 5, 1.7), state)[button])
    assert least < state.interval.min()
    assert state.interval.max() < most or not policy.aims_at_retention


def test_goods_factor_does_not_shorten_an_early_hard():
    policy, state = random_policy("calibrated", 0), states("review", lateness=0.3)
    usual, raised = (buttons_of(with_factor(policy, 4, times), state)[HARD] for times in (1, 2))
    assert np.all(raised >= 0.99 * usual - 1)


def test_a_pass_keeps_the_interval_and_hard_is_a_pass(policy, buttons):
    state = states("review")
    _, hard, good, _ = buttons(policy, state)
    assert np.all(good >= state.interval)
    assert np.all(hard >= state.interval / 2)
    assert np.all(good <= np.maximum(6 * np.maximum(state.interval, state.gap), 10))


def test_the_buttons_are_clearly_apart(policy, buttons):
    state = states("review", shortest=7)
    again, hard, good, easy = buttons(policy, state[state.gap >= state.interval / 20])
    roomy = easy < LONGEST_INTERVAL
    assert np.all((again < hard) & (hard <= 0.9 * good) & (good <= 3 * hard))
    assert np.all(easy[roomy] >= 1.1 * good[roomy])
    for kind in ("new", "learning"):
        days = buttons(policy, states(kind, lateness=0))
        assert np.all((days[GOOD] < days[EASY]) & (days[GOOD] <= 10) & (days[EASY] <= 30))


@pytest.mark.parametrize(("retention", "factor"), [(0.7, 1), (0.9, 1), (0.99, 1), (0.9, 0.3)])
def test_under_unchanged_settings_an_on_time_good_lengthens(policy, buttons, retention, factor):
    policy, state = with_factor(policy, 4, factor), states("review", lateness=1)
    (pace,) = policy.pace(np.array([retention]))
    assert np.all(buttons(policy, state, retention=retention, pace=pace)[GOOD] > state.interval)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("lateness", [0.5, 1, 3])
def test_no_limit_blocks_the_desired_retention(seed, lateness):
    policy, state = (
        random_policy("calibrated", seed),
        states("review", lateness=lateness, shortest=60),
    )
    state = state[state.interval < 500]
    good = [buttons_of(policy, state, retention=r)[GOOD] for r in (0.8, 0.9, 0.95, 0.97, 0.99)]
    assert np.all(np.diff(good, axis=0) < 0)


@pytest.mark.parametrize(("button", "times"), [(HARD, 0.7), (GOOD, 0.5), (GOOD, 1.5), (EASY, 1.5)])
def test_a_factor_scales_its_own_button(button, times):
    policy, state = random_policy("calibrated", 0), states("review", lateness=1, shortest=50)
    state = state[state.interval < 1000]
    usual = buttons_of(policy, state)
    changed = buttons_of(with_factor(policy, DEFAULTS.button_grades[button], times), state)
    assert changed[button] / usual[button] == pytest.approx(times, rel=0.03)
    assert button == GOOD or np.array_equal(changed[GOOD], usual[GOOD])


def test_agains_factor_scales_again():
    policy, state = random_policy("calibrated", 0), states("review", lateness=1, shortest=500)
    usual, doubled = (buttons_of(with_factor(policy, 1, x), state)[AGAIN].sum() for x in (1, 2))
    assert doubled / usual == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("fsrs", [False, True])
@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize("steps", [[1440], [10, 4320], [1440, 10080, 30000]])
def test_with_steps_of_days_ankis_own_labels_stay_in_order(col, fsrs, kind, steps):
    col.set_config("fsrs", fsrs)
    set_options(col, "Slow", new={"delays": steps}, lapse={"delays": steps})
    settings, dice = Settings(network=kind), random.Random(0)
    profile = profile_for(col, settings)
    for card in (add_new(col, "Slow"), add_review(col, "Slow", interval=2)):
        for button in (1, 3, 3, 3, *dice.choices([1, 2, 3], k=6)):
            shown, made = scheduling_states(col, card), decision(col, card, settings, profile)
            override(shown, made.days, col.get_card(card))
            days = [col.sched._interval_for_state(getattr(shown, b)) / 86400 for b in BUTTONS]
            graduating = [b for b in (1, 2, 3) if leads_to_review(getattr(shown, BUTTONS[b]))]
            assert all(days[b] >= days[b - 1] for b in graduating), days
            answer_with_memaid(col, card, button, profile, settings)
            let_days_pass(col, max(round(days[button - 1]), 1))


def test_a_raised_retention_shortens_at_once_and_then_intervals_grow_again(col):
    card, strict = (
        add_review(col, past=((1, 1), (1, 1), (1, 1), (2, 3)), interval=100),
        Settings(desired_retention=0.98),
    )
    assert intervals(col, card)[GOOD] > 100 > intervals(col, card, strict)[GOOD]
    given = []
    for _ in range(4):
        answer_with_memaid(col, card, 3, settings=strict)
        given.append(col.get_card(card).ivl)
        assert not len(propose(col, strict, EVERYTHING).moving)
        let_days_pass(col, given[-1])
    assert given == sorted(set(given))


def test_after_a_raised_retention_reschedule_brings_cards_forward(col):
    cards = [add_review(col, past=((1, b), (3, b), (8, 3)), interval=30) for b in (1, 2, 3, 4)]
    for card in cards:
        answer_with_memaid(col, card, 3)
    strict = Settings(desired_retention=0.95)
    proposal = propose(col, strict, EVERYTHING)
    assert np.all(proposal.due < proposal.cards.due)
