"""One card's four intervals, from its own log rows to its due days."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from anki.collection import Collection
from anki.consts import CARD_TYPE_REV, QUEUE_TYPE_REV, QUEUE_TYPE_SUSPENDED

from ..scheduler.due_day import Calendar, days_in
from ..scheduler.history import History
from ..scheduler.log import Snapshot
from ..scheduler.planner import Cards, Outlook, Plan, Planner
from ..scheduler.settings import Settings
from .cards import HOME_DUE, day_zero, read_card
from .review_log import read_card_log
from .sql import database, id_list


@dataclass(frozen=True)
class Decision:
    """Every step from a card's past to its four due days. Tables have one row."""

    card: Cards
    history: History
    outlook: Outlook
    plan: Plan
    days: list[int]  # as the buttons show them


def read_card_history(
    col: Collection, card_id: int, settings: Settings, today: int, rollover_hour: int
) -> tuple[Cards, History]:
    """Straight from the collection, so it is true even just after an undo or a sync."""
    card = read_card(col, card_id, settings, today)
    snapshot = Snapshot(read_card_log(col, card_id), card.id, card.deck, rollover_hour)
    return card, History.read(snapshot, settings)


def decide(
    col: Collection,
    card_id: int,
    planner: Planner,
    rollover_hour: int,
    decks_by_preset: Mapping[int, Sequence[int]],
) -> Decision:
    settings, today = planner.settings, planner.today
    card, history = read_card_history(col, card_id, settings, today, rollover_hour)
    plan, outlook = planner.plan_today(card, history)

    home, zero = int(card.deck[0]), day_zero(col, today)
    decks = id_list({home, *decks_by_preset.get(int(card.preset[0]), ())})

    def load(first: int, last: int) -> dict[int, int]:
        counts = database(col).all(
            f"select due, count() from cards where did in ({decks}) and queue = {QUEUE_TYPE_REV}"
            " and due between ? and ? and id != ? group by due",
            *(first - zero, last - zero, card_id),
        )
        return {due + zero: count for due, count in counts}

    siblings = database(col).list(
        f"select {HOME_DUE} + ? from cards where nid = ? and id != ?"
        f" and type = {CARD_TYPE_REV} and queue != {QUEUE_TYPE_SUSPENDED}",
        *(zero, int(card.note[0]), card_id),
    )
    calendar = Calendar(today, load, card.easy_days[0].tolist(), days_in(settings.days_off))
    (buttons,) = plan.buttons(outlook.situation, card)
    days = calendar.choose_for_buttons(buttons, siblings)
    return Decision(card, history, outlook, plan, days)
