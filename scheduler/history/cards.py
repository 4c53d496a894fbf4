"""Cards as Anki holds them, and as their log says that they stand."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..table import Bools, Floats, Ints, Table, find, pick
from .answers import Answers, History
from .card_state import CardState

LONGEST_INTERVAL = 36500  # Anki's default maximum
_STARTING_EASE = 2.5
USUAL_PACE = 100  # that of the default settings, which any other scheduler is taken to have had


@dataclass(frozen=True, eq=False)
class Cards(Table):
    """What Anki holds on each card, and the options of its home deck."""

    id: Ints
    note: Ints
    deck: Ints
    is_new: Bools
    in_review: Bools
    suspended: Bools
    buried: Bools
    interval: Ints
    due: Ints  # a study day; has a meaning only in review
    position: Ints  # among the new cards; has a meaning only for those
    unmoved_due: Ints  # the day from which MemAid moved it to the present one; otherwise 0
    unmoved_interval: Ints  # before any moves by MemAid since its last answer; otherwise 0
    delay: Ints  # the days by which a plan put it off for lack of time; otherwise 0
    answers: Ints  # as the card counts them, which can be more than the log holds
    pace: Ints  # of the settings under which its interval was set; see intervals/pace.py
    earlier_pace: Ints  # the same for the interval before
    uncut: Ints  # if an exam cut its interval, what that would have been; otherwise 0
    earlier_uncut: Ints
    exams: Ints  # a bit for each coming exam that covers it, in the order of the settings
    retention: Floats
    maximum: Ints
    preset: Ints
    easy_days: Floats  # [card, weekday]
    steps: Ints  # [card, 3], whole days: the longest learning and relearning step, and Again's

    @classmethod
    def unseen(cls, ids: Ints, retention: float) -> Cards:
        """New cards without siblings, in one deck with Anki's default options."""
        count = len(ids)
        deck, interval, due, answers, preset, uncut, earlier_uncut, exams = np.zeros(
            (8, count), np.int64
        )
        in_review, suspended = np.zeros((2, count), bool)
        return cls(
            id=ids,
            note=ids.copy(),
            deck=deck,
            is_new=~in_review,
            in_review=in_review,
            suspended=suspended,
            buried=np.zeros(count, bool),
            interval=interval,
            due=due,
            position=np.arange(count),
            unmoved_due=np.zeros(count, np.int64),
            unmoved_interval=np.zeros(count, np.int64),
            delay=np.zeros(count, np.int64),
            answers=answers,
            pace=np.full(count, USUAL_PACE),
            earlier_pace=np.full(count, USUAL_PACE),
            steps=np.zeros((count, 3), np.int64),
            uncut=uncut,
            earlier_uncut=earlier_uncut,
            exams=exams,
            retention=np.full(count, retention),
            maximum=np.full(count, LONGEST_INTERVAL),
            preset=preset,
            easy_days=np.ones((count, 7)),
        )

    def more_unseen(self, count: int, retention: float) -> Cards:
        """Cards that are yet to be added, with negative ids. They go in the deck of the latest.

        `retention` is for when there is none.
        """
        unseen = Cards.unseen(np.arange(-count, 0), retention)
        if not len(self):
            return unseen
        like = self[np.full(count, self.id.argmax())]
        options = ("deck", "retention", "maximum", "preset", "easy_days", "steps")
        return unseen.with_columns(
            position=self.position.max() + 1 + unseen.position,
            **{name: getattr(like, name) for name in options},
        )

    def moved_to(self, due: Ints) -> Cards:
        unmoved = self.unmoved()
        return self.with_columns(
            due=due, unmoved_due=unmoved.due, unmoved_interval=unmoved.interval
        )

    def unmoved(self) -> Cards:
        """With the days and intervals that MemAid's moves found."""
        if not self.unmoved_due.any():
            return self
        was_moved = self.unmoved_due > 0
        return self.with_columns(
            due=np.where(was_moved, self.unmoved_due, self.due),
            interval=np.where(was_moved, self.unmoved_interval, self.interval),
        )


@dataclass(frozen=True, eq=False)
class CardsToday:
    last_rows: Ints  # in the history; -1 where the log does not tell the card's past
    as_left: CardState  # by the last answer
    state: CardState

    @classmethod
    def of(cls, cards: Cards, history: History, today: int) -> CardsToday:
        """From the log, so that no move of a card's date or interval changes it."""
        cards = cards.unmoved()
        answers = history.answers
        rows = history.last_row_of(cards.id)
        stated = cards.interval
        if len(history.moved):
            moved = find(history.moved.id, cards.id)
            before = pick(history.moved.interval, moved)
            # MemAid may have cut the interval that Anki's move then logged.
            before = np.maximum(before, (before > 0) * cards.unmoved_interval)
            stated = np.where(moved < 0, stated, before)
        # The log's end is missing if the card was answered later, and has outgrown it.
        dated_from = cards.due - cards.interval
        cut_short = cards.in_review & (pick(answers.day, rows) < dated_from) & (dated_from <= today)
        if cut_short.any():
            cut_short &= has_outgrown_log(cards, history, rows, stated)
        rows = np.where(cards.is_new | cut_short, -1, rows)

        known = rows >= 0
        last = answers[rows[known]]
        given = last.given
        if last.lacks_interval.any():
            given = np.where(last.lacks_interval, _unlogged_interval(last, stated[known]), given)
        # A step of a day or more is logged like an interval.
        as_left = last.after(last.grade, given * cards.in_review[known], last.seconds)
        if len(last) < len(cards):
            interval = np.where(cards.is_new, 0, stated)
            logged = as_left
            as_left = CardState.unseen(len(cards)).with_columns(
                day=cards.due - interval,
                in_review=cards.in_review & (interval > 0),
                interval=interval,
            )
            as_left.put(known, logged)
        interval = np.maximum(as_left.interval, as_left.in_review * cards.uncut)
        as_left = as_left.with_columns(deck=cards.deck, interval=interval)
        return cls(rows, as_left, as_left.on(today))


@dataclass(frozen=True, eq=False)
class LastAnswers(Table):
    """Each card's last answer. Where the log does not tell, its date and interval do."""

    at: Ints  # in ms, or 0 if the log does not tell
    day: Ints
    interval: Ints  # the one that it gave

    @classmethod
    def of(cls, cards: Cards, history: History, now: CardsToday) -> LastAnswers:
        given = pick(history.answers.given, now.last_rows)
        return cls(
            at=pick(history.answers.id, now.last_rows),
            day=now.as_left.day,
            interval=np.where(given > 0, given, cards.unmoved().interval),
        )


def _unlogged_interval(last: Answers, stated: Ints) -> Ints:
    """The card's own interval. If that was not filled in either, Anki's usual growth."""
    usual = np.rint(_STARTING_EASE * last.gap * last.passed).astype(np.int64)
    return np.where(stated > 1, stated, np.maximum(usual, 1))


def has_outgrown_log(cards: Cards, history: History, rows: Ints, interval: Ints) -> Bools:
    """Whether answers after `rows` are missing, to judge by the interval that came next."""
    answers = history.answers
    known = rows >= 0
    logged = answers.card.searchsorted(cards.id, "right") - answers.card.searchsorted(cards.id)
    has_start = np.zeros(len(cards), bool)  # if not, that explains the missing answers
    has_start[known] = answers.interval[history.start_of(rows[known])] == 0
    outgrown = interval > 2 * np.maximum(pick(answers.given, rows), 1)
    missing: Bools = has_start & (cards.answers > logged) & outgrown
    return missing
