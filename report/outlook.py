"""The report's one forecast, with the weeks of catching up set apart from the rest."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..scheduler.errors import Progress
from ..scheduler.history.answers import History
from ..scheduler.history.cards import Cards
from ..scheduler.history.decks import Decks
from ..scheduler.model import Model
from ..scheduler.simulation.forecast import Forecast, forecast
from ..scheduler.table import Floats, Ints, find
from .habit import in_last_study_days

MOST_NEW_CARDS_A_DAY = 500
_RETENTIONS = (0.8, 0.85, 0.9, 0.95)
DAYS = 364
_CATCH_UP_DAYS = 28  # forgotten cards come back several times before they settle
_LONGEST_CATCH_UP = DAYS // 2  # a backlog that lasts longer is the year's ordinary work
SMALLEST_BACKLOG = 50
_DAYS_IN_A_BACKLOG = 2  # of usual reviews; fewer overdue cards pass in an ordinary week


@dataclass(frozen=True)
class Outlook:
    """Arrays have one row per desired retention."""

    year: Forecast
    retentions: list[float]
    mine: int  # the row of the person's own retention
    overdue: int
    catch_up_days: int  # 0 without a backlog
    cards_to_add: int  # new cards beyond those that the collection holds

    @classmethod
    def of(
        cls,
        model: Model,
        history: History,
        cards: Cards,
        *,
        retention: float,
        new_cards_a_day: float,
        limits: Decks,
        progress: Progress,
    ) -> Outlook:
        today = model.today()
        active = cards[~cards.suspended]
        aims = model.policy.aims_at_retention
        retentions = sorted({*_RETENTIONS, retention}) if aims else [retention]
        year = forecast(
            model.policy,
            model.predictor,
            history,
            with_cards_to_add(cards, history, retention, new_cards_a_day),
            today=today,
            retentions=retentions,
            new_cards_a_day=new_cards_a_day,
            limits=limits,
            days=DAYS,
            progress=progress,
        )
        mine = retentions.index(retention)
        overdue = int(np.count_nonzero(active.in_review & (active.due < today)))
        in_collection = int(np.isin(year.unseen, cards.id).sum())
        to_add = max(round(_new_cards_begun(year, mine)) - in_collection, 0)
        return cls(year, retentions, mine, overdue, _catch_up_days(year, mine, overdue), to_add)

    @property
    def new_cards_allowed(self) -> float:
        """A day of study, by the decks' limits on new cards."""
        return len(self.year.unseen) / max(len(self.year.study_days), 1)

    @property
    def new_cards_begun(self) -> float:
        """The same, once the limits on reviews have had their say."""
        return _new_cards_begun(self.year, self.mine) / max(len(self.year.study_days), 1)

    @property
    def weekly_reviews(self) -> Floats:
        """A day, in each week after catching up."""
        settled = self.year.reviews[:, self.catch_up_days :]
        weekly: Floats = settled.reshape(len(settled), -1, 7).mean(axis=2)
        return weekly

    @property
    def reviews(self) -> Floats:
        """A day, after catching up."""
        reviews: Floats = self.weekly_reviews.mean(axis=1)
        return reviews

    @property
    def minutes(self) -> Floats:
        """A day, after catching up."""
        minutes: Floats = self.year.minutes[:, self.catch_up_days :].mean(axis=1)
        return minutes


def _new_cards_begun(year: Forecast, row: int) -> float:
    studied = year.studied
    return float(studied.new_cards[row].sum()) if studied.is_crowded[row] else len(year.unseen)


def _catch_up_days(year: Forecast, row: int, overdue: int) -> int:
    """Whole weeks, and more of them where a daily limit draws the backlog out."""
    caught_up = year.study_days[year.studied.waiting[row, year.study_days] == 0]
    days = max(_CATCH_UP_DAYS, 7 * math.ceil(caught_up.min(initial=DAYS) / 7))
    if days > _LONGEST_CATCH_UP:
        return 0
    usual = year.reviews[row, days:].mean()
    return days if overdue > max(_DAYS_IN_A_BACKLOG * usual, SMALLEST_BACKLOG) else 0


def with_cards_to_add(cards: Cards, history: History, retention: float, a_day: float) -> Cards:
    """A year's new cards come after the collection's own, for when those run out."""
    count = math.ceil(a_day * DAYS)
    last_id = max(cards.id.max(initial=0), history.answers.card.max(initial=0))
    added = Cards.unseen(last_id + 1 + np.arange(count), retention)
    if not len(cards):
        return added
    like = cards[np.resize(_begun_lately(cards, history), count)]
    added = added.with_columns(
        deck=like.deck,
        preset=like.preset,
        retention=like.retention,
        maximum=like.maximum,
        easy_days=like.easy_days,
    )
    return Cards.joined([cards, added])


def _begun_lately(cards: Cards, history: History) -> Ints:
    """Shuffled, or else the card that was added last. Added cards go in the decks of these."""
    answers = history.answers
    rows = np.flatnonzero(answers.is_first_sight)
    card = find(cards.id, answers.card[rows])
    if not (card >= 0).any():
        return np.array([cards.id.argmax()])
    lately = card[card >= 0][in_last_study_days(answers.day[rows[card >= 0]])]
    return np.random.default_rng(0).permutation(lately)
