"""A policy asks its network about each button, and takes the answers through the rule."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, NamedTuple

import numpy as np

from ..grades import BUTTONS, GOOD
from ..history.answers import History
from ..history.card_state import CardState
from ..history.cards import Cards
from ..history.trends import Trends
from ..networks.classic import Classic
from ..networks.network import Memory, Network
from ..settings import Settings
from ..table import Bools, Floats, Ints
from .calibrated_rule import Working
from .exams import FINAL_DAYS, Curve, before_exam, sitting
from .facts import Facts, Grading
from .intervals import Intervals, seed_of
from .limits import Limits, limits_of
from .pace import USUAL_PACE_RETENTION, pace_of
from .rule import RULE, Rule
from .standard_curve import standard_recall
from .whole_days import whole_days

_ANSWERS_AT_ONCE = 4096  # bounds memory, and how long other threads wait
# The buttons whose intervals each button's depends on, through the limits that keep them apart.
_BOUND_BY = np.array([[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 1, 0], [0, 0, 1, 1]], bool)

Ask = Callable[[Floats], Floats]
"""What the network says of each button, given so many days for each. Both are [card, button]."""


class Proposed(NamedTuple):
    """Days before they are rounded and held to the limits."""

    network_days: Floats
    wanted: Floats
    working: Working | None  # classic has no steps


class Outcome(NamedTuple):
    """Cards' intervals, and how the rule came to them."""

    limits: Limits
    working: Working | None
    intervals: Intervals


@dataclass(frozen=True)
class Policy(ABC):
    aims_at_retention: ClassVar[bool]

    network: Network
    settings: Settings
    trends: Trends
    rule: Rule = RULE

    @cached_property
    def grading(self) -> Grading:
        return Grading.of(self.settings)

    @property
    def grades(self) -> Ints:
        return self.grading.grades

    def pace(self, retention: Floats) -> Ints:
        if not self.aims_at_retention:
            retention = np.full(len(retention), USUAL_PACE_RETENTION)
        return pace_of(retention, self.grading.factors[GOOD])

    def intervals(
        self, memory: Memory, state: CardState, cards: Cards, pressed: Ints | None = None
    ) -> Intervals:
        return self.outcome(memory, state, cards, pressed).intervals

    def outcome(
        self, memory: Memory, state: CardState, cards: Cards, pressed: Ints | None = None
    ) -> Outcome:
        """Given the button `pressed` on each card, only that button's figures mean anything."""
        if pressed is None:
            needed = np.ones((len(cards), len(BUTTONS)), bool)
        else:
            needed = _BOUND_BY[pressed] | (cards.exams > 0)[:, None]
        outcome = self.follow_rule(state, cards, partial(self._ask, memory, state, needed))
        self._cut_for_exams(outcome.intervals, memory, state, cards)
        return outcome

    def follow_rule(self, state: CardState, cards: Cards, ask: Ask) -> Outcome:
        """All but the network and exams."""
        facts = Facts(
            in_review=state.in_review,
            interval=state.interval,
            gap=state.gap,
            retention=cards.retention,
            tightening=np.minimum(self.pace(cards.retention) / cards.pace, 1),
            steps=cards.steps,
            maximum=cards.maximum,
        )
        limits = limits_of(self.rule, facts, self.scale_of_limits(cards.retention))
        proposed = self._propose(facts, limits, ask)
        whole = whole_days(self.rule, proposed.wanted, limits, self.grading, facts.maximum)
        intervals = Intervals(
            network_days=proposed.network_days,
            wanted=proposed.wanted,
            days=whole.days,
            shortest=whole.shortest,
            longest=whole.longest,
            uncut=np.zeros_like(whole.days),
            apart=limits.apart,
        )
        return Outcome(limits, proposed.working, intervals)

    def scale_of_limits(self, retention: Floats) -> Floats:
        """How far the settings move the limits."""
        return np.full(len(retention), self.grading.factors[GOOD])

    @property
    def has_outdated_level(self) -> bool:
        """Whether the network's level was fitted under another rule."""
        return False

    def levelled(self, history: History, *, gradually: bool) -> Network:
        """The network, with whatever this policy fits to the person after training."""
        return self.network

    @abstractmethod
    def _propose(self, facts: Facts, limits: Limits, ask: Ask) -> Proposed: ...

    @abstractmethod
    def _read(self, after: Memory, days: Floats) -> Floats:
        """What `Ask` gives, from the memory after an answer."""

    @abstractmethod
    def _recall(self, memory: Memory, days: Floats) -> Floats: ...

    def _ask(self, memory: Memory, state: CardState, needed: Bools, days: Floats) -> Floats:
        said = np.ones(days.shape)
        which, buttons = needed.nonzero()
        for first in range(0, len(which), _ANSWERS_AT_ONCE):
            card = which[first : first + _ANSWERS_AT_ONCE]
            button = buttons[first : first + _ANSWERS_AT_ONCE]
            after = self.network.answer(memory[card], state[card], self.grades[button], self.trends)
            said[card, button] = self._read(after, days[card, button])
        return said

    def _cut_for_exams(
        self, intervals: Intervals, memory: Memory, state: CardState, cards: Cards
    ) -> None:
        for exam, covered in sitting(cards, self.settings.exams):
            remaining = exam.date.toordinal() - state.day
            which = np.flatnonzero(
                covered & (remaining > FINAL_DAYS) & ~intervals.uncut.any(axis=1)
            )
            for first in range(0, len(which), _ANSWERS_AT_ONCE):
                card = which[first : first + _ANSWERS_AT_ONCE]
                cut = before_exam(
                    intervals[card],
                    [self._curve(memory[card], state[card], grade) for grade in self.grades],
                    remaining=remaining[card],
                    wanted=np.full(len(card), exam.retention),
                    seed=seed_of(cards[card], state.day[card]),
                    passing=self.grading.passing,
                )
                intervals.put(card, cut)

    def _curve(self, memory: Memory, state: CardState, grade: int) -> Curve:
        after = self.network.answer(memory, state, np.full(len(state), grade), self.trends)
        return partial(self._recall, after)


class ClassicPolicy(Policy):
    """The network's output is the interval. The grade factors act through training."""

    aims_at_retention = False
    network: Classic

    def _propose(self, facts: Facts, limits: Limits, ask: Ask) -> Proposed:
        days = ask(np.zeros((len(facts), len(BUTTONS))))
        return Proposed(days, days, None)

    def _read(self, after: Memory, days: Floats) -> Floats:
        return self.network.days(after)

    def _recall(self, memory: Memory, days: Floats) -> Floats:
        """Classic draws no curve, so the standard one stands in."""
        return standard_recall(days, np.maximum(self.network.days(memory), 1))
