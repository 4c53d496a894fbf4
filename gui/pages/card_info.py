"""In Card Info: the card's chance of recall, and its forgetting curve since its last answer."""

from __future__ import annotations

import math
import re

import numpy as np

from ...collection.answering import read_card_history
from ...collection.presets import with_subdecks
from ...collection.sql import database
from ...report.blocks import counted
from ...scheduler.table import Floats
from ..profile.session import Session
from .insert import Place

PLACE = Place("memaid-card", "table.stats-table", "afterend")
MESSAGE = "memaid:card:"
PATH = re.compile(r"/card-info/(\d{1,18})\b")
# The edges of the plot, in a picture of 420 by 130.
_LEFT = 42
_RIGHT = 410
_TOP = 20
_BOTTOM = 110
_COLOUR = "#3b8fd9"  # reads well in light and dark


def describe(session: Session, path: str) -> str:
    """HTML, or nothing for a card without a chance of recall."""
    col = session.col
    model = session.model
    match = PATH.match(path)
    if not (match and database(col).scalar("select 1 from cards where id = ?", match[1])):
        return ""
    card, history, now = read_card_history(col, int(match[1]), model)
    if now.last_rows[0] < 0 or card.deck[0] in with_subdecks(col, model.settings.excluded_decks):
        return ""
    memory = model.predictor.remember(history, now.last_rows, model.trends)
    gap = int(now.state.gap[0])
    due = int(card.due[0] - now.as_left.day[0]) if card.in_review[0] else 0
    days = np.append(np.linspace(0, 1, 40) ** 2 * math.ceil(1.3 * max(gap, due, 5)), gap)
    chances = model.predictor.recall(memory.repeat(len(days), axis=0), days)
    when = f"{counted(gap, 'day')} after the last answer" if gap else "answered today"
    return (
        f'<div style="margin: 1em 0"><b>MemAid Recall</b>&emsp;{chances[-1]:.0%}, {when}'
        f"{_picture(days, chances, due)}</div>"
    )


def _picture(days: Floats, chances: Floats, due: int) -> str:
    """The last of the points is today."""
    lowest = min(math.floor(10 * chances.min()) / 10, 0.9)
    span = days.max()
    x = _LEFT + (_RIGHT - _LEFT) * days / span
    y = _TOP + (_BOTTOM - _TOP) * (1 - chances) / (1 - lowest)
    points = " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x[:-1], y[:-1], strict=True))
    parts = [
        f'<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" fill="none" stroke="gray"/>',
        _label("100%", _LEFT - 5, _TOP + 4, "end"),
        _label(f"{lowest:.0%}", _LEFT - 5, _BOTTOM + 2, "end"),
        _label("Last answer", _LEFT, _BOTTOM + 15, "start"),
        _label(f"{span:,.0f} days later", _RIGHT, _BOTTOM + 15, "end"),
        f'<polyline points="{points}" fill="none" stroke="{_COLOUR}" stroke-width="2"/>',
        f'<circle cx="{x[-1]:.1f}" cy="{y[-1]:.1f}" r="4" fill="{_COLOUR}"/>',
        _label("Today", x[-1] + 6, y[-1] - 6, "start"),
    ]
    if due > 0:
        at = _LEFT + (_RIGHT - _LEFT) * due / span
        parts.append(f'<path d="M{at:.1f} 14V{_BOTTOM}" stroke="gray" stroke-dasharray="3"/>')
        parts.append(_label("Due", at, 10, "middle"))
    return (
        '<svg viewBox="0 0 420 130" role="img" aria-label="Forgetting curve" font-size="11"'
        f' style="display: block; width: 420px; max-width: 100%">{"".join(parts)}</svg>'
    )


def _label(text: str, x: float, y: float, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="currentColor">{text}</text>'
