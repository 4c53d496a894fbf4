"""FSRS at its best for this person."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..collection.fsrs_optimiser import optimise_on
from ..scheduler.errors import Progress
from ..scheduler.evaluation import fsrs
from ..scheduler.evaluation.holdout import drawn_from
from ..scheduler.history.answers import History
from ..scheduler.history.cards import Cards
from ..scheduler.networks.calibrated.likelihood import log_loss
from ..scheduler.table import find, pick


@dataclass(frozen=True)
class FsrsSettings:
    parameters: dict[int, Sequence[float]]  # for each preset of the cards
    own_presets: int  # those whose own parameters beat the optimiser's

    @classmethod
    def best(
        cls,
        history: History,
        cards: Cards,
        *,
        in_presets: Mapping[int, Sequence[float]],
        rollover_hour: int,
        progress: Progress,
    ) -> FsrsSettings:
        """Raises `UnknownFsrsError` if Anki runs a version whose formulas MemAid lacks."""
        taught = drawn_from(history, np.ones(len(history.answers), bool))
        optimised = optimise_on(taught, rollover_hour, progress)
        answers = taught.answers
        preset_of_answer = pick(cards.preset, find(cards.id, answers.card), -1)
        parameters: dict[int, Sequence[float]] = {}
        for preset in np.unique(cards.preset).tolist():
            progress(1.0)
            own = in_presets.get(preset, ())
            its = History.of(answers[preset_of_answer == preset])
            does_better = len(own) == len(optimised) and _loss(own, its) < _loss(optimised, its)
            parameters[preset] = own if does_better else optimised
        return cls(parameters, sum(chosen is not optimised for chosen in parameters.values()))


def _loss(parameters: Sequence[float], history: History) -> float:
    """NaN, which beats nothing, for parameters that make no sense."""
    tests = history.answers.is_test
    if not tests.any():
        return 0.0
    with np.errstate(all="ignore"):
        chances = fsrs.predict(parameters, history)
        return float(log_loss(chances[tests], history.answers.passed[tests]).sum())
