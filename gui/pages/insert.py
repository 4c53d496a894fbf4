"""Puts an element into one of Anki's pages, for as long as the page has a place for it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from aqt.webview import AnkiWebView

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Place:
    id: str  # of the new element
    anchor: str  # a CSS selector
    position: str  # as for insertAdjacentElement

    def show(self, web: AnkiWebView, html: str) -> None:
        self._insert(web, html=html)

    def keep_asking(self, web: AnkiWebView, message: str) -> None:
        """Whenever the page changes, it sends `message` and its path, and shows the reply."""
        self._insert(web, ask=message)

    def _insert(self, web: AnkiWebView, **content: str) -> None:
        web.eval(f"({_SCRIPT})({json.dumps(vars(self) | content)});")
