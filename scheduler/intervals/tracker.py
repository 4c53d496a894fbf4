"""Follows cards from answer to answer, so that none has to be replayed from its log each time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..grades import BUTTONS
from ..history.answers import History
from ..history.card_state import CardState, Day
from ..history.cards import Cards, CardsToday
from ..networks.calibrated.network import Calibrated
from ..networks.network import Memory, Network
from ..table import Bools, Floats, Ints, Table
from .intervals import Intervals
from .policy import Policy
from .standard_curve import standard_recall
from .steps import check_steps


def recall_without_log(interval: Ints, days: Floats) -> Floats:
    """A card with no log is taken to be on its old scheduler's course. An unseen one has 0."""
    return np.where(interval > 0, standard_recall(days, np.maximum(interval, 1)), 0)


class CardTracker:
    """Cards go by their position in `cards`.

    A card's memory is replayed when it is first needed, from `history_of` its ascending ids.
    """

    def __init__(
        self,
        policy: Policy,
        predictor: Calibrated,
        *,
        cards: Cards,
        as_left: CardState,
        history_of: Callable[[Ints], History],
    ) -> None:
        self.policy = policy
        self.predictor = predictor
        self._history_of = history_of
        everything = np.arange(len(cards))
        self.cards = cards[everything]  # copies, to write in
        self.as_left = as_left[everything]
        self._uncut = np.zeros((len(cards), len(BUTTONS)), np.int64)  # of the intervals last given
        self._memories = {n.kind: _Memories.unknown(n, len(cards)) for n in self._networks()}

    @classmethod
    def of(
        cls, policy: Policy, predictor: Calibrated, history: History, cards: Cards, *, today: int
    ) -> CardTracker:
        as_left = CardsToday.of(cards, history, today).as_left
        return cls(policy, predictor, cards=cards, as_left=as_left, history_of=lambda _: history)

    def switch_to(self, policy: Policy, predictor: Calibrated) -> None:
        """Networks of the same kinds, which may have learned more."""
        before = self._networks()
        self.policy = policy
        self.predictor = predictor
        for old, new in zip(before, self._networks(), strict=True):
            if not new.remembers_like(old):
                self.forget(new.kind)

    def forget(self, *kinds: str) -> None:
        """The memories of these networks, or else of all."""
        for kind in kinds or self._memories:
            self._memories[kind].known[:] = False

    def add(self, cards: Cards) -> None:
        """More new cards."""
        self._uncut = np.pad(self._uncut, ((0, len(cards)), (0, 0)))
        self.cards = Cards.joined([self.cards, cards])
        self.as_left = CardState.joined([self.as_left, CardState.unseen(len(cards))])
        for network in self._networks():
            more = _Memories.unknown(network, len(cards))
            self._memories[network.kind] = _Memories.joined([self._memories[network.kind], more])

    def intervals(self, which: Ints, day: Day, pressed: Ints | None = None) -> Intervals:
        memory = self._memory(self.policy.network, which)
        state = self.as_left[which].on(day)
        intervals = self.policy.intervals(memory, state, self.cards[which], pressed)
        self._uncut[which] = intervals.uncut
        return intervals

    def skips_steps(self, which: Ints, day: Day) -> Bools:
        """Whether Good would graduate each of these cards at once. None of them is in review."""
        policy = self.policy
        if not (policy.settings.skip_steps and len(which)):
            return np.zeros(len(which), bool)
        cards = self.cards[which]
        check = check_steps(
            self.predictor,
            self._memory(self.predictor, which),
            self.as_left[which].on(day),
            cards,
            settings=policy.settings,
            trends=policy.trends,
        )
        return check.skips(cards.maximum)

    def recall(self, which: Ints, days: Floats) -> Floats:
        """So many days after each card's last answer."""
        state = self.as_left[which]
        chance = recall_without_log(state.interval, days)
        met = ~state.first
        chance[met] = self.predictor.recall(self._memory(self.predictor, which[met]), days[met])
        return chance

    def curves(self, which: Ints) -> Floats:
        """Each card's forgetting curve since its last answer."""
        return self.predictor.curve_of(self._memory(self.predictor, which))

    def recall_on(self, which: Ints, day: Day) -> Floats:
        return self.recall(which, np.maximum(day - self.as_left.day[which], 0))

    def answer(
        self, which: Ints, day: Day, button: Ints, given: Ints, seconds: Floats | float = 0.0
    ) -> None:
        """`given` is 0 for a step."""
        state = self.as_left[which].on(day)
        grade = self.policy.grades[button]
        for network in self._networks():
            after = network.answer(self._memory(network, which), state, grade, self.policy.trends)
            self._memories[network.kind].memory[which] = after
        earned = np.maximum(given, (given > 0) * self._uncut[which, button])
        self._uncut[which] = 0
        self.as_left.put(which, state.after(grade, earned, seconds))
        self.cards.pace[which] = self.policy.pace(self.cards.retention[which])

    def _networks(self) -> list[Network]:
        return list({n.kind: n for n in (self.policy.network, self.predictor)}.values())

    def _memory(self, network: Network, which: Ints) -> Memory:
        memories = self._memories[network.kind]
        unknown = which[~memories.known[which]]
        if len(logged := unknown[~self.as_left.first[unknown]]):
            ids = self.cards.id[logged]
            history = self._history_of(np.unique(ids))
            rows = history.last_row_of(ids)
            memories.memory[logged] = network.remember(history, rows, self.policy.trends)
        memories.known[unknown] = True
        return memories.memory[which]


@dataclass(frozen=True, eq=False)
class _Memories(Table):
    known: Bools
    memory: Memory

    @classmethod
    def unknown(cls, network: Network, count: int) -> _Memories:
        return cls(np.zeros(count, bool), np.zeros((count, network.memory_width)))
