"""Shares a day's new cards among the decks, and gives each deck the limit that lets them through.

Anki heeds only the limits of the deck that is clicked and of those below it, so every deck with
unseen cards needs one.
"""

from __future__ import annotations

import heapq
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ..history.days import midnight_of
from ..history.decks import BY_DECK, BY_DECK_AT_RANDOM, HIGHEST_LIMIT, Decks
from ..table import Bools, Floats, Ints
from .exam_order import ExamOrder
from .new_cards import luck_on
from .plan import Plan
from .situation import Situation

_MOST_WEIGHT = 100  # new cards a day. A higher limit means "no limit", and not a larger share.
_FEWEST_CHAPTERS = 3
_UP_TO_NUMBER = re.compile(r"(\D*)\d")
_IN_USE_FOR = 30  # days after a deck was studied
_NEW_FOR = 3  # days after it was made


@dataclass(frozen=True)
class TodaysCards:
    limits: dict[int, int | None]  # by deck id; None where MemAid's must go, and its own apply
    left: int  # the new cards that Anki will still show
    whole_day: int  # as planned, with those already started
    held_back: int = 0  # by Anki's limits on reviews

    @classmethod
    def of(cls, situation: Situation, plan: Plan, *, most: int | None = None) -> TodaysCards:
        """`most` is for the whole day, and holds back only cards that no exam needs."""
        decks = situation.decks
        homes = situation.cards.deck
        started = len(situation.started_today)
        count = int(plan.new_cards[0])
        if most is not None:
            count = min(count, max(most - started, 0))
        if situation.model.settings.minutes_per_day is None:
            return cls(dict.fromkeys(decks.id.tolist()), count, started + count)
        offered = _offered_today(situation, plan, count)
        # Anki's count is lower than the log's if a sync lost some, and higher if the person cut it.
        logged = decks.with_subdecks(decks.count(homes[situation.started_today]))
        limit = np.clip(np.minimum(decks.counted_today, logged) + offered, 0, HIGHEST_LIMIT)
        unseen = decks.with_subdecks(decks.count(homes[_may_come_today(situation)]))
        is_needed = ~decks.is_left_to_anki & (np.minimum(decks.left_today, unseen) != offered)
        rows = np.flatnonzero(~decks.is_set_by_hand & (unseen > 0))
        limits = {int(decks.id[row]): int(limit[row]) if is_needed[row] else None for row in rows}
        shown = _in_all(decks, offered)
        through = _in_all(decks, np.minimum(offered, _room_under_review_limits(situation)))
        return cls(limits, through, started + count, held_back=shown - through)


def _in_all(decks: Decks, offered: Ints) -> int:
    """In the decks that the person clicks. No deck shows more than its subdecks let it."""
    from_below = np.bincount(decks.parent + 1, offered, len(decks) + 1)[1:]
    beyond_own = np.maximum(from_below - offered, 0) * decks.is_passed_over
    return int(offered[decks.parent < 0].sum() + beyond_own.sum())


def _room_under_review_limits(situation: Situation) -> Ints:
    decks = situation.decks
    if not decks.reviews_cap_new_cards:
        return np.full(len(decks), HIGHEST_LIMIT)
    cards = situation.cards
    is_due = situation.is_seen & cards.in_review & (situation.present == 0)
    room: Ints = decks.reviews_left - decks.with_subdecks(decks.count(cards.deck[is_due]))
    return room.clip(0)


def steady_limits(situation: Situation, plan: Plan, count: int) -> dict[int, int]:
    """By deck id, limits for every day: so many other new cards, and what the exams need.

    None is 0, which would take the deck out of all later sharing.
    """
    decks = situation.decks
    unseen = decks.count(situation.cards.deck[situation.is_unseen & (plan.exam_days == 0)])
    is_open = (
        ~decks.and_below((decks.new_cards == 0) & ~decks.is_passed_over) & ~decks.is_left_to_anki
    )
    room = np.where(is_open, HIGHEST_LIMIT, 0)
    shares = _shared(situation, count, unseen * is_open, room, had=0 * unseen)
    limits = decks.with_subdecks(shares) + np.ceil(exams_a_day(situation, plan)).astype(np.int64)
    has_unseen = decks.with_subdecks(decks.count(situation.cards.deck[situation.is_unseen])) > 0
    rows = np.flatnonzero(
        is_open & (decks.new_cards > 0) & has_unseen & ~_waits_its_turn(situation, unseen)
    )
    limits = limits.clip(1, HIGHEST_LIMIT)
    return dict(zip(decks.id[rows].tolist(), limits[rows].tolist(), strict=True))


def exams_a_day(situation: Situation, plan: Plan) -> Floats:
    """For each deck with its subdecks, the exams' new cards on a mean day that starts any."""
    decks = situation.decks
    starts = plan.starts >= 0
    total = decks.with_subdecks(decks.count(situation.cards.deck[starts]))
    a_day: Floats = total / max(len(np.unique(plan.starts[starts])), 1)
    return a_day


def _may_come_today(situation: Situation) -> Bools:
    return situation.is_unseen & ~situation.cards.buried


def _offered_today(situation: Situation, plan: Plan, count: int) -> Ints:
    """Of so many in all, those that each deck shows from now on, with its subdecks."""
    decks = situation.decks
    cards = situation.cards
    is_ours = decks.is_ours_today
    order = ExamOrder.of(situation, plan.exam_days)
    for_exams = decks.count(cards.deck[plan.starts == 0]) * is_ours
    # A limit is raised only for cards that would really come.
    reached = np.minimum(for_exams, decks.count(cards.deck[order.card[order.comes_first]]))
    is_other = _may_come_today(situation) & (plan.exam_days == 0)
    unseen = decks.count(cards.deck[is_other])
    all_unseen = decks.count(cards.deck[_may_come_today(situation)])
    own_limits = np.where(is_ours, HIGHEST_LIMIT, decks.left_today)
    fixed = decks.with_subdecks(all_unseen * ~is_ours, own_limits)

    had = decks.count(cards.deck[situation.started_today])
    # The way to the others leads through the cards before them, within the deck's own limit.
    on_the_way = np.maximum(for_exams - reached - had, 0) * (plan.caught_up == 0)
    count -= int(np.sum(plan.starts == 0) + fixed[decks.parent < 0].sum())
    room = np.maximum(decks.left_today - decks.with_subdecks(reached + on_the_way) - fixed, 0)
    unseen = np.minimum(unseen, room)
    room[decks.is_passed_over] = HIGHEST_LIMIT
    shares = _shared(situation, count, unseen * is_ours, room, had=had)

    ordinary = np.minimum(np.where(is_ours, shares + on_the_way, all_unseen), decks.left_today)
    ordinary = decks.with_subdecks(
        ordinary, np.where(decks.is_passed_over, HIGHEST_LIMIT, decks.left_today)
    )
    ordinary = np.minimum(ordinary, decks.left_today)
    is_below_theirs = ~is_ours & ~decks.is_left_to_anki & ~decks.is_set_by_hand
    for level in decks.levels[1:]:  # a number that the person gave a deck holds below it too
        rows = level[is_below_theirs[level]]
        ordinary[rows] = np.minimum(ordinary[rows], ordinary[decks.parent[rows]])
    is_crowding = order.crowding_decks & ~(decks.is_above_current & decks.limits_start_from_top)
    offered: Ints = ordinary + np.where(is_crowding, reached, decks.with_subdecks(reached))
    return offered


def _shared(situation: Situation, count: int, unseen: Ints, room: Ints, *, had: Ints) -> Ints:
    """For each deck itself. Card by card, to the one that has had least for its weight.

    `room` holds for a deck with its subdecks. Ties fall another way each day.
    """
    decks = situation.decks
    waits = _waits_its_turn(situation, unseen)
    takes_part = (unseen > 0) & ~waits
    if np.any(in_use := takes_part & _is_in_use(situation)):
        takes_part = in_use
    weights = _weights(decks, takes_part)
    head_start = (luck_on(situation.today) + weights.cumsum()) % 1
    shares = np.zeros(len(decks), np.int64)
    left = room.tolist()
    above = decks.rows_above(decks.id).T.tolist()

    def next_card(deck: int) -> tuple[float, str, int]:
        turn = had[deck] + shares[deck] + head_start[deck]
        return turn / weights[deck] if weights[deck] else np.inf, decks.names[deck].casefold(), deck

    queue = sorted(map(next_card, np.flatnonzero(unseen).tolist()))
    while count > 0 and queue:
        deck = heapq.heappop(queue)[-1]
        path = [row for row in above[deck] if row >= 0]
        if shares[deck] < unseen[deck] and all(left[row] for row in path):
            shares[deck] += 1
            count -= 1
            for row in path:
                left[row] -= 1
            heapq.heappush(queue, next_card(deck))
    return shares


def _weights(decks: Decks, takes_part: Bools) -> Floats:
    """They add up to 1. A deck's share goes by its limit, and its subdecks divide that likewise."""
    limits = np.minimum(decks.new_cards, _MOST_WEIGHT).astype(float)
    own = limits * takes_part
    limits[decks.is_passed_over] = np.inf
    with_subdecks = decks.with_subdecks(own, limits)
    divided = own + np.bincount(decks.parent + 1, with_subdecks, len(decks) + 1)[1:]
    scale = np.full(len(decks), 1 / max(with_subdecks[decks.parent < 0].sum(), 1))
    for depth, rows in enumerate(decks.levels):
        from_above = scale[decks.parent[rows]] if depth else scale[rows]
        scale[rows] = from_above * with_subdecks[rows] / np.maximum(divided[rows], 1)
    weights: Floats = own * scale
    return weights


def _is_in_use(situation: Situation) -> Bools:
    """A share for a deck that the person never opens would be lost."""
    decks = situation.decks
    days = situation.pasts.day[situation.is_seen]
    is_recent = days > days.max(initial=0) - _IN_USE_FOR
    is_studied = decks.count(situation.cards.deck[situation.is_seen][is_recent]) > 0
    is_new = decks.id > midnight_of(situation.today - _NEW_FOR)  # an id is a time
    in_use: Bools = is_studied | is_new | decks.and_below(np.arange(len(decks)) == decks.current)
    return in_use


def _waits_its_turn(situation: Situation, unseen: Ints) -> Bools:
    """Numbered subdecks are chapters. One not yet begun waits for those before it, as in Anki."""
    decks = situation.decks
    cards = situation.cards
    is_begun = decks.count(cards.deck[~cards.is_new]) + (np.arange(len(decks)) == decks.current)
    is_begun = decks.with_subdecks(is_begun) > 0
    has_cards = decks.with_subdecks(unseen, decks.new_cards) > 0
    goes_by_deck = np.isin(decks.gathering, (BY_DECK, BY_DECK_AT_RANDOM))[decks.top]
    chapters = defaultdict(list)
    for row in np.flatnonzero((decks.parent >= 0) & goes_by_deck).tolist():
        if numbered := _UP_TO_NUMBER.match(decks.names[row].rpartition("::")[2]):
            chapters[decks.parent[row], numbered[1].casefold()].append(row)
    waits = np.zeros(len(decks), bool)
    for rows in chapters.values():
        if len(rows) >= _FEWEST_CHAPTERS:
            ahead = [row for row in rows if has_cards[row]]
            ahead.sort(key=lambda row: decks.names[row].casefold())
            waits[ahead[1:]] = ~is_begun[ahead[1:]]
    return decks.and_below(waits)
