"""One card's four intervals, from its own log rows to its due days."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from anki.collection import Collection
from anki.consts import CARD_TYPE_REV, QUEUE_TYPE_REV, QUEUE_TYPE_SUSPENDED

from ..scheduler.grades import GOOD
from ..scheduler.history.answers import History
from ..scheduler.history.cards import Cards, CardsToday
from ..scheduler.history.log import Snapshot
from ..scheduler.history.reading import read_history
from ..scheduler.intervals.due_day import Budget, Calendar, CardsDue, days_in
from ..scheduler.intervals.intervals import Intervals
from ..scheduler.intervals.policy import Outcome
from ..scheduler.intervals.steps import StepCheck
from ..scheduler.model import Model
from .cards import HOME_DUE, day_zero, read_card
from .marker import Note
from .presets import decks_with_preset
from .review_log import read_card_log
from .sql import database, id_list
from .study_time import reviews_a_day


@dataclass(frozen=True)
class Decision:
    """Every step from a card's past to its four due days. Tables have one row."""

    card: Cards
    history: History
    now: CardsToday
    outcome: Outcome
    days: list[int]  # as the buttons show them
    notes: list[Note]  # for each button
    step_check: StepCheck | None  # None in review, and with `skip_steps` off

    @property
    def intervals(self) -> Intervals:
        return self.outcome.intervals

    @property
    def skips_steps(self) -> bool:
        """Whether Good graduates the card where Anki would give it a step."""
        return self.step_check is not None and bool(self.step_check.skips(self.days[GOOD])[0])


def read_card_history(
    col: Collection, card_id: int, model: Model
) -> tuple[Cards, History, CardsToday]:
    """Straight from the collection, so it is true even just after an undo or a sync."""
    today = model.today()
    card = read_card(col, card_id, model.settings, today)
    snapshot = Snapshot(read_card_log(col, card_id), card.id, card.deck, model.rollover_hour)
    history = read_history(snapshot, model.settings)
    return card, history, CardsToday.of(card, history, today)


def decide(col: Collection, card_id: int, model: Model) -> Decision:
    card, history, now = read_card_history(col, card_id, model)
    outcome = model.outcome(card, history, now)
    today = int(now.state.day[0])

    home = int(card.deck[0])
    zero = day_zero(col, today)

    def load_in(decks: str) -> CardsDue:
        @cache
        def load(first: int, last: int) -> dict[int, int]:
            counts = database(col).all(
                f"select due, count() from cards where did in ({decks})"
                f" and queue = {QUEUE_TYPE_REV} and due between ? and ? and id != ? group by due",
                *(first - zero, last - zero, card_id),
            )
            return {due + zero: count for due, count in counts}

        return load

    budget = None
    if most := reviews_a_day(col, model.settings):
        budget = Budget(load_in("select id from decks"), most)  # naming them lets an index work
    siblings = database(col).list(
        f"select {HOME_DUE} + ? from cards where nid = ? and id != ?"
        f" and type = {CARD_TYPE_REV} and queue != {QUEUE_TYPE_SUSPENDED}",
        *(zero, int(card.note[0]), card_id),
    )
    load = load_in(id_list({home, *decks_with_preset(col, int(card.preset[0]))}))
    days_off = days_in(model.settings.days_off)
    calendar = Calendar(today, load, card.easy_days[0].tolist(), days_off, budget)
    (offered,) = outcome.intervals.buttons(now.state.day, card)
    buttons = calendar.within_minutes(offered)
    days = calendar.choose_for_buttons(buttons, siblings)
    paces = int(card.pace[0]), int(model.policy.pace(card.retention)[0])
    earlier_uncut = int(card.uncut[0])
    if now.state.first[0] and now.state.interval[0] > card.interval[0]:
        # Its first log row will name the interval that a move cut, and not the one that it had.
        earlier_uncut = int(now.state.interval[0])
    notes = [Note(*paces, earlier_uncut, uncut) for uncut in buttons.uncut]
    may_skip = model.settings.skip_steps and not now.state.in_review[0]
    step_check = model.step_check(card, history, now) if may_skip else None
    return Decision(card, history, now, outcome, days, notes, step_check)
