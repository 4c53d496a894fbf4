"""The report's one forecast, with the weeks of catching up set apart from the rest."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from ..scheduler.errors import Progress
from ..scheduler.history.answers import History
from ..scheduler.history.cards import Cards
from ..scheduler.model import Model
from ..scheduler.simulation.forecast import Forecast, forecast
from ..scheduler.table import Floats

MOST_NEW_CARDS_A_DAY = 500
_RETENTIONS = (0.8, 0.85, 0.9, 0.95)
_DAYS = 364
_CATCH_UP_DAYS = 28  # forgotten cards come back several times before they settle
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
        progress: Progress,
    ) -> Outlook:
        today = model.today()
        active = cards[~cards.suspended]
        aims = model.policy.aims_at_retention
        retentions = sorted({*_RETENTIONS, retention}) if aims else [retention]
        to_add = max(math.ceil(new_cards_a_day * _DAYS) - int(active.is_new.sum()), 0)
        added = _yet_to_add(to_add, cards, history, retention)
        year = forecast(
            model.policy,
            model.predictor,
            history,
            Cards.joined([active, added]) if len(active) else added,
            today=today,
            retentions=retentions,
            new_cards_a_day=new_cards_a_day,
            days=_DAYS,
            progress=progress,
        )
        mine = retentions.index(retention)
        overdue = int(np.count_nonzero(active.in_review & (active.due < today)))
        usual = year.reviews[mine, _CATCH_UP_DAYS:].mean()
        catch_up = (
            _CATCH_UP_DAYS if overdue > max(_DAYS_IN_A_BACKLOG * usual, SMALLEST_BACKLOG) else 0
        )
        return cls(year, retentions, mine, overdue, catch_up, to_add)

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


def _yet_to_add(count: int, cards: Cards, history: History, retention: float) -> Cards:
    """They go in the deck of the card that was added last."""
    last_id = max(cards.id.max(initial=0), history.answers.card.max(initial=0))
    unseen = Cards.unseen(last_id + 1 + np.arange(count), retention)
    if not len(cards):
        return unseen
    like = cards[np.full(count, cards.id.argmax())]
    return replace(
        unseen, deck=like.deck, preset=like.preset, maximum=like.maximum, easy_days=like.easy_days
    )
