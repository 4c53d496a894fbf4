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
from ..collection.custom_scheduling import has_loader, set_loader
from ..collection.presets import scheduled_decks
from ..collection.study_time import reviews_a_day
from ..scheduler.errors import Progress, no_progress
from ..scheduler.files import write_atomically
from ..scheduler.history.answers import History
from ..scheduler.history.days import now_ms
from ..scheduler.model import Model
from .exams import search_exam_bits
from .export import phone_file

FILE_NAME = "_memaid.js"  # Check Media leaves a name that starts with _ alone
_VERSION = 1
_HEADER = re.compile(r"// MemAid (\{.*\})\n")
_WITHDRAWN = "// MemAid no longer schedules on phones. This file does nothing.\n"


def publish(
    col: Collection,
    model: Model,
    history: History,
    *,
    author: str,
    progress: Progress = no_progress,
) -> bool:
    """Returns whether the file changed. `author` tells this desktop from another."""
    path = _path(col)
    today = model.today()
    decks = scheduled_decks(col, model.settings)
    cards = read_scheduled_cards(col, model, progress)
    exams = search_exam_bits(cards, model.settings, today)
    # What two desktops have in common once they have synced. Their networks differ.
    shared = (
        today,
        history.size,
        history.latest_id,
        model.settings.to_config(),
        sorted(decks.items()),
        zlib.crc32(cards.id[exams > 0].tobytes() + exams[exams > 0].tobytes()),
    )
    header = {"version": _VERSION, "author": author, "covers": zlib.crc32(repr(shared).encode())}
    old = path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
    found = _HEADER.match(old)
    if found and _is_anothers_and_no_older(found[1], header, col.mod):
        return False
    body = phone_file(
        model,
        history,
        cards,
        decks=decks,
        today=today,
        reviews_a_day=reviews_a_day(col, model.settings),
        progress=progress,
    )
    if found and old[found.end() :] == body:
        return False
    progress(1.0)
    _write(path, f"// MemAid {json.dumps(header | {'at': col.mod})}\n{body}")
    return True


def withdraw(col: Collection) -> None:
    """Takes out the loader, and leaves a file that does nothing.

    A sync can bring the loader back, and AnkiDroid reports a missing file as an error in the card.
    """
    if (has_loader(col) or _path(col).exists()) and _first_line(col) != _WITHDRAWN:
        _write(_path(col), _WITHDRAWN)
    set_loader(col, present=False)


def is_published(col: Collection) -> bool:
    """Whether the file holds a scheduler, from whichever desktop."""
    return bool(_HEADER.match(_first_line(col)))


def _first_line(col: Collection) -> str:
    with suppress(FileNotFoundError), _path(col).open(encoding="utf-8", errors="replace") as file:
        return file.readline()
    return ""


def _write(path: Path, text: str) -> None:
    # Anki compares whole seconds.
    stamp = max(time.time(), path.stat().st_mtime + 1 if path.exists() else 0)
    write_atomically(path, text.encode())
    os.utime(path, (stamp, stamp))


def _path(col: Collection) -> Path:
    return Path(col.media.dir(), FILE_NAME)


def _is_anothers_and_no_older(text: str, ours: Mapping[str, object], changed_at: int) -> bool:
    with suppress(ValueError):
        match json.loads(text):
            case {"author": author, "covers": covers, "at": int(at)} if author != ours["author"]:
                return bool(covers == ours["covers"]) or changed_at < at <= now_ms()
    return False
