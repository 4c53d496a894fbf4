"""From a card's past to its four intervals: network, factor, guard rails."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .due_day import Buttons
from .grades import BUTTONS
from .history import History, Situation
from .network import Memory, Network
from .rails import Rails
from .settings import Settings
from .table import Bools, Floats, Ints, Table, find, pick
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
    shortest: Ints  # the rails, which the choice of day must keep too
    longest: Ints

    @property
    def wanted(self) -> Floats:
        return self.network_days * self.factor

    def buttons(self, situation: Situation, cards: Cards) -> list[Buttons]:
        """What the choice of day needs of each card."""
        seed = cards.id + situation.reviews
        columns = situation.day, self.days, self.shortest, self.longest, cards.maximum, seed
        return list(map(Buttons, *(column.tolist() for column in columns)))


@dataclass(frozen=True, eq=False)
class Outlook:
    """Cards as they stand today."""

    last_rows: Ints  # in the history; -1 where the log does not tell the card's past
    situation: Situation

    @classmethod
    def of(cls, cards: Cards, history: History, today: int) -> Outlook:
        """From the log, so that no move of a card's date or interval changes it."""
        answers, rows = history.answers, history.last_row_of(cards.id)
        moved = find(history.moved.id, cards.id)
        stated = np.where(moved < 0, cards.interval, pick(history.moved.interval, moved))
        # The log's end is missing if the card was answered later, and has outgrown it.
        dated_from = cards.due - cards.interval
        cut_short = cards.in_review & (pick(answers.day, rows) < dated_from) & (dated_from <= today)
        cut_short &= has_outgrown_log(cards, history, rows, stated)
        rows = np.where(cards.is_new | cut_short, -1, rows)

        # With no log, a card starts from its interval, and is taken to be no more than due.
        interval = np.where(cards.is_new, 0, stated)
        in_review = cards.in_review & (interval > 0)
        gap = in_review * np.clip(interval + today - cards.due, 0, interval)
        situation = replace(
            Situation.unseen(len(cards)), in_review=in_review, interval=interval, gap=gap
        )
        known = rows >= 0
        last = answers[rows[known]]
        graduated = cards.in_review[known] & (last.given > 0)
        situation.put(
            known,
            replace(
                last.after(last.grade, last.seconds),
                in_review=graduated,
                interval=np.where(graduated, last.given, last.interval),
                gap=np.maximum(today - last.day, 0),
            ),
        )
        return cls(rows, replace(situation, day=np.full(len(cards), today), deck=cards.deck))


def has_outgrown_log(cards: Cards, history: History, rows: Ints, interval: Ints) -> Bools:
    """Whether answers after `rows` are missing, to judge by the interval that came next."""
    answers, known = history.answers, rows >= 0
    logged = answers.card.searchsorted(cards.id, "right") - answers.card.searchsorted(cards.id)
    has_start = np.zeros(len(cards), bool)  # if not, that explains the missing answers
    has_start[known] = answers.interval[history.start_of(rows[known])] == 0
    outgrown = interval > 2 * np.maximum(pick(answers.given, rows), 1)
    missing: Bools = has_start & (cards.answers > logged) & outgrown
    return missing


@dataclass(frozen=True)
class Planner:
    network: Network
    settings: Settings
    trends: Trends
    today: int

    def plan_today(self, cards: Cards, history: History) -> tuple[Plan, Outlook]:
        outlook = Outlook.of(cards, history, self.today)
        memory = self.network.remember(history, outlook.last_rows, self.trends)
        return self.plan(memory, outlook.situation, cards.retention, cards.maximum), outlook

    def plan(
        self,
        memory: Memory,
        situation: Situation,
        retention: Floats,
        maximum: Ints,
        pressed: Ints | None = None,
    ) -> Plan:
        """Given the button `pressed` on each card, only that button's figures mean anything."""
        needed = (
            np.ones((len(memory), len(BUTTONS)), bool) if pressed is None else _BOUND_BY[pressed]
        )
        network_days, factor = np.ones((2, *needed.shape))
        grades = np.array(self.settings.button_grades)
        cards, buttons = needed.nonzero()
        for first in range(0, len(cards), _ANSWERS_AT_ONCE):
            card, button = (column[first : first + _ANSWERS_AT_ONCE] for column in (cards, buttons))
            after = self.network.answer(memory[card], situation[card], grades[button], self.trends)
            network_days[card, button] = self.network.days(after, retention[card])
            presses = self.trends.next_presses(button, situation.day[card])
            factor[card, button] = self.network.factor(presses, retention[card], self.settings)
        rails = Rails.around(situation, maximum)
        return Plan(network_days, factor, rails.apply(network_days * factor), *rails.limits())
