"""Teaches the network that Easy promises more than Good, and Good more than Hard.

People press Hard and Easy on few cards, and on unusual ones, so the logs alone leave the order
of the grades to chance. Here some passed answers of each batch are given again with each
passing grade, and any curve that is not clearly above the one before it costs.
"""

from __future__ import annotations

import numpy as np

from ..adam import Weights
from .curve import Curves
from .inputs import COLUMN, Inputs, scaled_gap
from .recurrence import MEMBERS, Pass, backward, forward

_ANSWERS = 96  # of a batch
_MARGIN = 0.15  # in log odds of recall
_GAP_SPREAD = 1.5  # half are made early or late, by this much in log days
_SURE = 1e-3


def order_loss_and_gradients(
    weights: Weights, batch: Inputs, run: Pass, random: np.random.Generator, *, weight: float
) -> tuple[float, Weights]:
    """`run` is the forward pass over `batch`. What it knew before each answer is taken as given."""
    precision = batch.scaled.dtype
    passed = np.flatnonzero(batch.scaled[:, COLUMN["failed"]] == 0)
    rows = random.choice(passed if len(passed) else len(batch), _ANSWERS)
    shifted = random.integers(0, 2, _ANSWERS) * random.normal(0, _GAP_SPREAD, _ANSWERS)
    gap = np.minimum(np.ceil(batch.gap[rows] * np.exp(shifted)), 10_000)
    delay = (10 * np.maximum(gap, 10)) ** random.random(_ANSWERS)

    rows = np.tile(rows, 3)
    gap = np.tile(gap, 3).astype(precision)
    delay = np.tile(delay, 3).astype(precision)
    passing = np.repeat(np.arange(3), _ANSWERS)  # Hard, Good, Easy
    inputs = np.ascontiguousarray(batch.scaled[rows].T)
    inputs[COLUMN["hard"]] = passing == 0
    inputs[COLUMN["easy"]] = passing == 2
    inputs[COLUMN["grade_share"]] = batch.pass_shares[rows, passing]
    inputs[COLUMN["elapsed"]] = scaled_gap(gap)
    hidden, strength = run.before(rows)

    step = [slice(0, len(rows))]
    once = forward(weights, inputs, gap, step, hidden, strength)
    recall, by_strength, by_shape = Curves(once.strength, once.shape).with_slopes(delay)
    chance = (_SURE + (1 - 2 * _SURE) * recall).reshape(MEMBERS, 3, _ANSWERS)
    shortfall = np.maximum(_MARGIN - np.diff(np.log(chance / (1 - chance)), axis=1), 0)
    pull = np.pad((shortfall > 0).astype(precision), ((0, 0), (1, 1), (0, 0)))
    d_recall = np.diff(pull, axis=1) * (1 - 2 * _SURE) / (chance * (1 - chance))
    d_recall = weight / _ANSWERS * d_recall.reshape(MEMBERS, -1)
    d_strength = d_recall * by_strength
    d_shape = d_recall[:, None] * by_shape
    gradients = backward(
        weights, inputs, gap, step, once, d_strength, d_shape, np.ones_like(hidden)
    )
    return weight / _ANSWERS * float(shortfall.sum()), gradients
