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

from dataclasses import dataclass

import numpy as np

from ..adam import Weights
from ..table import Floats, Ints
from .inputs import SCALING

MEMBERS, UNITS = 4, 12
GATES = 2 * UNITS
TERMS, SHAPE = 3, 4  # outputs: the terms of the strength, then the shape of the curve
MOST_KEPT, MOST_EARNED, MOST_FRESH = 2.0, 20.0, 100.0
WEAKEST, STRONGEST = 0.001, 100_000.0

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
    """The results of a forward pass, and what the backward pass needs of it."""

    seen: Floats  # by the outputs: the new hidden units, and the scaled strength before the answer
    strength: Floats  # [member, answer]
    shape: Floats  # in (0, 1)
    fed_back: Floats  # the hidden units and the scaled strength before each answer
    gates: Floats
    shares: Floats  # of each term's limit
    limits: Floats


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

    def blank(units: int) -> Floats:
        return np.empty((MEMBERS, units, len(gap)), inputs.dtype)

    drive = weights["input"] @ inputs + weights["bias"]
    all_seen, all_strength, fed_back = blank(UNITS + 1), blank(1)[:, 0], blank(UNITS + 1)
    gates, shares, limits = blank(GATES), blank(TERMS), blank(TERMS)
    limits[:, 1], limits[:, 2] = MOST_EARNED * gap, MOST_FRESH
    recurrent, to_terms = weights["recurrent"], weights["output"][:, :TERMS]
    for now in steps:
        cards = now.stop - now.start
        hidden, strength = hidden[:, :, :cards], strength[:, :cards]
        before = fed_back[:, :, now]
        before[:, :UNITS], before[:, UNITS] = hidden, np.log(strength + 0.1) / 3
        gates[:, :, now] = gate = np.tanh(drive[:, :GATES, now] + recurrent @ before)
        candidate = gate[:, UNITS:]
        hidden = candidate + (0.5 + 0.5 * gate[:, :UNITS]) * (hidden - candidate)
        seen = all_seen[:, :, now]
        seen[:, :UNITS] = hidden if dropout is None else hidden * dropout[:, :, :cards]
        seen[:, UNITS] = before[:, UNITS]
        shares[:, :, now] = share = _squash(drive[:, GATES:-SHAPE, now] + to_terms @ seen)
        limits[:, 0, now] = MOST_KEPT * strength
        strength = np.minimum((share * limits[:, :, now]).sum(axis=1) + WEAKEST, STRONGEST)
        all_strength[:, now] = strength
    shape = _squash(drive[:, -SHAPE:] + weights["output"][:, TERMS:] @ all_seen)
    return Pass(all_seen, all_strength, shape, fed_back, gates, shares, limits)


def backward(
    weights: Weights,
    inputs: Floats,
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
    keep, candidate = 0.5 + 0.5 * run.gates[:, :UNITS], run.gates[:, UNITS:]
    hidden_by_keep = (run.fed_back[:, :UNITS] - candidate) * _squash_slope(keep)
    hidden_by_candidate = (1 - keep) * (1 - candidate * candidate)
    unclipped = run.strength < STRONGEST
    strength_by_terms = run.limits * _squash_slope(run.shares) * unclipped[:, None]
    strength_by_last = MOST_KEPT * run.shares[:, 0] * unclipped
    fed_by_last = 1 / (3 * (run.limits[:, 0] / MOST_KEPT + 0.1))

    from_terms, from_gates = (
        _transposed(weights["output"][:, :TERMS]),
        _transposed(weights["recurrent"]),
    )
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
        "recurrent": d_drive[:, :GATES] @ _transposed(run.fed_back),
        "output": d_drive[:, GATES:] @ _transposed(run.seen),
    }


def _squash(x: Floats) -> Floats:
    squashed: Floats = 0.5 + 0.5 * np.tanh(x)
    return squashed


def _squash_slope(squashed: Floats) -> Floats:
    slope: Floats = 2 * squashed * (1 - squashed)
    return slope


def _transposed(array: Floats) -> Floats:
    return array.swapaxes(-1, -2)
