"""On the deck list: one line on today's work and the exams, once the person has a plan."""

from __future__ import annotations

import json
from html import escape

from ..profile.session import Session
from .links import MEND, PLAN, QUIET, link

_ID = "memaid-plan"
_UNBROKEN = "display: inline-block; margin: 0 0.2em"


def describe(session: Session) -> str:
    """HTML, or nothing."""
    return _paragraph(session) if session.day_plan.keep_up() else ""


def show(session: Session) -> None:
    """In a deck list that is already drawn."""
    _put(session, describe(session))


def show_latest(session: Session) -> None:
    """As `show`, without planning again."""
    if session.mw.state == "deckBrowser" and session.day_plan.line.sentences:
        _put(session, _paragraph(session))


def _paragraph(session: Session) -> str:
    line = session.day_plan.line
    links = link(PLAN)
    if line.needs_mending:
        links = f"<b>{link(MEND)}</b> · {links}"
    parts = [*map(escape, line.sentences), links]
    content = " ".join(f'<span style="{_UNBROKEN}">{part}</span>' for part in parts)
    return f'<p id="{_ID}" style="{QUIET}">{content}</p>'


def _put(session: Session, html: str) -> None:
    session.mw.web.eval(
        f"document.getElementById('{_ID}')?.remove();"
        "document.getElementById('studiedToday')"
        f"?.insertAdjacentHTML('afterend', {json.dumps(html)});"
    )
