"""Runs the recurrent layer over cards' histories, without learning."""

from __future__ import annotations

import numpy as np

from ...history.answers import History
from ...history.trends import Trends
from ...table import Floats, Ints
from ..adam import Weights
from ..network import Memory
from .curve import Curves
from .inputs import Inputs
from .recurrence import MEMBERS, SHAPE, UNITS, Packing, forward

CURVE_WIDTH = 1 + SHAPE  # the strength and the shape
MEMBER_WIDTH = UNITS + CURVE_WIDTH  # a memory holds each member's hidden units and curve
_ANSWERS_AT_ONCE = 10_000


def single_precision(weights: Weights) -> Weights:
    """It is several times faster, and far finer than the network's own doubt."""
    return {name: array.astype(np.float32, copy=False) for name, array in weights.items()}


def advance(weights: Weights, memory: Memory, inputs: Inputs, steps: list[slice]) -> Memory:
    """The memory after each of the packed answers, starting from `memory`. Weights are single."""
    before, scaled, gap, inherited = (
        np.ascontiguousarray(array, np.float32)
        for array in (_by_member(memory), inputs.scaled.T, inputs.gap, inputs.inherited)
    )
    strength = before[:, UNITS] + inherited[: len(memory)]
    run = forward(weights, scaled, gap, steps, before[:, :UNITS], strength)
    after = np.concatenate([run.seen[:, :UNITS], run.strength[:, None], run.shape], axis=1)
    return after.reshape(MEMBERS * MEMBER_WIDTH, -1).T


def replay(weights: Weights, history: History, rows: Ints, trends: Trends) -> Memory:
    """The memory just after each of `rows`; zeros for row -1."""
    memory = np.zeros((len(rows), MEMBERS * MEMBER_WIDTH))
    wanted = np.flatnonzero(rows >= 0)
    wanted = wanted[np.argsort(rows[wanted], kind="stable")]
    starts, first = np.unique(history.start_of(rows[wanted]), return_index=True)
    ends = np.append(first[1:], len(wanted))
    lengths = rows[wanted[ends[: len(starts)] - 1]] + 1 - starts
    batch = np.cumsum(lengths) // _ANSWERS_AT_ONCE
    for number in dict.fromkeys(batch.tolist()):
        low, high = batch.searchsorted([number, number + 1])
        packing = Packing.of(starts[low:high], lengths[low:high])
        answers = history.answers[packing.rows]
        inputs = Inputs.at(answers, answers.grade, trends)
        after = advance(weights, np.zeros((high - low, memory.shape[1])), inputs, packing.steps)
        here = wanted[first[low] : ends[high - 1]]
        order = np.argsort(packing.rows)
        memory[here] = after[order[packing.rows[order].searchsorted(rows[here])]]
    return memory


def replay_one(weights: Weights, history: History, row: int, trends: Trends) -> Memory:
    """As `replay` for one row. The reviewer waits for it, and one card needs no packing."""
    answers = history.answers[int(history.start_of(np.array(row))) : row + 1]
    inputs = Inputs.at(answers, answers.grade, trends)
    steps = [slice(answer, answer + 1) for answer in range(len(inputs))]
    after = advance(weights, np.zeros((1, MEMBERS * MEMBER_WIDTH)), inputs, steps)
    return after[-1:].astype(np.float64)


def curves(memory: Memory) -> Curves:
    kept = np.ascontiguousarray(_by_member(memory)[:, -CURVE_WIDTH:], np.float64)
    return Curves(kept[:, 0], kept[:, 1:])


def curve_of(memory: Memory) -> Floats:
    return _by_member(memory)[:, -CURVE_WIDTH:].reshape(MEMBERS * CURVE_WIDTH, -1).T


def predict(weights: Weights, history: History, rows: Ints, trends: Trends) -> Floats:
    """Each member's chance of recall at these answers, from its curve at the answer before."""
    weights = single_precision(weights)
    chances = np.empty((MEMBERS, len(rows)))
    for first in range(0, len(rows), _ANSWERS_AT_ONCE):
        part = rows[first : first + _ANSWERS_AT_ONCE]
        memory = replay(weights, history, part - 1, trends)
        chances[:, first : first + len(part)] = curves(memory).recall_by_member(
            history.answers.delay[part]
        )
    return chances


def _by_member(memory: Memory) -> Floats:
    return memory.T.reshape(MEMBERS, memory.shape[1] // MEMBERS, len(memory))
