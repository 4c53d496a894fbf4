"""A profile's own copy of the settings, which puts back what a sync has taken away.

A sync takes the whole config from the device that was used last. A phone so brings back the
settings that it last saw, and of two desktops' changes only one's would be left.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from anki.collection import Collection

from .saved_settings import merge_into_settings, saved_entries, stamp_as_edited
from .settings_entries import Entries, with_edits
from .sql import database

SettingsCopy = Mapping[str, Any]


def is_copy_of(col: Collection, copy: SettingsCopy) -> bool:
    """Devices that can sync without a full sync have the same schema stamp."""
    now = _stamps(col)
    return bool(copy["schema"] == now["schema"] or copy["origin"] == now["origin"])


def reconcile_settings(col: Collection, copy: SettingsCopy | None) -> SettingsCopy:
    """Returns the copy to keep. Raises `InputError` if the collection's cannot be read."""
    now = _stamps(col)
    if copy and is_copy_of(col, copy):
        has_synced = now["synced"] > copy["synced"]
        has_new_schema = now["schema"] != copy["schema"]
        if not has_synced or (has_new_schema and _awaits_full_sync(now)):
            # Any difference comes from a backup, whose settings must win on other desktops too.
            stamp_as_edited(col, copy["entries"])
        elif not (has_new_schema and _awaits_full_sync(copy)):  # if so, a download gave that up
            merge_into_settings(col, copy["entries"])
    return now | {"entries": saved_entries(col)}


def is_unsynced_since(col: Collection, copy: SettingsCopy) -> bool:
    return all(copy[name] == stamp for name, stamp in _stamps(col).items())


def copy_after_undo(col: Collection, copy: SettingsCopy, lasting: Entries) -> SettingsCopy:
    """The copy to keep after any Undo or Redo. Raises `InputError` as `reconcile_settings` does.

    A sync clears Anki's undo queue, so no other device has seen what was undone, and the copy can
    simply forget it. Writing the collection instead would clear Redo.

    Undo restores the settings whole, so it also takes any that were saved later without an undo
    step. Those are `lasting`, and are put back.
    """
    if not is_unsynced_since(col, copy):
        return copy  # what differs may be the sync's doing
    merge_into_settings(col, lasting)
    return {**copy, "entries": saved_entries(col)}


def _stamps(col: Collection) -> dict[str, Any]:
    """A collection has no id. But its first note type has one, from the ms that it was made in."""
    query = "select scm, ls, crt, (select min(id) from notetypes) from col"
    schema, synced, *origin = database(col).all(query)[0]
    return {"schema": schema, "synced": synced, "origin": origin}


def _awaits_full_sync(stamps: SettingsCopy) -> bool:
    """As after an import or a restored backup."""
    return bool(stamps["schema"] > stamps["synced"])


def take_in_older_copy(col: Collection, copy: object) -> None:
    """Releases up to 0.2.0 kept the collection's own value, which counted if it was the later."""
    match copy:
        case {"version": 1, "changed": dict(changed), "at": int(seconds)}:
            at = 1000 * seconds
            if all(entry["at"] < at for entry in saved_entries(col).values()):
                merge_into_settings(col, with_edits({}, changed, at))
