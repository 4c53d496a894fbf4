"""The parts of a report, as plain data. The page writes every string as text, never as HTML."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, Literal

Block = dict[str, Any]
Style = Literal["line", "dashed", "dotted", "points", "joined", "bars"]
Scale = Literal["linear", "log", "date", "percent"]


def verdict(text: str) -> Block:
    return {"type": "verdict", "text": text}


def note(text: str) -> Block:
    return {"type": "note", "text": text}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Block:
    return {"type": "table", "header": list(header), "rows": [list(row) for row in rows]}


def series(label: str, x: Iterable[float], y: Iterable[float], style: Style) -> Block:
    points = [{"x": round(float(a), 4), "y": round(float(b), 4)} for a, b in zip(x, y, strict=True)]
    return {"label": label, "style": style, "points": [p for p in points if math.isfinite(p["y"])]}


def chart(title: str, x: tuple[str, Scale], y: tuple[str, Scale], *lines: Block) -> Block:
    """A date axis counts study days. A percent axis takes shares from 0 to 1."""
    return {
        "type": "chart",
        "title": title,
        "x": {"label": x[0], "scale": x[1]},
        "y": {"label": y[0], "scale": y[1]},
        "series": [line | {"slot": k} for k, line in enumerate(lines) if line["points"]],
    }


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
