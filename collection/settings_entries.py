"""The saved settings as entries that can be merged, each with the time of its last change.

A setting is one entry. So is each exam, deck left to Anki and range of days off, so that two
desktops can both add to one list.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from typing import Any

LISTS = ("days_off", "exams", "excluded_decks")

Entry = dict[str, Any]
"""`at` in ms, and `value`. One that was removed has no value, and stays so that it can win."""
Entries = dict[str, Entry]


def with_edits(entries: Entries, config: Mapping[str, Any], at: int) -> Entries:
    """Entries that say what `config` says. Those that had to change for it are stamped `at`."""
    values = _split(config)
    edited = dict(entries)
    for name in values.keys() | entries.keys():
        old = entries.get(name, {"at": -1})
        new = {"value": values[name]} if name in values else {}
        if old != new | {"at": old["at"]}:
            # An edit wins over what it replaced, even if this computer's clock is behind.
            edited[name] = new | {"at": max(at, old["at"] + 1)}
    return edited


def merged(ours: Entries, theirs: Entries) -> Entries:
    """The later of each entry. The order of the two makes no difference."""
    return {
        name: max((side[name] for side in (ours, theirs) if name in side), key=_precedence)
        for name in ours.keys() | theirs.keys()
    }


def as_config(entries: Entries) -> dict[str, Any]:
    config: dict[str, Any] = {}
    for name, entry in sorted(entries.items()):
        if "value" not in entry:
            continue
        key, _, item = name.partition("/")
        if key in LISTS and item:
            listed = config.get(key)
            config[key] = [*(listed if isinstance(listed, list) else []), entry["value"]]
        else:
            config[name] = entry["value"]
    return config


def item_name(item: object) -> str:
    """An exam stays the same exam when its name or the recall wanted changes."""
    if isinstance(item, dict):
        item = {field: it for field, it in item.items() if field not in ("retention", "name")}
        if isinstance(search := item.get("search"), str):
            # A selection of cards is a long search, and a removed entry's name stays for good.
            item["search"] = zlib.crc32(search.encode(errors="replace"))
    return json.dumps(item, sort_keys=True, separators=(",", ":"))


def _split(config: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(config)
    for key in LISTS:
        if isinstance(items := config.get(key), list):
            values[key] = []  # an empty list still overrides the config file's
            # Release 0.2.0 could save a null in place of a deck.
            values |= {f"{key}/{item_name(item)}": item for item in items if item is not None}
    return values


def _precedence(entry: Entry) -> tuple[int, str]:
    return entry["at"], json.dumps(entry, sort_keys=True)
