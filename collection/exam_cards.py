"""Which coming exams cover which cards. It is looked up each time, so tags added later count."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
from anki.collection import Collection
from anki.decks import DeckId

from ..scheduler.errors import InputError
from ..scheduler.history.cards import Cards
from ..scheduler.settings import Exam, Settings
from ..scheduler.table import Bools, Ints
from .searches import Scope, exam_search, is_found

_MOST_REMEMBERED = 200
_rewritten: dict[str, str] = {}  # Anki's form of a search does not depend on the collection


def coming_exams(settings: Settings, today: int) -> Iterator[tuple[int, Exam]]:
    """Each with its bit in `Cards.exams`."""
    for position, exam in enumerate(settings.exams):
        if exam.date.toordinal() > today:
            yield 1 << position, exam


def covered_by(col: Collection, cards: Cards, scope: Scope) -> Bools:
    """Raises `InputError` for a search that cannot be an exam's."""
    if scope.search:
        _checked(col, scope.search)
    return scope.covers(col, cards)


def exam_bits(
    cards: Cards, settings: Settings, today: int, covered: Callable[[Scope], Bools]
) -> Ints:
    """An exam whose search is refused covers no card. Plan says why."""
    bits = np.zeros(len(cards), np.int64)
    for bit, exam in coming_exams(settings, today):
        with suppress(InputError):
            bits[covered(Scope.of_exam(exam))] |= bit
    return bits


def exam_bits_of_card(col: Collection, card: int, home: int, settings: Settings, today: int) -> int:
    """The same for one card, at a cost that does not grow with the collection."""
    if not (exams := list(coming_exams(settings, today))):
        return 0
    decks = {home}
    if col.decks.name_if_exists(DeckId(home)):
        decks.update(parent["id"] for parent in col.decks.parents(DeckId(home)))
    bits = 0
    for bit, exam in exams:
        with suppress(InputError):
            if exam.deck in decks or (
                exam.search and is_found(col, card, _checked(col, exam.search))
            ):
                bits |= bit
    return bits


def _checked(col: Collection, search: str) -> str:
    if (rewritten := _rewritten.get(search)) is None:
        if len(_rewritten) >= _MOST_REMEMBERED:
            _rewritten.clear()
        rewritten = _rewritten[search] = exam_search(col, search)
    return rewritten
