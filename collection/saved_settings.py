"""What a person changed, kept in the collection: one set per profile, and it syncs."""

from anki.collection import Collection

from ..scheduler.errors import InputError
from ..scheduler.settings import Settings

_KEY, _VERSION = "memaid", 1


def load_settings(col: Collection, defaults: Settings) -> Settings:
    match col.get_config(_KEY, None):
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
    if col.get_config(_KEY, {"version": _VERSION, "changed": {}}) != saved:
        col.set_config(_KEY, saved)
