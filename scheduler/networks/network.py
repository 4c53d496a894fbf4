"""What the two networks have in common."""

from __future__ import annotations

import zlib
from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from ..errors import Progress, no_progress
from ..history.answers import History
from ..history.card_state import CardState
from ..history.trends import Trends
from ..settings import Settings
from ..table import Floats, Ints
from .adam import Weights

Memory = Floats
"""What a network keeps of each card between answers, [card, number]. All zeros for a new card."""


@dataclass(frozen=True)
class TrainingRecord:
    """How far a network has read in this person's history."""

    until: int = 0  # the id of the latest answer
    answers: int = 0  # the number of answers that counted then
    fingerprint: str = ""
    start: int = 0  # the checksum of the network that training began with


@dataclass(frozen=True, eq=False)
class Network(ABC):
    """Never changes, so any thread may use it. Training makes a new one."""

    kind: ClassVar[str]
    layout: ClassVar[dict[str, Any]]  # describes the inputs and layers in a network file
    shapes: ClassVar[dict[str, tuple[int, ...]]]
    memory_width: ClassVar[int]
    reads_trends: ClassVar[bool]
    answers_per_batch: ClassVar[int]  # so many may wait before it is asked whether to train
    # A short update reads the cards of so many latest answers, and so many answers of others.
    latest_per_update: ClassVar[int]
    drawn_per_update: ClassVar[int]

    weights: Weights
    record: TrainingRecord = field(default_factory=TrainingRecord)
    level: float = 1.0  # scales the intervals, where the policy fits that to the person
    level_rule: int = 0  # the checksum of the rule that it was fitted under

    @abstractmethod
    def remember(self, history: History, rows: Ints, trends: Trends) -> Memory:
        """The memory just after each of these answers. Row -1 stands for a new card."""

    @abstractmethod
    def answer(self, memory: Memory, state: CardState, grade: Ints, trends: Trends) -> Memory:
        """The memory after one more answer."""

    def remembers_like(self, other: Network) -> bool:
        """Whether a memory made by one is also the other's."""
        return self.weights is other.weights

    def fingerprint(self, settings: Settings, disowned: int) -> str:
        """Changes when the settings, or a deck's reset, change what past answers teach."""
        return self._shaping_settings(settings) + (f" without {disowned}" if disowned else "")

    def needs_training(self, answers: int, fingerprint: str) -> bool:
        """Whether a history of this many answers is worth a run of training."""
        if self.record.fingerprint != fingerprint:
            return True
        return self._wants_update(abs(answers - self.record.answers))

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(b"".join(self.weights[name].tobytes() for name in self.shapes))

    def goes_on_from(self, start: Network, fingerprint: str) -> bool:
        """If not, training starts again: it pulls toward `start`, which only suits its own kin."""
        return (self.record.fingerprint, self.record.start) == (fingerprint, start.checksum)

    def is_mostly_new(self, answers: int) -> bool:
        """If a history of this many answers is, a short update will not do."""
        return answers > 1.5 * self.record.answers

    def trained(
        self,
        history: History,
        settings: Settings,
        *,
        start: Network,
        trends: Trends | None = None,
        progress: Progress = no_progress,
    ) -> Self:
        """Learn on from here. `start` is the network that this person began with.

        `trends` are those of the whole history, where this is a part.
        """
        fingerprint = self.fingerprint(settings, history.disowned)
        if not self.goes_on_from(start, fingerprint):
            self = replace(self, weights=start.weights, record=TrainingRecord(), level=start.level)
        weights = self._fit(
            history, settings, start, trends or Trends.of(history.answers), progress
        )
        record = TrainingRecord(history.latest_id, history.size, fingerprint, start.checksum)
        return replace(self, weights=weights, record=record)

    def _shaping_settings(self, settings: Settings) -> str:
        return settings_of_samples(settings)

    @abstractmethod
    def _wants_update(self, new_answers: int) -> bool: ...

    @abstractmethod
    def _fit(
        self,
        history: History,
        settings: Settings,
        start: Network,
        trends: Trends,
        progress: Progress,
    ) -> Weights: ...


def settings_of_samples(settings: Settings) -> str:
    """The settings that decide which answers are samples, and with which grades."""
    return f"{settings.button_grades} {settings.ignore_history_before} {settings.excluded_decks}"
