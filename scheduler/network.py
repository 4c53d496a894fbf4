"""What the two networks have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from .adam import Weights
from .errors import Progress, no_progress
from .history import History, Situation
from .settings import Settings
from .table import Floats, Ints
from .trends import Trends

Memory = Floats
"""What a network keeps of each card between answers, [card, number]. All zeros for a new card."""


@dataclass(frozen=True)
class Learned:
    """How far a network has read in this person's history."""

    until: int = 0  # the id of the latest answer
    answers: int = 0  # the length of the log then
    lesson: str = ""  # stands for the settings that shaped its samples


@dataclass(frozen=True, eq=False)
class Network(ABC):
    """Never changes, so any thread may use it. Training makes a new one."""

    kind: ClassVar[str]
    layout: ClassVar[dict[str, Any]]  # names the inputs and layers in a network file
    shapes: ClassVar[dict[str, tuple[int, ...]]]
    memory_width: ClassVar[int]

    weights: Weights
    learned: Learned = field(default_factory=Learned)

    @abstractmethod
    def remember(self, history: History, rows: Ints, trends: Trends) -> Memory:
        """The memory just after each of these answers. Row -1 stands for a new card."""

    @abstractmethod
    def answer(self, memory: Memory, situation: Situation, grade: Ints, trends: Trends) -> Memory:
        """The memory after one more answer."""

    @abstractmethod
    def days(self, memory: Memory, retention: Floats) -> Floats:
        """The network's own interval, before factor and guard rails."""

    @abstractmethod
    def factor(self, presses: Floats, retention: Floats, settings: Settings) -> Floats:
        """What `days` is multiplied by, given how often each button comes next, [card, button]."""

    def lesson(self, settings: Settings, disowned: int) -> str:
        """Changes when the settings, or a deck's reset, change what past answers teach."""
        return self._shaping_settings(settings) + (f" without {disowned}" if disowned else "")

    @abstractmethod
    def _shaping_settings(self, settings: Settings) -> str: ...

    @abstractmethod
    def wants_update(self, new_answers: int) -> bool: ...

    @abstractmethod
    def _fit(
        self, history: History, settings: Settings, start: Weights, progress: Progress
    ) -> Weights: ...

    def trained(
        self,
        history: History,
        settings: Settings,
        *,
        start: Network,
        progress: Progress = no_progress,
    ) -> Self:
        """Learn on from here. `start` is the network that this person began with."""
        answers, lesson = history.answers, self.lesson(settings, history.disowned)
        if self.learned.lesson != lesson:
            self = replace(self, weights=start.weights, learned=Learned())
        weights = self._fit(history, settings, start.weights, progress)
        learned = Learned(int(answers.id.max(initial=0)), len(answers), lesson)
        return replace(self, weights=weights, learned=learned)

    def _is_mostly_new(self, history: History) -> bool:
        """If so, a short update will not do."""
        return len(history.answers) > 1.5 * self.learned.answers

    def needs_training(self, answers: int, lesson: str) -> bool:
        """Whether a history of this many answers is worth a run of training."""
        if self.learned.lesson != lesson:
            return True
        return self.wants_update(abs(answers - self.learned.answers))


def sample_settings(settings: Settings) -> str:
    """The settings that decide which answers are samples, and with which grades."""
    return f"{settings.button_grades} {settings.ignore_history_before} {settings.excluded_decks}"
