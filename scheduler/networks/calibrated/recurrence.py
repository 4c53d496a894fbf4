"""The recurrent layer, forward and backward.

The network is an average of a few small members, which run side by side along the first axis.
Each carries from answer to answer some hidden units and a *strength* in days:

    strength = kept · strength + earned · gap + fresh

The layer outputs `kept`, `earned` and `fresh`, each bounded. So a memory grows by a limited
multiple of the time it has just survived, however far that is from anything in the logs.

Arrays are [member, unit, answer]. The answers of many cards are packed by position: all first
answers, then all second ones, with the longest histories first.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...table import Floats, Ints
from ..adam import Weights
from .inputs import SCALING

MEMBERS = 4
UNITS = 12
GATES = 2 * UNITS
TERMS = 3  # the first outputs: the terms of the strength
SHAPE = 4  # the others: the shape of the curve
MOST_KEPT = 2.0
MOST_EARNED = 20.0
MOST_FRESH = 100.0
WEAKEST = 0.001
STRONGEST = 100_000.0

SHAPES: dict[str, tuple[int, ...]] = {
    "input": (MEMBERS, GATES + TERMS + SHAPE, len(SCALING)),
    "bias": (MEMBERS, GATES + TERMS + SHAPE, 1),
    "recurrent": (MEMBERS, GATES, UNITS + 1),
    "output": (MEMBERS, TERMS + SHAPE, UNITS + 1),
}


@dataclass(frozen=True)
class Packing:
    """The order in which the answers of several cards are processed."""

    rows: Ints
    card: Ints  # of each packed answer, as a position in the order given
    steps: list[slice]
    last: Ints  # the packed position of each card's last answer

    @classmethod
    def of(cls, starts: Ints, lengths: Ints) -> Packing:
        order = np.argsort(-lengths, kind="stable")
        active = len(lengths) - np.cumsum(np.bincount(lengths, minlength=1))[:-1]
        ends = np.cumsum(active)
        begins = ends - active
        position = np.repeat(np.arange(len(active)), active)
        card = order[np.arange(len(position)) - begins[position]]
        last = begins[lengths - 1] + np.argsort(order)
        steps = list(map(slice, begins.tolist(), ends.tolist()))
        return cls(starts[card] + position, card, steps, last)


@dataclass(frozen=True)
class Pass:
    """The results of a forward pass, and what the backward pass needs of each step."""

    seen: Floats  # by the outputs: the new hidden units, and the scaled strength before the answer
    strength: Floats  # [member, answer]
    shape: Floats  # in (0, 1)
    steps: Sequence[tuple[Floats, ...]]

    def before(self, answers: Ints) -> tuple[Floats, Floats]:
        """The hidden units and the strength that these packed answers started from."""
        fed_back, last = (np.concatenate([step[k] for step in self.steps], axis=2) for k in (0, 3))
        return fed_back[:, :UNITS, answers], last[:, 0, answers]


def forward(
    weights: Weights,
    inputs: Floats,
    gap: Floats,
    steps: list[slice],
    hidden: Floats,
    strength: Floats,
    dropout: Floats | None = None,
) -> Pass:
    """`hidden` and `strength` are those before each card's first answer."""
    drive = weights["input"] @ inputs + weights["bias"]
    to_gates = drive[:, :GATES]
    to_terms = drive[:, GATES:-SHAPE]
    limit = MOST_EARNED * gap
    recurrent = weights["recurrent"]
    output = weights["output"][:, :TERMS]
    strength = strength[:, None]
    all_seen = []
    strengths = []
    kept = []
    # numpy converts a plain number afresh for each operation, which costs as much as one card's.
    half, floor, three, most_kept, most_fresh, weakest, strongest = _constants(drive.dtype)
    for now in steps:
        if (cards := now.stop - now.start) < hidden.shape[2]:
            hidden = hidden[:, :, :cards]
            strength = strength[:, :, :cards]
        last = strength
        scaled = np.log(strength + floor) / three
        before = np.concatenate([hidden, scaled], axis=1)
        gates = recurrent @ before
        gates += to_gates[:, :, now]
        candidate = np.tanh(gates, out=gates)[:, UNITS:]
        hidden = candidate + (half + half * gates[:, :UNITS]) * (hidden - candidate)
        seen = hidden if dropout is None else hidden * dropout[:, :, :cards]
        seen = np.concatenate([seen, scaled], axis=1)
        shares = half + half * np.tanh(to_terms[:, :, now] + output @ seen)
        strength = most_kept * shares[:, :1] * last + shares[:, 1:2] * limit[now]
        strength = np.minimum(strength + most_fresh * shares[:, 2:] + weakest, strongest)
        all_seen.append(seen)
        strengths.append(strength)
        kept.append((before, gates, shares, last))
    seen = np.concatenate(all_seen, axis=2)
    shape = _squash(drive[:, -SHAPE:] + weights["output"][:, TERMS:] @ seen)
    return Pass(seen, np.concatenate(strengths, axis=2)[:, 0], shape, kept)


def backward(
    weights: Weights,
    inputs: Floats,
    gap: Floats,
    steps: list[slice],
    run: Pass,
    d_strength: Floats,
    d_shape: Floats,
    dropout: Floats,
) -> Weights:
    """The gradients of the weights, given those of each answer's strength and shape."""
    d_drive = np.empty((MEMBERS, GATES + TERMS + SHAPE, d_strength.shape[1]), inputs.dtype)
    d_drive[:, -SHAPE:] = d_shape * _squash_slope(run.shape)
    d_seen = _transposed(weights["output"][:, TERMS:]) @ d_drive[:, -SHAPE:]

    # Local derivatives that do not depend on later answers are taken for all steps at once.
    fed_back, gates, shares, last = (
        np.concatenate(s, axis=2) for s in zip(*run.steps, strict=True)
    )
    limits = np.empty_like(shares)
    limits[:, :1] = MOST_KEPT * last
    limits[:, 1] = MOST_EARNED * gap
    limits[:, 2] = MOST_FRESH
    keep = 0.5 + 0.5 * gates[:, :UNITS]
    candidate = gates[:, UNITS:]
    hidden_by_keep = (fed_back[:, :UNITS] - candidate) * _squash_slope(keep)
    hidden_by_candidate = (1 - keep) * (1 - candidate * candidate)
    unclipped = run.strength < STRONGEST
    strength_by_terms = limits * _squash_slope(shares) * unclipped[:, None]
    strength_by_last = MOST_KEPT * shares[:, 0] * unclipped
    fed_by_last = 1 / (3 * (last[:, 0] + 0.1))

    from_terms = _transposed(weights["output"][:, :TERMS])
    from_gates = _transposed(weights["recurrent"])
    later_hidden = np.zeros((MEMBERS, UNITS, steps[0].stop), inputs.dtype)
    later_strength = np.zeros((MEMBERS, steps[0].stop), inputs.dtype)
    for now in reversed(steps):
        cards = now.stop - now.start
        strength = d_strength[:, now] + later_strength[:, :cards]
        d_drive[:, GATES:-SHAPE, now] = terms = strength[:, None] * strength_by_terms[:, :, now]
        seen = d_seen[:, :, now] + from_terms @ terms
        hidden = seen[:, :UNITS] * dropout[:, :, :cards] + later_hidden[:, :, :cards]
        d_drive[:, :UNITS, now] = hidden * hidden_by_keep[:, :, now]
        d_drive[:, UNITS:GATES, now] = hidden * hidden_by_candidate[:, :, now]
        fed = from_gates @ d_drive[:, :GATES, now]
        later_hidden[:, :, :cards] = hidden * keep[:, :, now] + fed[:, :UNITS]
        later_strength[:, :cards] = (
            strength * strength_by_last[:, now]
            + (fed[:, UNITS] + seen[:, UNITS]) * fed_by_last[:, now]
        )
    return {
        "input": d_drive @ _transposed(inputs),
        "bias": d_drive.sum(axis=2, keepdims=True),
        "recurrent": d_drive[:, :GATES] @ _transposed(fed_back),
        "output": d_drive[:, GATES:] @ _transposed(run.seen),
    }


@cache
def _constants(precision: np.dtype) -> list[Floats]:
    numbers = 0.5, 0.1, 3, MOST_KEPT, MOST_FRESH, WEAKEST, STRONGEST
    return [np.array(number, precision) for number in numbers]


def _squash(x: Floats) -> Floats:
    squashed: Floats = 0.5 + 0.5 * np.tanh(x)
    return squashed


def _squash_slope(squashed: Floats) -> Floats:
    slope: Floats = 2 * squashed * (1 - squashed)
    return slope


def _transposed(array: Floats) -> Floats:
    return array.swapaxes(-1, -2)
