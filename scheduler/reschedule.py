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
from .due_day import Buttons, Calendar, Wish, counted_in, days_in, fuzz_range
from .errors import Progress, no_progress
from .history import History
from .log import REVIEW, Snapshot
from .planner import Cards, Outlook, Planner, has_outgrown_log
from .table import Bools, Floats, Ints, Table, find

_CARDS_AT_ONCE = 4000


@dataclass(frozen=True, eq=False)
class Moves(Table):
    card: Ints  # positions among all cards
    due: Ints


@dataclass(frozen=True)
class Proposal:
    cards: Cards
    today: int
    considered: int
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
        return Moves(moved, due[moved])


def replayable(cards: Cards, history: History, snapshot: Snapshot, today: int) -> Bools:
    """Whether the log tells all that was known at each card's last answer."""
    rows = Outlook.of(cards, history, today).last_rows
    known: Bools = rows >= 0
    rows, last = rows[known], history.answers[rows[known]]
    log = snapshot.log
    logged = log[find(log.id, last.id)]
    # Where a log starts late, only a review on time can be told from its row alone.
    guessed = last.first & (last.interval > 0) & (logged.kind != REVIEW)
    before = np.where(last.first, -1, rows - 1)
    after_hole = has_outgrown_log(cards[known], history, before, logged.last_interval)
    future = log[len(snapshot.past) :]
    misdated = np.isin(last.card, future.card[future.is_answer])
    misdated &= cards.interval[known] != last.given
    known[known] = ~guessed & ~after_hole & ~misdated
    return known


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
    movable = np.flatnonzero(chosen & active)
    last_rows = history.last_row_of(cards.id)
    diary = _Diary(cards, active, today, days_in(planner.settings.days_off))

    def as_last_answered(first: int) -> tuple[list[Buttons], Floats]:
        part = movable[first : first + _CARDS_AT_ONCE]
        return _as_last_answered(planner, judge, history, cards[part], last_rows[part])

    misplaced: list[tuple[int, Wish]] = []
    overdue: list[tuple[float, int]] = []
    firsts = range(0, len(movable), _CARDS_AT_ONCE)
    with ThreadPoolExecutor(2) as pool:  # numpy lets threads run side by side
        try:
            for first, (offered, recall) in zip(
                firsts, pool.map(as_last_answered, firsts), strict=True
            ):
                progress(0.6 * first / len(movable))
                part = movable[first : first + _CARDS_AT_ONCE]
                pressed = history.answers.button[last_rows[part]].tolist()
                for card, button, buttons, chance in zip(
                    part.tolist(), pressed, offered, recall.tolist(), strict=True
                ):
                    if (wish := diary.wish_unless_past(card, button, buttons)) is None:
                        overdue.append((chance, card))
                        diary.take_out(card)
                    elif not diary.suits(card, wish):
                        misplaced.append((card, wish))
                        diary.take_out(card)
        finally:
            pool.shutdown(cancel_futures=True)

    for done, (card, wish) in enumerate(misplaced):
        if done % 2000 == 0:
            progress(0.6 + 0.4 * done / len(misplaced))
        diary.place(card, wish)
    at_risk = np.array([card for _, card in sorted(overdue)], np.int64)
    presets = cards.preset[at_risk]
    backlog = {preset: at_risk[presets == preset] for preset in set(presets.tolist())}
    due = np.array(diary.due, np.int64)
    return Proposal(cards, today, len(movable), due, backlog, diary.calendars)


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

    def wish_unless_past(self, card: int, button: int, buttons: Buttons) -> Wish | None:
        """The reviewer's wish at the last answer, without the days that have gone by since."""
        calendar = self.calendars[self._preset[card]]
        wish = calendar.wish_for(button, buttons)
        waited, (least, most) = calendar.today - wish.answered, wish.limits
        if waited <= least:
            return wish
        latest = min(fuzz_range(wish.interval)[1], wish.rails[1], most)
        if latest < waited and max(calendar.candidates(wish)) < waited:
            return None
        due = self.due[card] - wish.answered
        still_good = due >= waited and due in calendar.candidates(wish)
        return wish if still_good else wish._replace(limits=(waited, most))

    def suits(self, card: int, wish: Wish) -> bool:
        return self.due[card] - wish.answered in self.calendars[self._preset[card]].candidates(wish)

    def take_out(self, card: int) -> None:
        self._loads[self._preset[card]][self.due[card]] -= 1
        if family := self._families.get(self._note[card]):
            family.remove(card)

    def place(self, card: int, wish: Wish) -> None:
        if (family := self._families.get(self._note[card])) is not None:
            wish = wish._replace(siblings=[self.due[sibling] for sibling in sorted(family)])
            family.add(card)
        preset = self._preset[card]
        self.due[card] = due = wish.answered + self.calendars[preset].choose(wish)
        self._loads[preset][due] += 1


def _as_last_answered(
    planner: Planner, judge: Calibrated, history: History, cards: Cards, rows: Ints
) -> tuple[list[Buttons], Floats]:
    """For each card, the intervals at its last answer, and its chance of recall today."""
    last, trends = history.answers[rows], planner.trends
    before = np.where(last.first, -1, rows - 1)
    memory = planner.network.remember(history, before, trends)
    plan = planner.plan(memory, last.situation, cards.retention, cards.maximum, last.button)
    if judge is not planner.network:
        memory = judge.remember(history, before, trends)
    after = judge.answer(memory, last.situation, last.grade, trends)
    return plan.buttons(last, cards), judge.recall(after, np.maximum(planner.today - last.day, 0))
