"""Pre-trains the shipped networks. Seeded: on one machine, the same logs give the same weights.

pretrain.py classic
pretrain.py calibrated LOGS
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from logs import log_paths, read_snapshot

from memaid.scheduler import classic
from memaid.scheduler.adam import Adam, Weights, fading
from memaid.scheduler.calibrated import ladders, recurrence
from memaid.scheduler.calibrated.likelihood import Lessons, instructive_cards, loss_and_gradients
from memaid.scheduler.calibrated.network import Calibrated
from memaid.scheduler.history import History
from memaid.scheduler.log import REVIEW, Snapshot
from memaid.scheduler.network_file import shipped_path, write_network
from memaid.scheduler.settings import Settings
from memaid.scheduler.trends import Trends

CREDIT = "Pre-trained on review logs that 18 people published; docs/networks.md names the sources."
STEPS, RATE, DECAY, NOISE = 1200, 0.008, 0.05, 0.3
BATCH_CARDS = 250
LADDER_WEIGHT = 100.0  # per batch, in answers
SIZE_WEIGHT = 0.25  # a learner counts by this power of their number of answers


def pretrain_classic() -> classic.Classic:
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, 0.5, shape) for name, shape in classic.Classic.shapes.items()}
    pool = classic.starting_samples()
    batches = random.integers(0, len(pool), (40_000, 256))
    return classic.Classic(_rounded(classic.descend(weights, pool, batches, 0.01)))


def pretrain_calibrated(snapshots: Sequence[Snapshot], seed: int = 0) -> Calibrated:
    random = np.random.default_rng(seed)
    real, imagined = zip(*(_lessons(snapshot, random) for snapshot in snapshots), strict=True)
    lessons = Lessons.joined([*real, *imagined])
    chances = np.concatenate(
        [np.full(len(one.cards), len(one.rows) ** (SIZE_WEIGHT - 1)) for one in real]
    )
    batches = np.hstack(
        [
            random.choice(len(chances), (STEPS, BATCH_CARDS), p=chances / chances.sum()),
            random.integers(len(chances), len(lessons.cards), (STEPS, ladders.PER_BATCH)),
        ]
    )
    optimiser = Adam(_random_weights(random))
    for step, batch in enumerate(batches):
        cards = lessons.cards[batch]
        gradients = loss_and_gradients(optimiser.weights, lessons.rows, cards, random, noise=NOISE)[
            1
        ]
        rate = fading(RATE, step, STEPS)
        optimiser.step(gradients, rate)
        for name in ("input", "recurrent", "output"):
            optimiser.weights[name] *= 1 - rate * DECAY
    return Calibrated(_rounded(optimiser.weights))


def _lessons(snapshot: Snapshot, random: np.random.Generator) -> tuple[Lessons, Lessons]:
    """A learner's real cards and their ladders."""
    # A tenth of the cards lose the start of their log, as cards in real collections do.
    log, keep = snapshot.log, np.ones(len(snapshot.log), bool)
    for card in random.choice(snapshot.cards, len(snapshot.cards) // 10, replace=False):
        rows = np.flatnonzero(log.card == card)
        reviews = rows[:-1][(log.kind[rows[:-1]] == REVIEW) & (log.last_interval[rows[:-1]] > 0)]
        if len(reviews):
            keep[rows[rows < random.choice(reviews)]] = False
    history = History.read(replace(snapshot, log=log[keep]), Settings())
    weight = np.outer(history.answers.is_test, np.ones(recurrence.MEMBERS))
    trends = Trends(History.read(snapshot, Settings()).answers)
    when = history.answers[random.integers(0, len(history.answers), 1000)]
    return (
        Lessons.of(history, instructive_cards(history), weight, trends),
        ladders.ladders(
            when.day, when.deck, trends, random, weight=LADDER_WEIGHT, floor_until=np.inf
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=["classic", "calibrated"])
    parser.add_argument("logs", type=Path, nargs="?", help="a folder of logs, for calibrated")
    parser.add_argument("--output", type=Path, help="default: the shipped file")
    arguments = parser.parse_args()
    output = arguments.output or shipped_path(arguments.network)
    if arguments.network == "classic":
        write_network(output, pretrain_classic(), Settings())
    elif arguments.logs:
        snapshots = [read_snapshot(path) for path in log_paths(arguments.logs)]
        write_network(output, pretrain_calibrated(snapshots), Settings(), CREDIT)
    else:
        parser.error("the calibrated network needs a folder of logs")


if __name__ == "__main__":
    main()
