"""Keeps the loader and the media file in a collection, or takes them out. Any thread may call."""

from __future__ import annotations

import json
import os
import re
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from anki.collection import Collection

from ..collection.cards import read_scheduled_cards
from ..collection.presets import exams_of, scheduled_decks
from ..scheduler.errors import Progress, no_progress
from ..scheduler.files import write_atomically
from ..scheduler.history.answers import History
from ..scheduler.history.days import now_ms
from ..scheduler.model import Model
from .export import phone_file

FILE_NAME = "_memaid.js"  # Check Media leaves a name that starts with _ alone
_VERSION = 1
_HEADER = re.compile(r"// MemAid (\{.*\})\n")


def publish(
    col: Collection,
    model: Model,
    history: History,
    *,
    author: str,
    progress: Progress = no_progress,
) -> bool:
    """Returns whether the file changed. `author` tells this desktop from another."""
    path, today = _path(col), model.today()
    decks = scheduled_decks(col, model.settings)
    # What two desktops have in common once they have synced. Their networks differ.
    shared = (
        today,
        history.size,
        history.latest_id,
        model.settings.to_config(),
        sorted(decks.items()),
    )
    header = {"version": _VERSION, "author": author, "covers": zlib.crc32(repr(shared).encode())}
    old = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    found = _HEADER.match(old)
    if found and _is_anothers_and_no_older(found[1], header, col.mod):
        return False
    cards = read_scheduled_cards(col, model, progress)
    exams = exams_of(col, [deck for deck, _ in decks.values()], model.settings, today)
    body = phone_file(
        model, history, cards, decks=decks, exams=exams, today=today, progress=progress
    )
    if found and old[found.end() :] == body:
        return False
    progress(1.0)
    stamp = max(time.time(), path.stat().st_mtime + 1 if old else 0)  # Anki compares whole seconds
    write_atomically(path, f"// MemAid {json.dumps(header | {'at': col.mod})}\n{body}".encode())
    os.utime(path, (stamp, stamp))
    return True


def withdraw_file(col: Collection) -> None:
    _path(col).unlink(missing_ok=True)


def _path(col: Collection) -> Path:
    return Path(col.media.dir(), FILE_NAME)


def _is_anothers_and_no_older(text: str, ours: Mapping[str, object], changed_at: int) -> bool:
    with suppress(ValueError):
        match json.loads(text):
            case {"author": author, "covers": covers, "at": int(at)} if author != ours["author"]:
                return bool(covers == ours["covers"]) or changed_at < at <= now_ms()
    return False
