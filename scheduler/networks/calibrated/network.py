"""The calibrated network: at each answer it draws the forgetting curve of the card."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar

from ...errors import Progress
from ...history.answers import History
from ...history.card_state import CardState
from ...history.trends import Trends
from ...settings import Settings
from ...table import Floats, Ints
from ..adam import Weights
from ..network import Memory, Network
from . import curve, recurrence, replay, training
from .inputs import SCALING, Inputs


class Calibrated(Network):
    kind = "calibrated"
    shapes = recurrence.SHAPES
    memory_width = recurrence.MEMBERS * replay.MEMBER_WIDTH
    curve_width = recurrence.MEMBERS * replay.CURVE_WIDTH
    reads_trends = True
    answers_per_batch = 30
    latest_per_update = 3000  # it is checked on the latest reviews
    drawn_per_update = 40_000
    layout: ClassVar[dict[str, Any]] = {
        "inputs": [{"name": name, "scaling": scaling} for name, scaling in SCALING.items()],
        "layers": [
            "squash(x) = (1 + tanh(x)) / 2",
            f"U = {recurrence.UNITS}",
            "drive = input @ inputs + bias",
            "scaled = ln(strength + 0.1) / 3",
            "gates = drive[:2U] + recurrent @ [*hidden, scaled]",
            "hidden = squash(gates[:U]) * hidden + (1 - squash(gates[:U])) * tanh(gates[U:])",
            "kept, earned, fresh, d1, d2, w, spread"
            " = squash(drive[2U:] + output @ [*hidden, scaled])",
            f"strength = min({recurrence.MOST_KEPT:g} * kept * strength"
            f" + {recurrence.MOST_EARNED:g} * earned * gap + {recurrence.MOST_FRESH:g} * fresh"
            f" + {recurrence.WEAKEST:g}, {recurrence.STRONGEST:g})",
            f"decay(d) = {curve.FLATTEST:g} + {1 - curve.FLATTEST:g} * d",
            "power(t, s, d) = (1 + (0.9 ^ (-1 / decay(d)) - 1) * t / s) ^ -decay(d)",
            f"second = strength * exp({curve.SPREAD:g} * spread - {curve.SPREAD_OFFSET:g})",
            "recall(t) = mean over members of"
            " w * power(t, strength, d1) + (1 - w) * power(t, second, d2)",
        ],
    }

    def remember(self, history: History, rows: Ints, trends: Trends) -> Memory:
        if len(rows) == 1 and rows[0] >= 0:
            return replay.replay_one(self._single, history, int(rows[0]), trends)
        return replay.replay(self._single, history, rows, trends)

    @cached_property
    def _single(self) -> Weights:
        return replay.single_precision(self.weights)

    def curve_of(self, memory: Memory) -> Floats:
        """The part of a memory that `recall` reads, and takes in its place."""
        return replay.curve_of(memory)

    def answer(self, memory: Memory, state: CardState, grade: Ints, trends: Trends) -> Memory:
        inputs = Inputs.at(state, grade, trends)
        return replay.advance(self._single, memory, inputs, [slice(0, len(memory))])

    def recall(self, memory: Memory, days: Floats) -> Floats:
        """The chance of recall so many days after the last answer."""
        return replay.curves(memory).recall(days)

    def predict(self, history: History, rows: Ints, trends: Trends) -> Floats:
        """The chance of recall at these answers, from what was known at the answer before."""
        chances: Floats = replay.predict(self.weights, history, rows, trends).mean(axis=0)
        return chances

    def _wants_update(self, new_answers: int) -> bool:
        return new_answers >= min(max(self.record.answers // 10, self.answers_per_batch), 2000)

    def _fit(
        self,
        history: History,
        settings: Settings,
        start: Network,
        trends: Trends,
        progress: Progress,
    ) -> Weights:
        schedule = training.FIRST_RUN if self.is_mostly_new(history.size) else training.UPDATE
        return training.tune(
            self.weights,
            history,
            start=start.weights,
            trends=trends,
            schedule=schedule,
            progress=progress,
        )
