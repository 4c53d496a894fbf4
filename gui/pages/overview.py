"""In a deck's overview: one line on a coming exam or a backlog."""

from __future__ import annotations

from html import escape

from anki.collection import Collection
from anki.consts import QUEUE_TYPE_REV
from anki.decks import DeckId

from ...collection.presets import with_subdecks
from ...collection.review_log import study_day
from ...collection.searches import title_of
from ...collection.sql import database, id_list
from ...report.outlook import SMALLEST_BACKLOG
from ...scheduler.settings import Exam, Settings
from .insert import Place
from .links import PLAN, QUIET, link

WHEN_FINISHED = Place("memaid-finished", ".congrats", "beforeend")
_WEEK = 7


def describe(col: Collection, settings: Settings) -> str:
    """HTML for the current deck, or nothing."""
    deck = col.decks.get_current_id()
    if not settings.enabled or col.decks.is_filtered(deck):
        return ""
    excluded = set(with_subdecks(col, settings.excluded_decks))
    if not (decks := set(col.decks.deck_and_child_ids(deck)) - excluded):
        return ""
    related = decks | {parent["id"] for parent in col.decks.parents(deck)}
    today = study_day(col)
    parts = []
    for exam in settings.exams:
        if exam.deck in related and exam.date.toordinal() >= today:
            parts.append(_exam(col, exam, deck, today))
            break
    if overdue := _backlog(col, decks):
        parts.append(f"{overdue:,} reviews are overdue.")
    line = "&ensp;".join([*parts, link(PLAN)])
    return f'<p id="memaid-line" style="{QUIET}">{line}</p>' if parts else ""


def _exam(col: Collection, exam: Exam, shown: int, today: int) -> str:
    days = exam.date.toordinal() - today
    when = {0: "today", 1: "tomorrow"}.get(days, f"in {days:,} days, on {exam.date}")
    name = "" if exam.deck == shown and not exam.name else f" for {escape(title_of(col, exam))}"
    return f"Exam{name} {when}."


def _backlog(col: Collection, decks: set[DeckId]) -> int:
    """The overdue reviews, or 0 if they are few or less than a day's work in the coming week."""
    today = col.sched.today
    overdue, coming = database(col).all(
        f"select total(due < ?), total(due >= ?) from cards where did in ({id_list(decks)})"
        f" and queue = {QUEUE_TYPE_REV} and due < ?",
        *(today, today, today + _WEEK),
    )[0]
    return int(overdue) if overdue >= max(SMALLEST_BACKLOG, coming / _WEEK) else 0
