"""What a person changed, kept in the collection: one set per profile, and it syncs."""

import time

from anki.collection import Collection

from ..scheduler.errors import InputError
from ..scheduler.settings import Settings
from .sql import config_value

_KEY, _VERSION = "memaid", 1


def load_settings(col: Collection, defaults: Settings) -> Settings:
    match config_value(col, _KEY):
        case None:
            return defaults
        case {"version": version, "changed": changed} if version == _VERSION:
            return defaults.overridden(changed)
        case {"version": int(version)} if version > _VERSION:
            raise InputError("The settings in this collection come from a newer MemAid.")
    raise InputError("MemAid's settings in this collection are damaged.")


def save_settings(col: Collection, settings: Settings, defaults: Settings) -> None:
    usual = defaults.to_config()
    changed = {key: value for key, value in settings.to_config().items() if value != usual[key]}
    saved = {"version": _VERSION, "changed": changed}
    before = config_value(col, _KEY) or {"version": _VERSION, "changed": {}}
    if not (isinstance(before, dict) and saved.items() <= before.items()):
        col.set_config(_KEY, saved | {"at": max(int(time.time()), _saved_at(before) + 1)})


def keep_later_settings(col: Collection, remembered: object) -> object:
    """Puts back settings that the collection has lost. Returns what to remember for next time.

    A sync takes the whole config from the device that was used last. A phone would so bring
    back the settings it last saw, and undo any change made here since.
    """
    saved = config_value(col, _KEY)
    if _saved_at(remembered) <= _saved_at(saved):
        return saved
    col.set_config(_KEY, remembered)
    return remembered


def _saved_at(saved: object) -> int:
    match saved:
        case {"at": int(seconds)}:
            return seconds
    return 0
