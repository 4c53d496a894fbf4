"""Tunes the pre-trained weights to one person."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...errors import Progress
from ...history.answers import History
from ...history.trends import Trends
from ...table import Bools, Floats, Ints
from ..adam import Adam, Weights, fading
from . import growth_prior
from .likelihood import Examples, instructive_cards, log_loss, loss_and_gradients
from .recurrence import MEMBERS
from .replay import predict

FEWEST_TESTS = 50
_PULL = 60.0  # toward the starting weights, against the summed loss of all tests
_OLDEST_WEIGHT = 0.7  # the newest answer weighs one more than this
_PRIOR_WEIGHT = 0.1  # against the real answers
_PRIOR_FADE = 20_000  # the weight is halved at this many tests
_ORDER_WEIGHT = 0.3  # against the real answers
_FLOOR_UNTIL = 60  # days; some people's memories do level off, and must be free to say so
_BATCH_ANSWERS = 1500
_RECENT_SHARE = 0.6
_MOST_RECENT = 1500


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float


FIRST_RUN = Schedule(steps=48, rate=0.015)
UPDATE = Schedule(steps=16, rate=0.0075)


def held_back(history: History, tests: Ints) -> Bools:
    """[test, member]; `tests` are oldest first.

    Each recent test is kept from one member, and checks that member alone. So the check has all
    recent answers to go by, and the network as a whole still learns from all of them. A test
    stays with its member for as long as it is recent, so the old weights have not seen it either.
    """
    recent = np.arange(len(tests)) >= len(tests) - min(len(tests) * _RECENT_SHARE, _MOST_RECENT)
    answers = history.answers
    lot = (answers.card[tests] % 1_000_003 * 2654435761 >> 12) + answers.reviews[tests]
    held: Bools = recent[:, None] & (lot[:, None] % MEMBERS == np.arange(MEMBERS))
    return held


def tune(
    weights: Weights,
    history: History,
    *,
    start: Weights,
    trends: Trends,
    schedule: Schedule,
    progress: Progress,
) -> Weights:
    """New weights if they are no worse on the answers held back; otherwise `weights` itself."""
    answers = history.answers
    tests = np.flatnonzero(answers.is_test)
    if len(tests) < FEWEST_TESTS:
        return weights
    tests = tests[np.argsort(answers.id[tests])]
    held = held_back(history, tests)
    recency = np.zeros((len(answers), MEMBERS), np.float32)
    recency[tests] = ~held * (_OLDEST_WEIGHT + np.linspace(0, 1, len(tests)))[:, None]
    tuned = _descend(
        weights, history, recency, trends=trends, start=start, schedule=schedule, progress=progress
    )

    position, member = np.nonzero(held)
    check = tests[position]

    def loss(candidate: Weights) -> float:
        chances = predict(candidate, history, check, trends)[member, np.arange(len(check))]
        return float(log_loss(chances, answers.passed[check]).sum())

    # A step that overshoots may still point the right way.
    to_beat = loss(weights)
    for share in (1.0, 0.5):
        candidate = {name: old + share * (tuned[name] - old) for name, old in weights.items()}
        if loss(candidate) <= to_beat:
            return candidate
    return weights


def _descend(
    weights: Weights,
    history: History,
    recency: Floats,
    *,
    trends: Trends,
    start: Weights,
    schedule: Schedule,
    progress: Progress,
) -> Weights:
    """The work is the same for any size of history: of a large one, some cards are drawn."""
    test_count = (
        int(np.count_nonzero(history.answers.is_test)) * history.size // len(history.answers)
    )
    random = np.random.default_rng(test_count)
    cards = instructive_cards(history)
    if not len(cards):
        return weights
    batch_size = int(min(max(_BATCH_ANSWERS / cards.length.mean(), 1), len(cards)))
    cards = cards[random.permutation(len(cards))[: batch_size * schedule.steps]]
    real = Examples.of(history, cards, recency, trends)
    real.rows.weight[:] /= real.rows.weight.sum() / MEMBERS * batch_size / len(cards)  # 1 a batch
    epochs = batch_size * schedule.steps // len(cards) + 1
    order = np.concatenate([random.permutation(len(cards)) for _ in range(epochs)])

    answers = history.answers
    deck = random.choice(answers.deck, growth_prior.PER_BATCH * schedule.steps)
    tomorrow = np.full_like(deck, answers.day.max() + 1)
    share = _PRIOR_WEIGHT / (1 + test_count / _PRIOR_FADE)
    imagined = growth_prior.imagined_cards(
        tomorrow, deck, trends, random, weight=share, floor_until=_FLOOR_UNTIL
    )
    examples = Examples.joined([real, imagined])
    batches = np.hstack(
        [
            order[: batch_size * schedule.steps].reshape(schedule.steps, -1),
            np.arange(len(cards), len(examples.cards)).reshape(schedule.steps, -1),
        ]
    )

    optimiser = Adam({name: array.astype(np.float32) for name, array in weights.items()})
    for step, batch in enumerate(batches):
        progress(step / schedule.steps)
        _, gradients = loss_and_gradients(
            optimiser.weights,
            examples.rows,
            examples.cards[batch],
            random,
            order_weight=_ORDER_WEIGHT,
        )
        for name, gradient in gradients.items():
            gradient += _PULL / test_count * (optimiser.weights[name] - start[name])
        optimiser.step(gradients, fading(schedule.rate, step, schedule.steps))
    return {name: array.astype(np.float64) for name, array in optimiser.weights.items()}
