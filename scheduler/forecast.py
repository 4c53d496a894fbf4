"""What the coming year of study will cost, simulated from a person's real cards.

The calibrated network plays the person: it gives the chance of each recall. The person is
assumed to study every day, and to press the buttons as they have lately.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .calibrated.network import Calibrated
from .errors import Progress, no_progress
from .grades import GOOD, LOWEST_PASS
from .history import Answers, History
from .planner import Cards, Outlook, Planner
from .simulation import Simulation, draw_buttons, needs_step
from .table import Bools, Floats, Ints, latest, pick

SAMPLED_CARDS = 2000
_RECENT_ANSWERS = 5000
_PACE_DAYS = 30


@dataclass(frozen=True)
class Forecast:
    """Arrays have one row per desired retention."""

    reviews: Floats  # on each day; a card counts once a day, and not on its first
    minutes: Floats  # on each day, with steps and new cards
    remembered: Floats  # cards that would be recalled on the last day
    cards: int  # studied by then


def recent_new_cards_a_day(answers: Answers, today: int) -> float:
    begun = answers.first & (answers.interval == 0) & (answers.day >= today - _PACE_DAYS)
    return np.count_nonzero(begun) / min(
        max(today - int(answers.day.min(initial=today)), 1), _PACE_DAYS
    )


def forecast(
    planner: Planner,
    judge: Calibrated,
    history: History,
    cards: Cards,
    retentions: Sequence[float],
    *,
    new_cards_a_day: float,
    days: int = 365,
    progress: Progress = no_progress,
) -> Forecast:
    today, random = planner.today, np.random.default_rng(0)
    cards = cards[~cards.suspended]
    unseen = np.flatnonzero(cards.is_new)[: int(new_cards_a_day * days)]
    due = np.maximum(cards.due, today)
    due[unseen] = today + np.arange(len(unseen)) / max(new_cards_a_day, 1e-9)
    studied = np.concatenate([np.flatnonzero(~cards.is_new), unseen])
    sample = np.sort(random.permutation(studied)[:SAMPLED_CARDS])
    scale = len(studied) / max(len(sample), 1)

    # All retentions run as one simulation, each on its own copy of the sample.
    copy, original = np.divmod(np.arange(len(retentions) * len(sample)), max(len(sample), 1))
    cards, due = cards[sample[original]], due[sample[original]]
    outlook = Outlook.of(cards, history, today)

    def following(follower: Planner) -> Simulation:
        memory = follower.network.remember(history, outlook.last_rows, planner.trends)
        state = replace(outlook.situation, day=today - outlook.situation.gap)[np.arange(len(cards))]
        return Simulation(follower, memory, state, np.array(retentions)[copy], cards.maximum)

    scheduler = following(planner)
    person = scheduler if planner.network is judge else following(replace(planner, network=judge))

    def chance_of_recall(which: Ints, day: int) -> Floats:
        # A card that the network has not met yet is taken to be on its old scheduler's course.
        chance, met = np.full(len(which), 0.9), ~person.cards.first[which]
        chance[met] = judge.recall(person.memory[which[met]], day - person.cards.day[which[met]])
        return chance

    def answer(which: Ints, day: int, button: Ints, steps_on: Bools) -> None:
        interval = scheduler.plan(which, day, button).days[np.arange(len(which)), button]
        for simulation in {id(s): s for s in (scheduler, person)}.values():
            simulation.answer(which, day, button, np.where(steps_on, 0, interval))
        due[which] = day + interval

    habits = _Habits(history, planner)
    last_button = pick(history.answers.button, outlook.last_rows, GOOD)
    reviews, minutes = np.zeros((2, len(retentions), days))
    for offset, day in enumerate(range(today, today + days)):
        progress(offset / days)
        if not len(which := np.flatnonzero(due == day)):
            continue
        is_new = scheduler.cards.first[which] & (scheduler.cards.interval[which] == 0)
        recalled = random.random(len(which)) < chance_of_recall(which, day)
        shares = habits.next_presses[last_button[which]] * (habits.passing == recalled[:, None])
        button = draw_buttons(np.where(is_new[:, None], habits.first_presses, shares), random)
        answer(which, day, button, steps_on := needs_step(button, is_new))
        last_button[which] = button
        if len(again := which[steps_on]):
            answer(again, day, np.full(len(again), GOOD), np.zeros(len(again), bool))
            last_button[again] = GOOD
        seconds = np.where(is_new, habits.new_seconds, np.where(recalled, *habits.review_seconds))
        reviews[:, offset] = np.bincount(copy[which], ~is_new, len(retentions)) * scale
        minutes[:, offset] = np.bincount(copy[which], seconds, len(retentions)) * scale / 60
    known = chance_of_recall(np.arange(len(cards)), today + days)
    return Forecast(
        reviews, minutes, np.bincount(copy, known, len(retentions)) * scale, len(studied)
    )


class _Habits:
    """The buttons that a person presses, and the time that a card takes them in a day."""

    def __init__(self, history: History, planner: Planner) -> None:
        answers = history.answers
        self.passing = np.array(planner.settings.button_grades) >= LOWEST_PASS
        self.next_presses = planner.trends.next_presses(np.arange(4), np.full(4, planner.today))
        opens_day = answers.first | answers.follows
        day_seconds = np.bincount(latest(opens_day), answers.seconds.clip(0, 600), len(answers))

        def recent(flags: Ints) -> Ints:
            rows = np.flatnonzero(flags)
            return rows[np.argsort(answers.id[rows])[-_RECENT_ANSWERS:]]

        def seconds(rows: Ints) -> float:
            return float(day_seconds[rows].sum() / max(len(rows), 1))

        new, tests = recent(answers.first & (answers.interval == 0)), recent(answers.is_test)
        self.first_presses = np.bincount(answers.button[new], minlength=4) + np.array([1, 0, 2, 0])
        self.new_seconds = seconds(new)
        passed = answers.passed[tests]
        self.review_seconds = seconds(tests[passed]), seconds(tests[~passed])
