"""Is it better than FSRS for me? Both learn from the earlier answers and predict the later."""

from __future__ import annotations

from datetime import date

import numpy as np

from ..collection.fsrs_optimiser import optimise_on
from ..scheduler import fsrs
from ..scheduler.calibrated.likelihood import log_loss
from ..scheduler.errors import Progress
from ..scheduler.history import History
from ..scheduler.table import Floats, Ints, find, pick
from .blocks import Block, counted, note, table, verdict
from .source import Source
from .trial import trial

FEWEST_LATER = 200
_FEWEST_FOR_OWN_PARAMETERS = 400


def comparison(source: Source, progress: Progress) -> list[Block]:
    history, answers = source.history, source.history.answers
    result = trial(source, progress)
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
    return [
        verdict(judge(ours, theirs, answers.day[rows], answers.card[rows])),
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


def judge(ours: Floats, theirs: Floats, day: Ints, card: Ints) -> str:
    gain = (theirs - ours) / theirs.mean()
    # Answers of one day, or of one card, go right or wrong together.
    margin = 1.96 * max(_clustered_error(gain, day), _clustered_error(gain, card))
    size = f"{abs(gain.mean()):.1%} lower (± {margin:.1%}, with 95% confidence)"
    leader, other = ("MemAid", "FSRS") if gain.mean() > 0 else ("FSRS", "MemAid")
    if abs(gain.mean()) <= margin:
        return f"It is too close to call: {leader}'s prediction error is {size}."
    return f"{leader} predicts your memory better than {other}: its prediction error is {size}."


def _clustered_error(values: Floats, cluster: Ints) -> float:
    sums = np.bincount(np.unique(cluster, return_inverse=True)[1], values - values.mean())
    return float(np.sqrt(sums @ sums * len(sums) / max(len(sums) - 1, 1)) / len(values))


def _best_fsrs_losses(source: Source, earlier: History, rows: Ints, progress: Progress) -> Floats:
    history, hour = source.history, source.knowledge.rollover_hour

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
