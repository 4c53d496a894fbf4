"""What MemAid keeps with a profile's preferences, which survive a rename and do not sync."""

from __future__ import annotations

import sqlite3
import uuid
from contextlib import suppress
from typing import Any

from aqt.main import AnkiQt

from ...scheduler.history.days import now_ms


class ProfilePreferences:
    def __init__(self, mw: AnkiQt) -> None:
        assert mw.pm.profile is not None
        self._manager = mw.pm
        self._preferences = mw.pm.profile
        self._facts: dict[str, Any] = self._preferences.get("memaid") or {
            "version": 1,
            "id": uuid.uuid4().hex[:12],
            "since": now_ms(),
            "told": [],
            "settings": None,
        }

    def get(self, key: str, default: Any = None) -> Any:
        return self._facts.get(key, default)

    def remember(self, **facts: object) -> None:
        self._facts = self._facts | facts
        is_open = self._manager.profile is self._preferences
        if is_open and self._preferences.get("memaid") != self._facts:
            self._preferences["memaid"] = self._facts
            with suppress(sqlite3.Error):  # on a full disk; Anki tries again when it closes
                self._manager.save()
