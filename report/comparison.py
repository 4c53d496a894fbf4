"""Which predicts better? MemAid and FSRS learn from the earlier answers and predict the later."""

from __future__ import annotations

from datetime import date

import numpy as np

from ..collection.fsrs_optimiser import UnknownFsrsError, optimise_on
from ..scheduler.errors import Progress
from ..scheduler.evaluation import fsrs
from ..scheduler.evaluation.holdout import MOST_TAUGHT, drawn_from, relative_gain
from ..scheduler.history.answers import History
from ..scheduler.networks.calibrated.likelihood import log_loss
from ..scheduler.table import Bools, Floats, Ints, find, pick
from .blocks import Block, counted, note, table, verdict
from .source import Source

FEWEST_LATER = 200
_FEWEST_FOR_OWN_PARAMETERS = 400


def comparison(source: Source, progress: Progress) -> list[Block]:
    history = source.history
    answers = source.history.answers
    result = source.holdout(progress)
    # FSRS is not scored on cards whose log starts late, which its optimiser leaves out too.
    whole = answers.interval[history.start_of(result.rows)] == 0
    rows = result.rows[whole]
    if len(rows) < FEWEST_LATER:
        needed = f"about {4 * FEWEST_LATER} reviews of cards with a whole log"
        return [note(f"Comparing their predictions takes {needed}.")]
    ours = log_loss(result.chances[whole], answers.passed[rows])
    try:
        theirs = _best_fsrs_losses(source, result.is_earlier, rows, progress)
    except UnknownFsrsError:
        return [
            note(
                "Their predictions cannot be compared: this Anki has another version of FSRS, and "
                "does not tell add-ons what it predicted for past reviews."
            )
        ]
    drawn = f"up to {MOST_TAUGHT:,} of " if result.is_earlier.sum() > MOST_TAUGHT else ""
    day = answers.day[rows]
    card = answers.card[rows]
    return [
        verdict(_finding(*relative_gain(ours=ours, theirs=theirs, day=day, card=card))),
        table(
            ["Model", "Log loss (lower is better)"],
            [
                ["MemAid, calibrated", f"{ours.mean():.4f}"],
                ["FSRS, optimised", f"{theirs.mean():.4f}"],
            ],
        ),
        note(
            f"Both learned from {drawn}your answers before "
            f"{date.fromordinal(int(answers.day[rows].min()))} "
            f"and predicted the {counted(len(rows), 'review')} since. Anki's own optimiser trained "
            "FSRS, on all cards and on each preset, and its better result counts."
        ),
    ]


def _finding(gain: float, margin: float) -> str:
    size = f"{abs(gain):.1%} lower (± {margin:.1%}, with 95% confidence)"
    leader, other = ("MemAid", "FSRS") if gain > 0 else ("FSRS", "MemAid")
    if abs(gain) <= margin:
        return f"Their predictions are too close to call: {leader}'s error is {size}."
    return f"{leader} predicts your memory better than {other}: its prediction error is {size}."


def _best_fsrs_losses(source: Source, is_earlier: Bools, rows: Ints, progress: Progress) -> Floats:
    history = source.history
    answers = source.history.answers
    preset = pick(source.cards.preset, find(source.cards.id, answers.card))

    def losses(taught: Bools, tested: Ints) -> Floats:
        parameters = optimise_on(drawn_from(history, taught), source.model.rollover_hour, progress)
        theirs = answers.rows_of(np.unique(answers.card[tested]))
        chances = fsrs.predict(parameters, History.of(answers[theirs]))
        return log_loss(chances[theirs.searchsorted(tested)], answers.passed[tested])

    together = losses(is_earlier, rows)
    by_preset = together.copy()
    for one in np.unique(preset[rows]):
        own = is_earlier & (preset == one)
        tested = preset[rows] == one
        if (own != is_earlier).any() and answers.is_test[own].sum() >= _FEWEST_FOR_OWN_PARAMETERS:
            by_preset[tested] = losses(own, rows[tested])
    return min(together, by_preset, key=np.sum)
