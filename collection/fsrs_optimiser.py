"""Anki's own FSRS optimiser, run on a scratch collection."""

from __future__ import annotations

import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from anki.collection import Collection

from ..scheduler.errors import Progress, no_progress
from ..scheduler.evaluation.fsrs import DEFAULT_PARAMETERS, buttons_for_fsrs
from ..scheduler.history.answers import History
from ..scheduler.history.log import LEARNING, REVIEW
from ..scheduler.table import Ints
from .fsrs_version import uses_known_fsrs
from .private_api import optimised_fsrs_parameters
from .sql import PAGE, database


class UnknownFsrsError(Exception):
    """Its parameters would mean nothing in the formulas that MemAid has."""


def optimise(col: Collection, search: str = "") -> list[float]:
    """FSRS-6's parameters. Raises `UnknownFsrsError` if Anki runs another version."""
    parameters = optimised_fsrs_parameters(col, search) or list(DEFAULT_PARAMETERS)
    if len(parameters) != len(DEFAULT_PARAMETERS) or not uses_known_fsrs(col):
        raise UnknownFsrsError
    return parameters


def optimise_on(
    history: History, rollover_hour: int, progress: Progress = no_progress
) -> list[float]:
    """The optimiser has no end date, so it gets a collection that holds just these answers."""
    answers = history.answers
    card = np.cumsum(answers.first)  # after a reset, a card is another card
    learning = (answers.interval[history.starts][card - 1] == 0) & (
        answers.reviews + answers.gap == 0
    )
    kind = np.where(learning, LEARNING, REVIEW)
    log = np.column_stack([answers.id, card, buttons_for_fsrs(history) + 1, kind])
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Collection(str(Path(folder, "fsrs.anki2")))) as col,
    ):
        col.set_config("rollover", rollover_hour)
        cards = np.arange(1, len(history.starts) + 1)[:, None]
        insert_rows(
            col, "cards values (?,1,1,0,0,0,2,2,0,1,2500,1,0,0,0,0,0,'{}')", cards, progress
        )
        insert_rows(
            col, "revlog values (?,?,0,?,1,1,2500,0,?)", log[np.argsort(answers.id)], progress
        )
        return optimise(col)


def insert_rows(col: Collection, into: str, rows: Ints, progress: Progress = no_progress) -> None:
    """For collections that MemAid itself creates, never for a person's own."""

    def insert() -> None:
        for first in range(0, len(rows), PAGE):
            progress(first / len(rows))
            database(col).executemany(f"insert into {into}", rows[first : first + PAGE].tolist())

    database(col).transact(insert)
