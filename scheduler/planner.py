"""From a card's past to its four intervals: network, factor, guard rails."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .grades import BUTTONS
from .history import History, Situation
from .network import Memory, Network
from .rails import Rails
from .settings import Settings
from .table import Bools, Floats, Ints, Table, pick
from .trends import Trends

_ANSWERS_AT_ONCE = 4096  # bounds memory, and how long other threads wait
# The buttons whose intervals each button's depends on, through the rail that keeps their order.
_BOUND_BY = np.array([[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1]], bool)


@dataclass(frozen=True, eq=False)
class Cards(Table):
    """What Anki holds on each card, and the options of its home deck."""

    id: Ints
    note: Ints
    deck: Ints
    is_new: Bools
    in_review: Bools
    suspended: Bools
    interval: Ints
    due: Ints  # a study day; has a meaning only in review
    answers: Ints  # as the card counts them, which can be more than the log holds
    retention: Floats
    maximum: Ints
    preset: Ints
    easy_days: Floats  # [card, weekday]


@dataclass(frozen=True, eq=False)
class Plan(Table):
    """Each step to the intervals, [card, button]."""

    network_days: Floats
    factor: Floats
    days: Ints  # within the rails, before the due day is chosen

    @property
    def wanted(self) -> Floats:
        return self.network_days * self.factor


@dataclass(frozen=True, eq=False)
class Outlook:
    """Cards as they stand today."""

    last_rows: Ints  # in the history; -1 where the log does not tell the card's past
    situation: Situation
    rails: Rails

    @classmethod
    def of(cls, cards: Cards, history: History, today: int) -> Outlook:
        answers, rows = history.answers, history.last_row_of(cards.id)
        logged = answers.card.searchsorted(cards.id, "right") - answers.card.searchsorted(cards.id)
        # If answers are missing and the card has outgrown its log, the log's end is missing.
        outgrown = cards.interval > 2 * np.maximum(pick(answers.given, rows), 1)
        cut_short = cards.in_review & (cards.answers > logged) & outgrown
        rows = np.where(cards.is_new | cut_short, -1, rows)

        known = rows >= 0
        interval = np.where(cards.is_new, 0, cards.interval)
        guessed_day = np.where(cards.in_review, cards.due - interval, today)
        gap = np.maximum(today - np.where(known, pick(answers.day, rows), guessed_day), 0)
        last = answers[rows[known]]
        past = Situation.unseen(len(cards))
        past.put(known, last.after(last.grade, last.seconds))
        situation = replace(
            past, day=np.full(len(cards), today), deck=cards.deck, interval=interval, gap=gap
        )
        rails = Rails.around(
            interval=interval,
            elapsed=gap,
            in_review=cards.in_review,
            is_due=cards.due <= today,
            maximum=cards.maximum,
        )
        return cls(rows, situation, rails)


@dataclass(frozen=True)
class Planner:
    network: Network
    settings: Settings
    trends: Trends
    today: int

    def plan_today(self, cards: Cards, history: History) -> tuple[Plan, Outlook]:
        outlook = Outlook.of(cards, history, self.today)
        memory = self.network.remember(history, outlook.last_rows, self.trends)
        return self.plan(memory, outlook.situation, outlook.rails, cards.retention), outlook

    def plan(
        self,
        memory: Memory,
        situation: Situation,
        rails: Rails,
        retention: Floats,
        pressed: Ints | None = None,
    ) -> Plan:
        """Given the button `pressed` on each card, only that button's figures mean anything."""
        needed = (
            np.ones((len(memory), len(BUTTONS)), bool) if pressed is None else _BOUND_BY[pressed]
        )
        network_days, factor = np.ones((2, *needed.shape))
        grades, presses = (
            np.array(self.settings.button_grades),
            self.trends.next_presses(self.today),
        )
        cards, buttons = needed.nonzero()
        for first in range(0, len(cards), _ANSWERS_AT_ONCE):
            card, button = (column[first : first + _ANSWERS_AT_ONCE] for column in (cards, buttons))
            after = self.network.answer(memory[card], situation[card], grades[button], self.trends)
            network_days[card, button] = self.network.days(after, retention[card])
            factor[card, button] = self.network.factor(
                presses[button], retention[card], self.settings
            )
        return Plan(network_days, factor, rails.apply(network_days * factor))
