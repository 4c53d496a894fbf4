"""Is it better than FSRS for me? Both learn from the earlier answers and predict the later."""

from __future__ import annotations

from datetime import date

import numpy as np

from ..collection.fsrs_optimiser import optimise_on
from ..scheduler.errors import Progress
from ..scheduler.evaluation import fsrs
from ..scheduler.evaluation.holdout import relative_gain
from ..scheduler.history.answers import History
from ..scheduler.networks.calibrated.likelihood import log_loss
from ..scheduler.table import Floats, Ints, find, pick
from .blocks import Block, counted, note, table, verdict
from .source import Source

FEWEST_LATER = 200
_FEWEST_FOR_OWN_PARAMETERS = 400


def comparison(source: Source, progress: Progress) -> list[Block]:
    history, answers = source.history, source.history.answers
    result = source.holdout(progress)
    # FSRS is not scored on cards whose log starts late, which its optimiser leaves out too.
    whole = answers.interval[history.start_of(result.rows)] == 0
    rows = result.rows[whole]
    if len(rows) < FEWEST_LATER:
        return [
            verdict("There is too little history to tell whether MemAid or FSRS suits you better."),
            note(f"A comparison takes about {4 * FEWEST_LATER} reviews of cards with a whole log."),
        ]
    ours = log_loss(result.chances[whole], answers.passed[rows])
    theirs = _best_fsrs_losses(source, result.earlier, rows, progress)
    day, card = answers.day[rows], answers.card[rows]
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
            "Both learned from your answers before "
            f"{date.fromordinal(int(answers.day[rows].min()))} "
            f"and predicted the {counted(len(rows), 'review')} since. Anki's own optimiser trained "
            "FSRS, on all cards and on each preset, and its better result counts. "
            "Nothing in your collection was changed."
        ),
    ]


def _finding(gain: float, margin: float) -> str:
    size = f"{abs(gain):.1%} lower (± {margin:.1%}, with 95% confidence)"
    leader, other = ("MemAid", "FSRS") if gain > 0 else ("FSRS", "MemAid")
    if abs(gain) <= margin:
        return f"It is too close to call: {leader}'s prediction error is {size}."
    return f"{leader} predicts your memory better than {other}: its prediction error is {size}."


def _best_fsrs_losses(source: Source, earlier: History, rows: Ints, progress: Progress) -> Floats:
    history, hour = source.history, source.model.rollover_hour

    def losses(training: History) -> Floats:
        chances = fsrs.predict(optimise_on(training, hour, progress), history)
        return log_loss(chances[rows], history.answers.passed[rows])

    together = losses(earlier)
    by_preset = together.copy()
    tested, taught = (
        pick(source.cards.preset, find(source.cards.id, cards))
        for cards in (history.answers.card[rows], earlier.answers.card)
    )
    for preset in np.unique(tested):
        own = taught == preset
        if not own.all() and earlier.answers.is_test[own].sum() >= _FEWEST_FOR_OWN_PARAMETERS:
            by_preset[tested == preset] = losses(History.of(earlier.answers[own]))[tested == preset]
    return min(together, by_preset, key=np.sum)
