"""What a person changed, kept in the collection: one set per profile, and it syncs.

Another desktop may run a later release. What this one cannot read, it passes over and keeps.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from anki.collection import Collection

from ..scheduler.errors import InputError
from ..scheduler.history.days import now_ms
from ..scheduler.settings import EXAM_FIELDS, Settings
from .settings_entries import LISTS, Entries, as_config, item_name, merged, with_edits
from .sql import config_value

_KEY = "memaid"
_ENTRIES_KEY = "memaidEntries"
_VERSION = 1


class NewerSettingsError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The settings in this collection come from a newer MemAid, and are left as they are. "
            "Anki schedules your cards on this computer until you update MemAid."
        )


class DamagedSettingsError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "MemAid's settings in this collection are damaged. "
            "Anki schedules your cards until you save MemAid's Settings again."
        )


def load_settings(col: Collection, defaults: Settings) -> Settings:
    return _applied(_saved(col)["changed"], defaults)


def unreadable_settings(col: Collection) -> list[str]:
    """The settings that this release knows, but whose saved value it cannot use."""
    usual = Settings()
    known = usual.to_config()
    return [
        key
        for key, value in _saved(col)["changed"].items()
        if key in known
        and not (key in LISTS and isinstance(value, list))
        and _with_setting(usual, key, value) is None
    ]


def save_settings(
    col: Collection,
    settings: Settings,
    defaults: Settings,
    *,
    shown: Settings | None = None,
    undoable: bool = False,
) -> Entries:
    """Writes only what differs from those `shown`, which are by default the ones in force.

    Returns the entries that changed. Raises `InputError` for invalid settings.
    """
    wanted = Settings().overridden(settings.to_config()).to_config()
    try:
        stored = _saved(col)["changed"]
        entries = saved_entries(col)
    except DamagedSettingsError:
        stored = None
        entries = _stored_entries(col)
    changed = dict(stored or {})
    before = (shown if shown and stored is not None else _applied(changed, defaults)).to_config()
    usual = defaults.to_config()
    for key, value in wanted.items():
        if value == before[key]:
            continue
        if key in LISTS and isinstance(changed.get(key), list):
            value = _edited_list(changed[key], key, before=before[key], after=value)
        changed[key] = value
        if value == usual[key]:
            del changed[key]
    if changed == stored:
        return {}
    edited = with_edits(entries, changed, now_ms())
    _write(col, edited, undoable=undoable)
    return {name: entry for name, entry in edited.items() if entry != entries.get(name)}


def saved_entries(col: Collection) -> Entries:
    """With the edits of releases up to 0.2.0, which stamp only the save as a whole."""
    saved = _saved(col)
    seconds = saved.get("at")
    at = 1000 * seconds if isinstance(seconds, int) else 0
    return with_edits(_stored_entries(col), saved["changed"], at)


def merge_into_settings(col: Collection, remembered: Entries) -> None:
    """Writes only if the collection lacks something that is remembered."""
    entries = saved_entries(col)
    if (both := merged(entries, remembered)) != entries:
        _write(col, both)


def stamp_as_edited(col: Collection, remembered: Entries) -> None:
    """Makes the collection's settings an edit of the remembered ones, which then lose to it."""
    entries = saved_entries(col)
    if (both := merged(entries, remembered)) != entries:
        _write(col, with_edits(both, as_config(entries), now_ms()))


def _saved(col: Collection) -> dict[str, Any]:
    match config_value(col, _KEY):
        case None:
            return {"changed": {}}
        case {"version": int(version)} if version > _VERSION:
            raise NewerSettingsError
        case {"version": 1, "changed": dict()} as saved:
            return dict(saved)
    raise DamagedSettingsError


def _stored_entries(col: Collection) -> Entries:
    match config_value(col, _ENTRIES_KEY):
        case {"version": int(version)} if version > _VERSION:
            raise NewerSettingsError
        case {"version": 1, "entries": dict(entries)}:
            return {
                name: entry
                for name, entry in entries.items()
                if isinstance(entry, dict) and isinstance(entry.get("at"), int)
            }
    return {}


def _write(col: Collection, entries: Entries, *, undoable: bool = False) -> None:
    latest = max((entry["at"] for entry in entries.values()), default=now_ms())
    parts: dict[str, dict[str, object]] = {
        _KEY: {"changed": as_config(entries), "at": latest // 1000 + 1},
        _ENTRIES_KEY: {"entries": entries},
    }
    for key, fields in parts.items():
        old = config_value(col, key)
        value = (old if isinstance(old, dict) else {}) | {"version": _VERSION} | fields
        col.set_config(key, value, undoable=undoable)


def _applied(changed: Mapping[str, Any], defaults: Settings) -> Settings:
    with suppress(InputError):
        return defaults.overridden(changed)
    settings = defaults
    for key, value in changed.items():
        if key in LISTS and isinstance(value, list):
            readable = [item for stored in value if (item := _read_item(key, stored)) is not None]
            # Two desktops together can add more exams than are allowed.
            while (applied := _with_setting(settings, key, readable)) is None:
                readable.pop()
            settings = applied
        else:
            settings = _with_setting(settings, key, value) or settings
    return settings


def _with_setting(settings: Settings, key: str, value: object) -> Settings | None:
    try:
        return settings.overridden({key: value})
    except InputError:
        return None


def _read_item(key: str, item: object) -> Any:
    """One item of a list as this release would write it, or None if it cannot be read."""
    if isinstance(item, dict):
        item = {field: value for field, value in item.items() if field in EXAM_FIELDS}
    settings = _with_setting(Settings(), key, [item])
    return settings and settings.to_config()[key][0]


def _edited_list(stored: list[Any], key: str, *, before: list[Any], after: list[Any]) -> list[Any]:
    """The stored list with the same edits made, so that it keeps whatever was not read."""
    added = {item_name(item): item for item in after if item not in before}
    edited = []
    for item in stored:
        read = _read_item(key, item)
        if read not in before or read in after:
            edited.append(item)
        elif item_name(read) in added:
            unknown = {field: value for field, value in item.items() if field not in EXAM_FIELDS}
            edited.append(unknown | added.pop(item_name(read)))
    return [*edited, *added.values()]
