"""The parts of a report, as plain data. The page writes every string as text, never as HTML."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

Block = dict[str, Any]
Style = Literal["line", "dashed", "dotted", "points", "joined", "bars"]
Scale = Literal["linear", "log", "date", "percent"]


def verdict(text: str) -> Block:
    return {"type": "verdict", "text": text}


def paragraph(text: str) -> Block:
    return {"type": "paragraph", "text": text}


def note(text: str) -> Block:
    return {"type": "note", "text": text}


def warning(text: str, button: str, command: str) -> Block:
    """With a button that sends the command to its window, unless `button` is empty."""
    return {"type": "warning", "text": text, "button": button, "command": command}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Block:
    return {"type": "table", "header": list(header), "rows": [list(row) for row in rows]}


def card_table(header: Sequence[str], rows: Mapping[int, Sequence[str]]) -> Block:
    """A row for each card id. Only a window puts the card's text in place of the id."""
    listed = table(["Card", *header], ([str(card), *row] for card, row in rows.items()))
    return listed | {"cards": list(rows)}


def browse(label: str, cards: Iterable[int]) -> Block:
    """A button in Anki, and a search to paste in the standalone file."""
    return {"type": "browse", "text": label, "search": "cid:" + ",".join(map(str, cards))}


def fold(summary: str, *blocks: Block) -> Block:
    return {"type": "fold", "text": summary, "blocks": list(blocks)}


def series(label: str, x: Iterable[float], y: Iterable[float], style: Style) -> Block:
    points = [{"x": round(float(a), 4), "y": round(float(b), 4)} for a, b in zip(x, y, strict=True)]
    return {"label": label, "style": style, "points": [p for p in points if math.isfinite(p["y"])]}


def chart(title: str, x: tuple[str, Scale], y: tuple[str, Scale], *lines: Block) -> Block:
    """A date axis counts study days. A percent axis takes shares from 0 to 1.

    Each line has a colour of its own, unless it names another's `slot`.
    """
    return {
        "type": "chart",
        "title": title,
        "x": {"label": x[0], "scale": x[1]},
        "y": {"label": y[0], "scale": y[1]},
        "series": [{"slot": k} | line for k, line in enumerate(lines) if line["points"]],
    }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def in_days(days: float) -> str:
    return counted(round(days), "day")


def chance(share: float) -> str:
    """Never 100%, which no prediction is."""
    return f"{share:.0%}" if share < 0.995 else "over 99%"


def rough(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


def percent(share: float) -> str:
    return f"{round(100 * share, 1):g}%"


def duration(minutes: float) -> str:
    return f"{rough(minutes)} minutes" if minutes < 120 else f"{rough(minutes / 60)} hours"
