"""MemAid as published: four inputs, one output, and an example from every review."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar

import numpy as np

from ..errors import Progress, no_progress
from ..grades import GRADES, LOWEST_PASS
from ..history.answers import Answers, History
from ..history.card_state import CardState
from ..history.trends import Trends
from ..settings import Settings
from ..table import Floats, Ints, Table, latest, pick
from .adam import Adam, Weights, fading
from .network import Memory, Network, settings_of_samples

LONGEST = 2048
HIDDEN = 20
_INPUTS = {"interval": LONGEST, "elapsed": LONGEST, "repetitions": 128, "grade": 5}
RANGES = np.array(list(_INPUTS.values()))
_ELAPSED = 1
_GRADE = 3
_BATCH = 256
_UPDATE_STEPS = 30


@dataclass(frozen=True, eq=False)
class ClassicExamples(Table):
    inputs: Floats  # [example, input]
    target: Floats  # days
    row: Ints  # the answer that made the example


def examples(answers: Answers, settings: Settings) -> ClassicExamples:
    """MemAid's rule: the interval given last time, times the factor of the grade given now."""
    now = np.flatnonzero(~answers.first)
    now = now[answers.given[now - 1] > 0]
    then = now - 1
    target = answers.given[then] * np.array(settings.grade_factors)[answers.grade[now]]
    return ClassicExamples(_inputs_at(answers)[then], target, now)


def _inputs(state: CardState, grade: Ints) -> Floats:
    # A card that is relearning has lost its interval.
    interval = np.where(state.in_review, state.interval, state.interval > 0)
    columns = [interval, state.gap, state.reviews, grade]
    return np.column_stack(columns).astype(np.float64)


def _is_lapse(inputs: Floats) -> Floats:
    lapse: Floats = (inputs[:, _ELAPSED] > 0) & (inputs[:, _GRADE] < LOWEST_PASS)
    return lapse


def _inputs_at(answers: Answers) -> Floats:
    """A lapse stands in for the steps that follow it that day, so it counts when they end."""
    inputs = _inputs(answers, answers.grade)
    first_of_day = inputs[latest(answers.first | (answers.gap > 0))]
    return np.where(_is_lapse(first_of_day)[:, None], first_of_day, inputs)


class Classic(Network):
    """Its memory of a card is just the four inputs of the last answer."""

    kind = "classic"
    memory_width = len(_INPUTS)
    reads_trends = False
    answers_per_batch = 1
    latest_per_update = _UPDATE_STEPS
    drawn_per_update = 3000
    shapes: ClassVar = {
        "hidden": (len(_INPUTS), HIDDEN),
        "hidden_bias": (HIDDEN,),
        "output": (HIDDEN,),
        "output_bias": (1,),
    }
    layout: ClassVar[dict[str, Any]] = {
        "inputs": [
            {"name": name, "scaling": f"2 * ln(1 + min(x, {top})) / ln({top + 1}) - 1"}
            for name, top in _INPUTS.items()
        ],
        "layers": [
            "h = tanh(inputs @ hidden + hidden_bias)",
            "y = h @ output + output_bias",
            f"days = clip(exp(y) - 1, 0, {LONGEST})",
        ],
    }

    def remember(self, history: History, rows: Ints, trends: Trends) -> Memory:
        return pick(_inputs_at(history.answers), rows)

    def answer(self, memory: Memory, state: CardState, grade: Ints, trends: Trends) -> Memory:
        lapsed_today = _is_lapse(memory) & (state.gap == 0)
        return np.where(lapsed_today[:, None], memory, _inputs(state, grade))

    def days(self, memory: Memory) -> Floats:
        output = _forward(self.weights, _scaled(memory))[1]
        days: Floats = np.expm1(np.clip(output, 0, np.log1p(LONGEST)))
        return days

    def remembers_like(self, other: Network) -> bool:
        return True

    def _shaping_settings(self, settings: Settings) -> str:
        return f"{settings_of_samples(settings)} {settings.grade_factors}"

    def _wants_update(self, new_answers: int) -> bool:
        return new_answers > 0

    def _fit(
        self,
        history: History,
        settings: Settings,
        start: Network,
        trends: Trends,
        progress: Progress,
    ) -> Weights:
        own = examples(history.answers, settings)
        if not len(own):
            return self.weights
        # A person's history says nothing of buttons they never press; the starting examples do.
        starting = starting_examples()
        if start.record.answers:  # an imported network is not to be drawn back to the rule of thumb
            starting = replace(starting, target=Classic(start.weights).days(starting.inputs))
        in_all = len(own) * history.size / len(history.answers)
        own_share = 0.9 * in_all / (in_all + 300)
        chances = np.concatenate(
            [
                np.full(len(own), own_share / len(own)),
                np.full(len(starting), (1 - own_share) / len(starting)),
            ]
        )
        everything = ClassicExamples.joined([own, starting])
        random = np.random.default_rng(len(own))
        if self.is_mostly_new(history.size):
            batches = random.choice(len(everything), (1500, _BATCH), p=chances)
            return descend(self.weights, everything, batches, 0.005, progress)
        batches = random.choice(len(everything), (_UPDATE_STEPS, _BATCH), p=chances)
        new = np.flatnonzero(history.answers.id[own.row] > self.record.until)[-len(batches) :]
        batches[: len(new), 0] = new
        return descend(self.weights, everything, batches, 0.0002, progress)


def _scaled(inputs: Floats) -> Floats:
    scaled: Floats = 2 * np.log1p(np.minimum(inputs, RANGES)) / np.log1p(RANGES) - 1
    return scaled


def _forward(weights: Weights, scaled: Floats) -> tuple[Floats, Floats]:
    hidden = np.tanh(scaled @ weights["hidden"] + weights["hidden_bias"])
    return hidden, hidden @ weights["output"] + weights["output_bias"]


def loss_and_gradients(weights: Weights, batch: ClassicExamples) -> tuple[float, Weights]:
    """Half the mean squared error in log days, so that 10% off costs the same at any length."""
    scaled = _scaled(batch.inputs)
    hidden, output = _forward(weights, scaled)
    error = output - np.log1p(np.minimum(batch.target, LONGEST))
    d_output = error / len(batch)
    d_hidden = np.outer(d_output, weights["output"]) * (1 - hidden**2)
    return float(error @ d_output / 2), {
        "hidden": scaled.T @ d_hidden,
        "hidden_bias": d_hidden.sum(axis=0),
        "output": d_output @ hidden,
        "output_bias": d_output.sum(keepdims=True),
    }


def descend(
    weights: Weights,
    pool: ClassicExamples,
    batches: Ints,
    rate: float,
    progress: Progress = no_progress,
) -> Weights:
    optimiser = Adam(weights)
    for step, batch in enumerate(batches):
        progress(step / len(batches))
        gradients = loss_and_gradients(optimiser.weights, pool[batch])[1]
        optimiser.step(gradients, fading(rate, step, len(batches)))
    return optimiser.weights


@cache
def starting_examples(count: int = 20_000) -> ClassicExamples:
    """A plain rule of thumb over the whole input range, for the network to start from."""
    random = np.random.default_rng(0)
    interval = np.rint(np.expm1(random.uniform(-0.8, np.log1p(LONGEST), count))).clip(0)
    punctuality = random.choice([0.1, 0.6, 2.0], count) * random.standard_normal(count)
    elapsed = np.rint(np.maximum(interval, 0.4) * np.exp(punctuality)).clip(0, LONGEST)
    usual_repetitions = np.log1p(interval) / np.log(2.5)
    repetitions = np.rint(usual_repetitions * random.lognormal(0.2, 0.9, count)).clip(0, 128)
    grade = random.integers(0, len(GRADES), count)

    # Many repetitions at a short interval reveal a hard card, whose interval grows slowly.
    ease = np.minimum((usual_repetitions + 2) / (repetitions + 2), 1) ** 0.6
    growth = np.array([0, 0, 0, 0.3, 1.5, 2.5])[grade] * ease
    # An early review earns growth only on the time that passed; a late one earns extra.
    proven = np.maximum(interval, (interval + elapsed) / 2)
    passed = proven + growth * np.minimum(elapsed, proven) + np.array([0, 0, 0, 1, 1, 4])[grade]
    failed = 1 + np.array([0.1, 0.3, 0.6, 0, 0, 0])[grade] * interval**0.6
    target = np.where(grade >= LOWEST_PASS, passed, failed)
    inputs = np.column_stack([interval, elapsed, repetitions, grade])
    return ClassicExamples(inputs, target, np.full(count, -1))
