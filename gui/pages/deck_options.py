"""In the deck options: who schedules this deck, and what that means for the options."""

from __future__ import annotations

import re

from ...collection.presets import is_scheduled_by_memaid
from ..profile.session import Session
from .insert import Place

PLACE = Place("memaid-options", ".deck-options-page", "beforebegin")
PATH = re.compile(r"/deck-options/(\d+)")
_STYLE = (
    "max-width: 60em; width: 82%; margin: 0.75em auto 0; padding: 0.5em 1em; font-size: 0.85em;"
    " border: 1px solid var(--border-subtle); border-radius: 1em;"
    " background: var(--canvas-elevated)"
)
_SCHEDULED = (
    "<b>MemAid schedules this deck.</b> Leave “Reschedule cards on change” off: it would overwrite "
    "MemAid's dates.<br>These options have no effect: graduating and easy interval, starting ease, "
    "easy bonus, interval modifier, hard, new and minimum interval, FSRS parameters, historical "
    "retention, and “Ignore cards reviewed before”. Desired retention applies while FSRS is on; "
    "otherwise MemAid's own setting does."
)
_NEW_CARDS = (
    "<br>New cards follow your minutes, through “Today only”. A number that you type there stays. "
    "The one under “Preset” or “This deck” is the most that MemAid gives, except for an exam."
)
_LEFT_TO_ANKI = (
    "<b>Anki schedules this deck</b>, as chosen in Tools → MemAid → Settings. All options apply."
)


def describe(session: Session, deck: int) -> str:
    """HTML, or nothing while MemAid is off."""
    if not (settings := session.settings).enabled:
        return ""
    text = _SCHEDULED if is_scheduled_by_memaid(session.col, deck, settings) else _LEFT_TO_ANKI
    if text == _SCHEDULED and settings.minutes_per_day is not None:
        text += _NEW_CARDS
    return f'<div style="{_STYLE}">{text}</div>'
