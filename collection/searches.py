"""A deck or any search: the cards that an exam, Reschedule, the report or Study Extra is about."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from anki.collection import Collection
from anki.decks import DeckId
from anki.errors import DBError, InvalidInput, SearchError
from anki.lang import without_unicode_isolation

from ..scheduler.errors import InputError
from ..scheduler.history.cards import Cards
from ..scheduler.settings import Exam
from ..scheduler.table import Bools, Ints
from .presets import with_subdecks
from .sql import deck_named, id_list

# In a search as Anki rewrites it, where any quotes go around a whole term.
_TERM = re.compile(r'"(?:\\.|[^"\\])*"|(?:\\.|[^\s()"-])(?:\\.|[^\s()])*')
_CHANGING_TERM = re.compile(
    r"(rated|prop|introduced|resched|added|edited):.*|is:(?!suspended).*|deck:(current|filtered)",
    re.IGNORECASE,
)
_SELECTION = re.compile(r"cid:[\d,]+")


@dataclass(frozen=True)
class Scope:
    """With neither a deck nor a search, it is the whole collection."""

    deck: int | None = None  # with its subdecks
    search: str = ""

    @classmethod
    def of_exam(cls, exam: Exam) -> Scope:
        return cls(exam.deck, exam.search)

    @classmethod
    def of_cards(cls, cards: list[int]) -> Scope:
        return cls(search=f"cid:{id_list(sorted(cards))}")

    @property
    def selected_cards(self) -> int:
        """How many cards it names one by one, if that is all that it does."""
        return self.search.count(",") + 1 if _SELECTION.fullmatch(self.search) else 0

    def title(self, col: Collection) -> str:
        if self.deck is not None:
            return col.decks.name_if_exists(DeckId(self.deck)) or "A deleted deck"
        if count := self.selected_cards:
            return f"{count:,} selected card{'' if count == 1 else 's'}"
        return self.search or "Whole collection"

    def covers(self, col: Collection, cards: Cards) -> Bools:
        """Raises `InputError` with Anki's message for a search that it refuses."""
        if self.deck is not None:
            return np.isin(cards.deck, with_subdecks(col, (self.deck,)))
        if not self.search:
            return np.ones(len(cards), bool)
        return np.isin(cards.id, found_by(col, self.search))


def title_of(col: Collection, exam: Exam) -> str:
    return exam.name or Scope.of_exam(exam).title(col)


def still_stands(col: Collection, exam: Exam) -> bool:
    """False once its deck is deleted."""
    return bool(exam.search or col.decks.name_if_exists(DeckId(exam.deck or 0)))


def found_by(col: Collection, search: str) -> Ints:
    """Card ids, in no order."""
    for term in _terms(col, search):
        if term.lower().startswith("memaid:"):
            raise InputError(f"{term} works only in the Browser. Select the cards there.")
    with _ankis_message():
        return np.array(col.find_cards(search), np.int64)


def exam_search(col: Collection, search: str) -> str:
    """As Anki rewrites it. Raises `InputError` if it could not name an exam's cards."""
    for term in _terms(col, search):
        if _CHANGING_TERM.fullmatch(term) or term.lower().startswith("memaid:"):
            raise InputError(
                f"An exam's search cannot use {term}, because the cards that it finds change from "
                "day to day, or as you study. Use tags, decks or words."
            )
        kind, _, name = term.partition(":")
        deck = deck_named(col, re.sub(r"\\(.)", r"\1", name)) if kind.lower() == "deck" else None
        if deck and col.decks.is_filtered(deck):
            raise InputError(
                f"An exam's search cannot use {term}, because cards leave a filtered deck as you "
                "study. Use the search that it was built from."
            )
    return col.build_search_string(search)


def is_found(col: Collection, card: int, rewritten: str) -> bool:
    """For a search that `exam_search` gave."""
    with _ankis_message():
        return bool(col.find_cards(f"cid:{card} ({rewritten})"))


def _terms(col: Collection, search: str) -> list[str]:
    with _ankis_message():
        return [term.strip('"') for term in _TERM.findall(col.build_search_string(search))]


@contextmanager
def _ankis_message() -> Iterator[None]:
    try:
        yield
    except (SearchError, InvalidInput, DBError) as error:
        text = re.sub("</?pre>", "", without_unicode_isolation(str(error)))
        raise InputError(" ".join(text.split())) from error
