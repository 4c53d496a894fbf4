"""The loss that the calibrated network learns by."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...history.answers import History
from ...history.trends import Trends
from ...table import Floats, Ints, Table, ranges
from ..adam import Weights
from .curve import Curves
from .grade_order import order_loss_and_gradients
from .inputs import OF_THE_LEARNER, OF_THIS_ANSWER, Inputs
from .recurrence import MEMBERS, UNITS, Packing, backward, forward

SURE = 1e-4  # no prediction is taken to be closer to 0 or 1 than this
LONGEST_HISTORY = 64  # answers of one card; the few that go on would slow a whole batch down
DROPOUT = 0.15


@dataclass(frozen=True, eq=False)
class Rows(Inputs):
    """Answers, each with the test of the curve drawn at it."""

    delay: Floats
    lowest: Floats  # the range in which recall should lie after that delay:
    highest: Floats  # 1 to 1 for a pass, 0 to 0 for a failure
    weight: Floats  # [answer, member]

    @classmethod
    def of(cls, inputs: Inputs, **test: Floats) -> Rows:
        """In single precision, which trains faster."""
        columns = vars(inputs) | test
        return cls(**{name: np.ascontiguousarray(c, np.float32) for name, c in columns.items()})


@dataclass(frozen=True, eq=False)
class Spans(Table):
    """Where each card's answers lie among some rows."""

    start: Ints
    length: Ints


@dataclass(frozen=True)
class Examples:
    rows: Rows
    cards: Spans

    @classmethod
    def of(cls, history: History, cards: Spans, weight: Floats, trends: Trends) -> Examples:
        """`weight` is that of each answer in the history as a test, [answer, member]."""
        start = np.cumsum(cards.length) - cards.length
        rows = ranges(cards.start, cards.length)
        answers = history.answers[rows]
        following = (rows + 1) % len(history.answers)
        passed = history.answers.passed[following]
        tested = Rows.of(
            Inputs.at(answers, answers.grade, trends),
            delay=history.answers.delay[following],
            lowest=passed,
            highest=passed,
            weight=weight[following],
        )
        return cls(tested, Spans(start, cards.length))

    @classmethod
    def joined(cls, parts: Sequence[Examples]) -> Examples:
        offsets = np.cumsum([0] + [len(part.rows) for part in parts])
        spans = [
            Spans(p.cards.start + o, p.cards.length) for p, o in zip(parts, offsets, strict=False)
        ]
        return cls(Rows.joined([part.rows for part in parts]), Spans.joined(spans))


def instructive_cards(history: History) -> Spans:
    """Each card's answers up to the last one whose curve is tested."""
    tested = np.flatnonzero(history.answers.is_test) - 1
    start = history.start_of(tested)
    early = tested - start < LONGEST_HISTORY
    tested = tested[early]
    start = start[early]
    last = start != np.append(start[1:], -1)[: len(start)]
    return Spans(start[last], (tested + 1 - start)[last])


def loss_and_gradients(
    weights: Weights,
    rows: Rows,
    cards: Spans,
    random: np.random.Generator,
    *,
    noise: float = 0.0,
    order_weight: float = 0.0,
) -> tuple[float, Weights]:
    """The weighted negative log likelihood of some cards, summed over the members.

    Each member sees each card with its own inputs and units left out. `noise` blurs the
    learner-wide inputs, which would otherwise name the few learners of pre-training.
    """
    packing = Packing.of(cards.start, cards.length)
    batch = rows[packing.rows]
    precision = rows.scaled.dtype
    by_card = (MEMBERS, batch.scaled.shape[1], len(cards))

    def dropped(shape: tuple[int, ...]) -> Floats:
        return ((random.random(shape) >= DROPOUT) / (1 - DROPOUT)).astype(precision)

    kept = dropped(by_card)
    kept[:, OF_THIS_ANSWER] = 1
    inputs = np.ascontiguousarray(batch.scaled.T) * kept.take(packing.card, axis=2)
    if noise:
        blur = (noise * random.standard_normal(by_card) * kept)[:, OF_THE_LEARNER]
        inputs[:, OF_THE_LEARNER] += blur.astype(precision).take(packing.card, axis=2)
    dropout = dropped((MEMBERS, UNITS, len(cards)))

    hidden = np.zeros_like(dropout)
    strength = np.tile(batch.inherited[: len(cards)], (MEMBERS, 1))
    run = forward(weights, inputs, batch.gap, packing.steps, hidden, strength, dropout)
    recall, by_strength, by_shape = Curves(run.strength, run.shape).with_slopes(batch.delay)
    chance = SURE + (1 - 2 * SURE) * recall
    target = np.clip(chance, batch.lowest, batch.highest)
    loss = np.sum(
        batch.weight.T * (_divergence(target, chance) + _divergence(1 - target, 1 - chance))
    )
    d_recall = batch.weight.T * (chance - target) / (chance * (1 - chance)) * (1 - 2 * SURE)
    d_strength = d_recall * by_strength
    d_shape = d_recall[:, None] * by_shape
    gradients = backward(
        weights, inputs, batch.gap, packing.steps, run, d_strength, d_shape, dropout
    )
    if order_weight:
        disorder, more = order_loss_and_gradients(weights, batch, run, random, weight=order_weight)
        return float(loss) + disorder, {name: gradients[name] + more[name] for name in gradients}
    return float(loss), gradients


def _divergence(target: Floats, chance: Floats) -> Floats:
    term: Floats = target * np.log(np.maximum(target, 1e-30) / chance)
    return term


def log_loss(chances: Floats, passed: Floats) -> Floats:
    """Of each answer."""
    losses: Floats = -np.log(np.clip(np.where(passed, chances, 1 - chances), SURE, 1 - SURE))
    return losses
