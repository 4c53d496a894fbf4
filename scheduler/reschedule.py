"""Works out the due days that MemAid would have given at each card's last answer.

Nothing here depends on a card's present due day, except that a day which would do is kept.
So applying the result and asking again moves nothing.
"""

from __future__ import annotations

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from .calibrated.network import Calibrated
from .due_day import Calendar, Wish, counted_in, days_in, fuzz_range
from .errors import Progress, no_progress
from .history import History
from .planner import Cards, Outlook, Planner
from .rails import Rails
from .table import Bools, Floats, Ints, Table

_CARDS_AT_ONCE = 4000


@dataclass(frozen=True, eq=False)
class Moves(Table):
    card: Ints  # positions among all cards
    due: Ints
    interval: Ints


@dataclass(frozen=True)
class Proposal:
    cards: Cards
    today: int
    considered: int
    last_day: Ints  # of each considered card's last answer
    due: Ints  # of all cards, with the backlog still where it was
    backlog: dict[int, Ints]  # by preset, the cards most at risk first
    calendars: dict[int, Calendar]

    @property
    def backlog_size(self) -> int:
        return sum(map(len, self.backlog.values()))

    def due_days(self, period: int) -> Ints:
        """Of all cards, with the backlog spread over `period` days."""
        due = self.due.copy()
        for preset, cards in self.backlog.items():
            due[cards] = self.calendars[preset].spread(len(cards), period)
        return due

    def moves(self, period: int) -> Moves:
        due = self.due_days(period)
        moved = np.flatnonzero(due != self.cards.due)
        interval = np.clip(due[moved] - self.last_day[moved], 1, self.cards.maximum[moved])
        return Moves(moved, due[moved], interval)


def propose(
    planner: Planner,
    judge: Calibrated,
    history: History,
    cards: Cards,
    chosen: Bools,
    progress: Progress = no_progress,
) -> Proposal:
    """`cards` are all cards, since all add to the load. Only `chosen` ones may move."""
    today, active = planner.today, cards.in_review & ~cards.suspended
    last_rows = Outlook.of(cards, history, today).last_rows
    movable = np.flatnonzero(chosen & active & (last_rows >= 0))
    last_day = np.zeros(len(cards), np.int64)
    last_day[movable] = history.answers.day[last_rows[movable]]

    def as_last_answered(first: int) -> tuple[Ints, Floats]:
        progress(0.6 * first / len(movable))
        part = movable[first : first + _CARDS_AT_ONCE]
        return _as_last_answered(planner, judge, history, cards[part], last_rows[part])

    with ThreadPoolExecutor(2) as pool:  # numpy lets threads run side by side
        parts = list(pool.map(as_last_answered, range(0, len(movable), _CARDS_AT_ONCE)))
    wishes = np.concatenate([np.empty((0, 6), np.int64), *(rows for rows, _ in parts)])
    recall = np.concatenate([[], *(chances for _, chances in parts)])

    answered, days, _, longest, _, _ = wishes.T
    latest = np.minimum([fuzz_range(interval)[1] for interval in days.tolist()], longest)
    overdue = answered + latest < today
    at_risk = movable[overdue][np.argsort(recall[overdue], kind="stable")]
    backlog = {
        key: at_risk[cards.preset[at_risk] == key] for key in set(cards.preset[at_risk].tolist())
    }

    active[at_risk] = False
    diary = _Diary(cards, active, today, days_in(planner.settings.days_off))
    misplaced = [
        (card, wish)
        for card, (day, ideal, low, high, maximum, seed) in zip(
            movable[~overdue].tolist(), wishes[~overdue].tolist(), strict=True
        )
        if diary.take_out_unless_suited(
            card, wish := Wish(day, ideal, (low, high), (max(today - day, 1), maximum), seed)
        )
    ]
    for done, (card, wish) in enumerate(misplaced):
        if done % 2000 == 0:
            progress(0.6 + 0.4 * done / len(misplaced))
        diary.place(card, wish)
    due = np.array(diary.due, np.int64)
    return Proposal(cards, today, len(movable), last_day, due, backlog, diary.calendars)


class _Diary:
    """Where the `entered` cards are due, with each preset's load kept up to date."""

    def __init__(self, cards: Cards, entered: Bools, today: int, days_off: frozenset[int]) -> None:
        self.due, self._preset, self._note = (
            c.tolist() for c in (cards.due, cards.preset, cards.note)
        )
        self._loads: dict[int, Counter[int]] = {}
        self.calendars: dict[int, Calendar] = {}
        for example in np.unique(cards.preset, return_index=True)[1]:
            preset, easy_days = self._preset[example], cards.easy_days[example].tolist()
            load = self._loads[preset] = Counter(
                cards.due[entered & (cards.preset == preset)].tolist()
            )
            self.calendars[preset] = Calendar(today, counted_in(load), easy_days, days_off)
        _, note, sizes = np.unique(cards.note, return_inverse=True, return_counts=True)
        self._families: dict[int, set[int]] = {}
        for card in np.flatnonzero(entered & (sizes[note] > 1)).tolist():
            self._families.setdefault(self._note[card], set()).add(card)

    def take_out_unless_suited(self, card: int, wish: Wish) -> bool:
        preset, due = self._preset[card], self.due[card]
        if due - wish.answered in self.calendars[preset].candidates(wish):
            return False
        self._loads[preset][due] -= 1
        if family := self._families.get(self._note[card]):
            family.remove(card)
        return True

    def place(self, card: int, wish: Wish) -> None:
        if (family := self._families.get(self._note[card])) is not None:
            wish = wish._replace(siblings=[self.due[sibling] for sibling in sorted(family)])
            family.add(card)
        preset = self._preset[card]
        self.due[card] = due = wish.answered + self.calendars[preset].choose(wish)
        self._loads[preset][due] += 1


def _as_last_answered(
    planner: Planner, judge: Calibrated, history: History, cards: Cards, rows: Ints
) -> tuple[Ints, Floats]:
    """For each card, the fields of its wish and its chance of recall today."""
    last, trends = history.answers[rows], planner.trends
    before = np.where(last.first, -1, rows - 1)
    memory = planner.network.remember(history, before, trends)
    rails = Rails.around(
        interval=last.interval,
        elapsed=last.gap,
        in_review=last.interval > 0,
        is_due=last.gap >= last.interval,
        maximum=cards.maximum,
    )
    days = planner.plan(memory, last.situation, rails, cards.retention, last.button).days
    pressed = np.arange(len(rows)), last.button
    shortest, longest = rails.limits()
    if judge is not planner.network:
        memory = judge.remember(history, before, trends)
    after = judge.answer(memory, last.situation, last.grade, trends)
    wishes = [last.day, days[pressed], shortest[pressed], longest[pressed], cards.maximum, cards.id]
    return np.column_stack(wishes), judge.recall(after, np.maximum(planner.today - last.day, 0))
