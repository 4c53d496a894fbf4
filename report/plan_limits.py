"""Where Anki's daily limits are too low for a plan."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from ..collection.deck_limits import Limit
from ..scheduler.history.decks import HIGHEST_LIMIT
from ..scheduler.table import Floats
from .blocks import counted
from .mends import Obstacle, SetLimits
from .plan import WEEKS_AHEAD, Preview

_HEADROOM = 1.2  # of a raised limit of reviews, for days that turn out fuller


def review_limits(preview: Preview) -> Iterator[Obstacle]:
    situation = preview.situation
    plan = preview.plan
    decks = situation.decks
    homes = situation.cards.deck
    days = 7 * WEEKS_AHEAD
    waits = np.where(situation.is_seen, np.maximum(plan.due - situation.today, 0), -1)
    due = decks.with_subdecks(decks.count_by_day(homes, waits, days))
    # The reviews that have no date yet are shared out as the dated ones are.
    dated = due[decks.parent < 0].sum(axis=0)
    undated = np.maximum(plan.reviews[:days] - dated, 0)
    share = due.sum(axis=1) / max(dated.sum(), 1)
    if decks.reviews_cap_new_cards:
        due += decks.with_subdecks(decks.count_by_day(homes, plan.starts, days))
        if preview.wishes.settings.minutes_per_day is not None:
            for_exams = np.bincount(plan.starts[plan.starts >= 0], minlength=days)
            undated += plan.new_cards[:days] - for_exams[:days]
    needed = (due + share[:, None] * undated).max(axis=1)
    yield from too_low(preview, "reviewLimit", needed, raised=_HEADROOM * needed)


def too_low(preview: Preview, key: Limit, needed: Floats, *, raised: Floats) -> Iterator[Obstacle]:
    decks = preview.situation.decks
    noun = "review" if key == "reviewLimit" else "new card"
    allowed = decks.reviews if key == "reviewLimit" else decks.new_cards
    over = np.flatnonzero((np.rint(needed) > allowed) & (allowed < HIGHEST_LIMIT))
    if not len(over):
        return
    new = {int(decks.id[row]): min(math.ceil(raised[row]), HIGHEST_LIMIT) for row in over}
    worst = over[(needed - allowed)[over].argmax()]
    text = (
        f"Anki shows at most {counted(int(allowed[worst]), noun)} a day in {decks.names[worst]}, "
        f"and the plan needs {needed[worst]:,.0f}."
    )
    if key == "reviewLimit" and decks.reviews_cap_new_cards and preview.plan.new_cards.any():
        text += " On a day that reaches the limit, it shows no new cards."
    if len(over) > 1:
        text += f" The limit is also too low in {counted(len(over) - 1, 'other deck')}."
    label = "Raise the Limits" if len(over) > 1 else f"Raise It to {max(new.values()):,}"
    yield Obstacle(text, label, SetLimits(key, new))
