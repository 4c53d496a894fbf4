"""Pre-trains the two networks. Seeded: on one machine, the same logs give the same weights."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from memaid.scheduler.history.log import REVIEW, Snapshot
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.networks import classic
from memaid.scheduler.networks.adam import Adam, Weights, fading
from memaid.scheduler.networks.calibrated import growth_prior, recurrence
from memaid.scheduler.networks.calibrated.likelihood import (
    Examples,
    instructive_cards,
    loss_and_gradients,
)
from memaid.scheduler.networks.calibrated.network import Calibrated
from memaid.scheduler.settings import Settings

STEPS = 2000
RATE = 0.008
DECAY = 0.05
NOISE = 0.2
BATCH_CARDS = 250
PRIOR_WEIGHT = 100.0  # per batch, in answers
ORDER_WEIGHT = 300.0  # likewise
SIZE_WEIGHT = 0.25  # a learner counts by this power of their number of answers


def pretrain_classic() -> classic.Classic:
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, 0.5, shape) for name, shape in classic.Classic.shapes.items()}
    pool = classic.starting_examples()
    batches = random.integers(0, len(pool), (40_000, 256))
    return classic.Classic(_rounded(classic.descend(weights, pool, batches, 0.01)))


def pretrain_calibrated(snapshots: Sequence[Snapshot], seed: int = 0) -> Calibrated:
    random = np.random.default_rng(seed)
    real, imagined = zip(*(_examples(snapshot, random) for snapshot in snapshots), strict=True)
    examples = Examples.joined([*real, *imagined])
    chances = np.concatenate(
        [np.full(len(one.cards), len(one.rows) ** (SIZE_WEIGHT - 1)) for one in real]
    )
    batches = np.hstack(
        [
            random.choice(len(chances), (STEPS, BATCH_CARDS), p=chances / chances.sum()),
            random.integers(len(chances), len(examples.cards), (STEPS, growth_prior.PER_BATCH)),
        ]
    )
    optimiser = Adam(_random_weights(random))
    for step, batch in enumerate(batches):
        cards = examples.cards[batch]
        gradients = loss_and_gradients(
            optimiser.weights, examples.rows, cards, random, noise=NOISE, order_weight=ORDER_WEIGHT
        )[1]
        rate = fading(RATE, step, STEPS)
        optimiser.step(gradients, rate)
        for name in ("input", "recurrent", "output"):
            optimiser.weights[name] *= 1 - rate * DECAY
    return Calibrated(_rounded(optimiser.weights))


def _examples(snapshot: Snapshot, random: np.random.Generator) -> tuple[Examples, Examples]:
    """A learner's real cards, and imagined ones for the growth prior."""
    # A tenth of the cards lose the start of their log, as cards in real collections do.
    log = snapshot.log
    keep = np.ones(len(snapshot.log), bool)
    for card in random.choice(snapshot.cards, len(snapshot.cards) // 10, replace=False):
        rows = np.flatnonzero(log.card == card)
        reviews = rows[:-1][(log.kind[rows[:-1]] == REVIEW) & (log.last_interval[rows[:-1]] > 0)]
        if len(reviews):
            keep[rows[rows < random.choice(reviews)]] = False
    history = read_history(replace(snapshot, log=log[keep]), Settings())
    weight = np.outer(history.answers.is_test, np.ones(recurrence.MEMBERS))
    trends = Trends.of(read_history(snapshot, Settings()).answers)
    when = history.answers[random.integers(0, len(history.answers), 1000)]
    return (
        Examples.of(history, instructive_cards(history), weight, trends),
        growth_prior.imagined_cards(
            when.day, when.deck, trends, random, weight=PRIOR_WEIGHT, floor_until=np.inf
        ),
    )


def _random_weights(random: np.random.Generator) -> Weights:
    weights = {
        name: random.normal(0, 0.5 / np.sqrt(shape[-1]), shape).astype(np.float32)
        for name, shape in recurrence.SHAPES.items()
    }
    weights["output"] *= 0.2
    weights["input"][:, recurrence.GATES :] = 0
    # At first a memory keeps its strength and earns about twice the gap, unless the answer failed.
    weights["input"][:, recurrence.GATES : recurrence.GATES + 2, 0] = -1
    weights["bias"][:] = 0
    weights["bias"][:, recurrence.GATES :, 0] = [0, -1, -2.3, -1, 0, 0, 0]
    return weights


def _rounded(weights: Weights) -> Weights:
    return {name: array.astype(np.float64).round(5) for name, array in weights.items()}
