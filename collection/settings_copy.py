"""A profile's own copy of the settings, which puts back what a sync has taken away.

A sync takes the whole config from the device that was used last. A phone so brings back the
settings that it last saw, and of two desktops' changes only one's would be left.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from anki.collection import Collection

from .saved_settings import merge_into_settings, saved_entries
from .settings_entries import with_edits
from .sql import database

SettingsCopy = Mapping[str, Any]


def is_copy_of(col: Collection, copy: SettingsCopy) -> bool:
    """Anki's schema stamp is the same on all devices that can sync without a full sync.

    An import or a restored backup changes it, and a download brings that of the upload.
    """
    return bool(copy["schema"] == database(col).scalar("select scm from col"))


def reconcile_settings(col: Collection, copy: SettingsCopy | None) -> SettingsCopy:
    """Returns the copy to keep. Raises `InputError` if the collection's cannot be read."""
    schema, synced = database(col).all("select scm, ls from col")[0]
    # With no sync since, any difference comes from a file that was put in the collection's place.
    if copy and is_copy_of(col, copy) and copy["synced"] < synced:
        merge_into_settings(col, copy["entries"])
    return {"schema": schema, "synced": synced, "entries": saved_entries(col)}


def take_in_older_copy(col: Collection, copy: object) -> None:
    """Releases up to 0.2.0 kept the collection's own value, which counted if it was the later."""
    match copy:
        case {"version": 1, "changed": dict(changed), "at": int(seconds)}:
            at = 1000 * seconds
            if all(entry["at"] < at for entry in saved_entries(col).values()):
                merge_into_settings(col, with_edits({}, changed, at))
