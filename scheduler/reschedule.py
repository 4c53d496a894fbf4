"""Works out the due days that MemAid would have given at each card's last answer.

Nothing here depends on a card's present due day, except that a day which would do is kept.
So applying the result and asking again moves nothing.
"""

from __future__ import annotations

from collections import Counter, defaultdict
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

    preset, examples = cards.preset, np.unique(cards.preset, return_index=True)[1]
    easy_days = {int(preset[card]): cards.easy_days[card].tolist() for card in examples}
    due, presets, notes = cards.due.tolist(), preset.tolist(), cards.note.tolist()
    loads: dict[int, Counter[int]] = {key: Counter() for key in easy_days}
    families = defaultdict(list)
    for card in np.flatnonzero(active).tolist():
        loads[presets[card]][due[card]] += 1
        families[notes[card]].append(card)
    days_off = days_in(planner.settings.days_off)
    calendars = {
        key: Calendar(today, counted_in(load), easy_days[key], days_off)
        for key, load in loads.items()
    }

    def as_last_answered(first: int) -> tuple[Ints, Floats]:
        progress(0.6 * first / len(movable))
        part = movable[first : first + _CARDS_AT_ONCE]
        return _as_last_answered(planner, judge, history, cards[part], last_rows[part])

    with ThreadPoolExecutor(2) as pool:  # numpy lets threads run side by side
        parts = list(pool.map(as_last_answered, range(0, len(movable), _CARDS_AT_ONCE)))
    wanted = (row for rows, _ in parts for row in rows.tolist())
    recall = (chance for _, chances in parts for chance in chances.tolist())

    to_place, overdue = [], []
    for card, fields, chance in zip(movable.tolist(), wanted, recall, strict=True):
        answered, days, low, high, maximum, seed = fields
        earliest = max(today - answered, 1)
        wish = Wish(answered, days, (low, high), (earliest, maximum), seed)
        if min(fuzz_range(days)[1], high) < earliest:
            overdue.append((chance, card))
        elif due[card] - answered not in calendars[presets[card]].candidates(wish):
            to_place.append((card, wish))
        else:
            continue
        loads[presets[card]][due[card]] -= 1
        families[notes[card]].remove(card)

    for done, (card, wish) in enumerate(to_place):
        if done % 1000 == 0:
            progress(0.6 + 0.4 * done / len(to_place))
        siblings = [due[other] for other in families[notes[card]]]
        due[card] = wish.answered + calendars[presets[card]].choose(
            wish._replace(siblings=siblings) if siblings else wish
        )
        loads[presets[card]][due[card]] += 1
        families[notes[card]].append(card)

    at_risk = np.array([card for _, card in sorted(overdue)], np.int64)
    backlog = {key: at_risk[preset[at_risk] == key] for key in set(preset[at_risk].tolist())}
    return Proposal(
        cards, today, len(movable), last_day, np.array(due, np.int64), backlog, calendars
    )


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
