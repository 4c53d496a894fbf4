"""A fair score: a network learns from the earlier answers only, and predicts the later ones."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..errors import Progress, no_progress, part_of
from ..history.answers import History
from ..history.trends import Trends
from ..networks.calibrated.network import Calibrated
from ..networks.network_file import shipped
from ..settings import Settings
from ..table import Bools, Floats, Ints
from .chance import margin_of_mean

_LATER_SHARE = 0.25
_MOST_LATER = 20_000
_STAGES = 6  # of the later answers, between which a network may learn
MOST_TAUGHT = 200_000  # answers; it bounds the memory of both optimisers


def drawn_from(history: History, chosen: Bools) -> History:
    """The chosen answers, or if they are too many, those of some cards drawn at random."""
    count = int(np.count_nonzero(chosen))
    if count > MOST_TAUGHT:
        drawn = np.random.default_rng(0).random(len(history.starts)) < MOST_TAUGHT / count
        chosen = chosen & np.repeat(drawn, history.lengths)
    part = History.of(history.answers[np.flatnonzero(chosen)])
    return replace(part, left_out=count - len(part.answers))


@dataclass(frozen=True)
class Holdout:
    is_earlier: Bools  # for each answer
    rows: Ints  # the later tests, in the whole history
    chances: Floats
    network: Calibrated  # it gave them

    @classmethod
    def of(
        cls,
        history: History,
        settings: Settings,
        *,
        trends: Trends,
        in_scope: Bools,
        progress: Progress = no_progress,
    ) -> Holdout:
        """The person's own network has seen every answer, so this starts from the shipped one."""
        answers = history.answers
        tests = np.flatnonzero(answers.is_test & in_scope)
        later = min(int(len(tests) * _LATER_SHARE), _MOST_LATER)
        rows = np.sort(tests[np.argsort(answers.id[tests])][len(tests) - later :])
        is_earlier = answers.id < (answers.id[rows].min() if later else 0)
        start = _shipped()
        # The trends on a day tell only of the days before, so they give nothing away.
        earlier = drawn_from(history, is_earlier)
        network = start.trained(earlier, settings, start=start, trends=trends, progress=progress)
        return cls(is_earlier, rows, network.predict(history, rows, trends), network)

    def while_learning(
        self,
        history: History,
        settings: Settings,
        *,
        trends: Trends,
        progress: Progress = no_progress,
    ) -> Floats:
        """The chances if the network goes on learning, from the answers before each stage.

        `chances` alone would blame it for months after a change that the one in use has learned.
        """
        answers = history.answers
        network = self.network
        chances = np.empty(len(self.rows))
        stages = np.array_split(answers.id[self.rows].argsort(), min(_STAGES, len(self.rows)))
        for position, stage in enumerate(stages):
            progress(position / len(stages))
            rows = self.rows[stage]
            before = answers.id < answers.id[rows[0]]
            if network.needs_training(int(before.sum()), network.record.fingerprint):
                network = network.trained(
                    drawn_from(history, before),
                    settings,
                    start=_shipped(),
                    trends=trends,
                    progress=part_of(progress, position, len(stages)),
                )
            chances[stage] = network.predict(history, rows, trends)
        return chances


def _shipped() -> Calibrated:
    network = shipped(Calibrated.kind)
    assert isinstance(network, Calibrated)
    return network


def relative_gain(*, ours: Floats, theirs: Floats, day: Ints, card: Ints) -> tuple[float, float]:
    """By what share our losses are lower, and the margin of that with 95% confidence."""
    gain = (theirs - ours) / theirs.mean()
    return float(gain.mean()), margin_of_mean(gain, day=day, card=card)
