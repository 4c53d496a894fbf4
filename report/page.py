"""The report's sections, and the self-contained page that shows them."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ..scheduler.errors import Progress
from .advice import advice
from .blocks import Block
from .calibration import calibration
from .comparison import comparison
from .cost import cost
from .costly_cards import costly_cards
from .forgetting import forgetting
from .source import Source
from .switch import switch
from .time_spent import time_spent
from .working import recall_over_time

_WEB = Path(__file__).with_name("web")


class Section(NamedTuple):
    key: str
    heading: str
    build: Callable[[Source, Progress], list[Block]]
    slow: bool = False  # can be cancelled
    turn: int = 0  # lower ones are worked out first, so that no quick part waits for a slow one


SECTIONS = (
    Section("advice", "What should I do?", advice, slow=True, turn=1),
    Section("time", "Where does my time go?", time_spent),
    Section("cards", "Which cards cost me most?", costly_cards),
    Section("cost", "What will it cost?", cost, slow=True, turn=1),
    Section("working", "Is it working?", recall_over_time),
    Section("calibration", "", calibration, turn=2),
    Section("switch", "Is it better than FSRS for me?", switch, slow=True, turn=3),
    Section("comparison", "", comparison, slow=True, turn=2),
    Section("forgetting", "How do I forget?", forgetting),
)
WITH_NEW_CARDS = ("cost", "switch")  # those that the number of new cards changes


def call(function: str, *arguments: object) -> str:
    """A call of report.js. With `<` escaped, no text can end the script that holds it."""
    listed = json.dumps(arguments, allow_nan=False)[1:-1].replace("<", "\\u003c")
    return f"memaid.{function}({listed});"


def begin(title: str, sections: tuple[Section, ...] = SECTIONS) -> str:
    return call(
        "begin", title, [{"key": s.key, "heading": s.heading, "slow": s.slow} for s in sections]
    )


def body(script: str = "") -> str:
    style, charts, report = (
        (_WEB / name).read_text(encoding="utf-8")
        for name in ("report.css", "vendor/chart.umd.min.js", "report.js")
    )
    scripts = f"<script>{charts}</script><script>{report}{script}</script>"
    return f"<style>{style}</style><main></main>{scripts}"


def standalone(title: str, filled: dict[str, list[Block]]) -> str:
    script = begin(title) + "".join(call("fill", key, blocks) for key, blocks in filled.items())
    return (
        '<!doctype html><html lang="en" class="standalone"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>MemAid report</title><body>{body(script)}</body></html>\n"
    )
