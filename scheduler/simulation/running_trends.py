"""The trends that the network reads, kept up with simulated reviews in several runs at once."""

from __future__ import annotations

import numpy as np

from ..grades import GRADES, LOWEST_PASS
from ..history.card_state import CardState
from ..history.trends import Trends, TrendValues
from ..table import Floats, Ints

_PASSES = np.array(GRADES) >= LOWEST_PASS
_RECALL_RANGE = (0.01, 0.995)  # about where a real record's prior keeps it


class RunningTrends(Trends):
    """They start as the person's own, and drift toward the recall at each run's reviews.

    The network knows a card only by its state, so each deck of each run gets a number of its own,
    which the cards must carry as their deck.
    """

    def __init__(self, start: Trends, decks: Ints, *, runs: int, today: int, weight: float) -> None:
        """`decks` are those of one run's cards, each of which stands for `weight` real ones."""
        super().__init__(**vars(start))
        ids, which = np.unique(decks, return_inverse=True)
        self.numbered_decks = (len(ids) * np.arange(runs)[:, None] + which).ravel()
        self._run = np.repeat(np.arange(runs), len(ids))
        self._weight = weight
        unseen = CardState.unseen(runs * len(ids))
        zeros = unseen.gap
        unseen = unseen.with_columns(day=zeros + today, deck=np.tile(ids, runs))
        self._at_first_sight = start.at(unseen)
        self._at_step = start.at(unseen.with_columns(first=~unseen.first))
        self._at_review = start.at(unseen.with_columns(first=~unseen.first, gap=zeros + 1))

    def take_in(self, cards: Ints, chances: Floats) -> None:
        """A day's reviews. Their chances stand in for their outcomes, which would add noise."""
        deck = self.numbered_decks[cards]
        in_deck = np.array([np.bincount(deck, it, len(self._run)) for it in (None, chances)])
        in_run = np.array([np.bincount(self._run, it)[self._run] for it in in_deck])
        now = self._at_review
        passes = now.grade_shares @ _PASSES
        share = now.grade_shares.sum(axis=1)
        recall = self._moved(passes / share, in_run, self.grades.size)
        change = np.where(
            _PASSES,
            (recall * share / passes)[:, None],
            ((1 - recall) * share / (share - passes))[:, None],
        )
        self._at_review = TrendValues(
            overall=self._moved(now.overall, in_run, self.overall.size),
            recent=self._moved(now.recent, in_run, self.recent.size),
            in_deck=self._moved(now.in_deck, in_deck, self.by_deck.size),
            usual_log_duration=now.usual_log_duration,
            grade_shares=now.grade_shares * change,
        )

    def at(self, state: CardState) -> TrendValues:
        deck = state.deck
        now = self._at_review
        without_gap = np.where(
            state.first[:, None],
            self._at_first_sight.grade_shares[deck],
            self._at_step.grade_shares[deck],
        )
        return TrendValues(
            overall=now.overall[deck],
            recent=now.recent[deck],
            in_deck=now.in_deck[deck],
            usual_log_duration=now.usual_log_duration[deck],
            grade_shares=np.where(state.gap[:, None] > 0, now.grade_shares[deck], without_gap),
        )

    def _moved(self, recall: Floats, counts: Floats, size: int) -> Floats:
        """A fading mean, with the same lag as a mean over the latest `size` reviews."""
        reviews, recalled = counts
        pull = -np.expm1(-2 * reviews * self._weight / size)
        moved: Floats = recall + pull * (recalled / np.maximum(reviews, 1) - recall)
        return moved.clip(*_RECALL_RANGE)
