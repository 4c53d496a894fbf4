"""Each card's answers in order, with what was known at each of them."""

from __future__ import annotations

from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np

from .days import DAY_MS, days_of
from .grades import LOWEST_PASS
from .log import LEARNING, RELEARNING, REVIEW, Snapshot
from .manual_rows import interval_before_moves, next_deck_reset
from .settings import Settings
from .table import Bools, Floats, Ints, Table, find, latest, pick, previous

_SHORTEST_DELAY = 0.1  # days; two answers can be seconds apart and still cross the rollover


@dataclass(frozen=True, eq=False)
class Situation(Table):
    """What is known about a card when its buttons are drawn."""

    day: Ints
    deck: Ints
    first: Bools  # no earlier answer counts: the card is new, or its log starts here
    in_review: Bools  # not new, and not in learning or relearning steps
    interval: Ints  # what it has earned: 0 until it graduates, and in relearning what it forgot
    gap: Ints  # study days since its last answer
    reviews: Ints  # earlier answers that came after a gap
    lapses: Ints  # those of them that failed
    failures: Ints  # earlier failed answers, steps included
    timed: Ints  # earlier answers whose duration was logged
    log_seconds: Floats  # the sum of `log_duration` over them

    @staticmethod
    def unseen(count: int) -> Situation:
        zeros = Situation(*np.zeros((len(fields(Situation)), count), np.int64))
        first = np.ones(count, bool)
        return replace(zeros, first=first, in_review=~first, log_seconds=np.zeros(count))

    def after(self, grade: Ints, seconds: Floats | float = 0.0) -> Situation:
        """With one more answer counted."""
        is_review, failed = self.gap > 0, grade < LOWEST_PASS
        return Situation(
            day=self.day,
            deck=self.deck,
            first=np.zeros_like(self.first),
            in_review=self.in_review,
            interval=self.interval,
            gap=self.gap,
            reviews=self.reviews + is_review,
            lapses=self.lapses + (is_review & failed),
            failures=self.failures + failed,
            timed=self.timed + (seconds > 0),
            log_seconds=self.log_seconds + log_duration(seconds),
        )


def log_duration(seconds: Floats | float) -> Floats:
    """0 where none was logged. A minute or more means that the person was away."""
    logarithm: Floats = np.log(np.minimum(np.maximum(seconds, 0.5), 60)) * (seconds > 0)
    return logarithm


@dataclass(frozen=True, eq=False)
class Answers(Situation):
    """Grouped by card, oldest first."""

    id: Ints
    card: Ints
    button: Ints  # 0 to 3
    last_button: Ints
    grade: Ints
    given: Ints  # the interval that followed; 0 for a step
    seconds: Floats
    follows: Bools  # the row above is this card's previous answer, a day or more ago
    delay: Floats  # real days since that answer
    reset_since: Bools
    disowned_on: Ints  # the day on which its whole deck was reset, or 0

    @property
    def situation(self) -> Situation:
        return Situation(**{field.name: getattr(self, field.name) for field in fields(Situation)})

    @property
    def passed(self) -> Bools:
        return self.grade >= LOWEST_PASS

    @property
    def is_test(self) -> Bools:
        """Whether the answer tests the forgetting curve drawn at the row above."""
        return self.follows & ~self.first


@dataclass(frozen=True, eq=False)
class MovedCards(Table):
    """The cards whose latest log row is a move, in order of id."""

    id: Ints
    interval: Ints  # before the moves


@dataclass(frozen=True, eq=False)
class History:
    answers: Answers
    starts: Ints  # the rows at which a memory starts
    moved: MovedCards = field(default_factory=lambda: MovedCards(*np.zeros((2, 0), np.int64)))
    disowned: int = 0  # answers left out, because their deck was reset

    @classmethod
    def of(cls, answers: Answers) -> History:
        return cls(answers, np.flatnonzero(answers.first))

    @classmethod
    def read(cls, snapshot: Snapshot, settings: Settings) -> History:
        """The person's own answers."""
        answers, moved = read_answers(snapshot, settings)
        if disowned := int(np.count_nonzero(answers.disowned_on)):
            answers = answers[answers.disowned_on == 0]
        return cls(answers, np.flatnonzero(answers.first), moved, disowned)

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.starts, append=len(self.answers))

    @cached_property
    def last_rows(self) -> Ints:
        """The latest answer of each card that has not been reset since, in order of card id."""
        card = self.answers.card
        is_last = card != np.concatenate([card[1:], card[-1:] + 1])
        return np.flatnonzero(is_last & ~self.answers.reset_since)

    def last_row_of(self, cards: Ints) -> Ints:
        """-1 for a card with no answer that counts."""
        return pick(self.last_rows, find(self.answers.card[self.last_rows], cards), -1)

    def start_of(self, rows: Ints) -> Ints:
        return self.starts[self.starts.searchsorted(rows, "right") - 1]


def read_answers(snapshot: Snapshot, settings: Settings) -> tuple[Answers, MovedCards]:
    past = snapshot.past
    order = np.flatnonzero(past.is_answer | past.is_move)
    order = order[past.card[order].argsort(kind="stable")]
    rows, row_day = past[order], days_of(past.id, snapshot.rollover_hour)[order]
    is_move, unmoved = rows.is_move, interval_before_moves(rows)
    after_move = previous(is_move) & (rows.card == previous(rows.card))
    ends_in_move = is_move & (rows.card != np.append(rows.card[1:], rows.card[-1:] + 1))

    counts = ~is_move
    if settings.ignore_history_before:
        counts &= row_day >= settings.ignore_history_before.toordinal()
    all_resets = np.cumsum(rows.is_reset)
    log, day, resets = rows[counts], row_day[counts], all_resets[counts]

    same_card = log.card == previous(log.card)
    same_card[:1] = False
    # Old Anki logged no reset, but only a reset leads from review back to learning.
    came_from = previous(log.kind)
    relearnt = (log.kind == LEARNING) & ((came_from == REVIEW) | (came_from == RELEARNING))
    first = ~same_card | relearnt | (resets != previous(resets))
    start = latest(first)

    # A row's last interval is the card's, which moves rewrite. So it only starts a log, and after
    # that a card has what its answers gave it. A relearning row names a step in its place.
    inherited = np.where(after_move, previous(unmoved), rows.last_interval)[counts]
    inherited = np.where(log.kind == LEARNING, 0, np.maximum(inherited, log.kind == RELEARNING))
    given = np.maximum(log.interval, 0)
    held = np.where(first, inherited, previous(given))
    in_review = (held > 0) & (log.kind != LEARNING) & (log.kind != RELEARNING)
    interval = held[latest(first | in_review)]
    days_apart = np.where(same_card, np.maximum(day - previous(day), 0), 0)
    # Where the log starts late, the card is taken to have been reviewed on time.
    gap = np.where(first, interval, days_apart)
    grade = np.array(settings.button_grades)[log.button - 1]

    seconds = log.milliseconds / 1000

    def sum_earlier(values: Floats) -> Floats:
        total: Floats = values.cumsum() - values
        return total - total[start]

    answers = Answers(
        day=day,
        deck=snapshot.deck_of(log.card),
        first=first,
        in_review=in_review,
        interval=interval,
        gap=gap,
        reviews=sum_earlier(gap > 0),
        lapses=sum_earlier((gap > 0) & (grade < LOWEST_PASS)),
        failures=sum_earlier(grade < LOWEST_PASS),
        timed=sum_earlier(seconds > 0),
        log_seconds=sum_earlier(log_duration(seconds)),
        id=log.id,
        card=log.card,
        button=log.button - 1,
        last_button=previous(log.button) - 1,
        grade=grade,
        given=given,
        seconds=seconds,
        follows=days_apart > 0,
        delay=np.maximum((log.id - previous(log.id)) / DAY_MS, _SHORTEST_DELAY),
        reset_since=resets != all_resets[rows.card.searchsorted(log.card, "right") - 1],
        disowned_on=next_deck_reset(rows, row_day)[counts],
    )
    return answers, MovedCards(rows.card[ends_in_move], unmoved[ends_in_move])
