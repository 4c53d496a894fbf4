"""The add-on's `config.json`, whose edits must outlive an update. Needs no numpy.

An update deletes all of the add-on's folder but `user_files`. So a copy of the edits is kept
there, and a note outside it, whose absence shows that the file is a fresh one.
"""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from ...scheduler.errors import InputError
from ...scheduler.files import read_json, write_atomically
from ...scheduler.settings import Settings

_VERSION = 1


class ConfigFile:
    def __init__(self, addon_folder: Path) -> None:
        self._path = addon_folder / "config.json"
        self._kept = addon_folder / "user_files" / "config-edits.json"
        self._note = addon_folder / "config-edits-kept"

    def read(self) -> Settings:
        """Raises `InputError` or `OSError`."""
        self.preserve_edits()
        return Settings().overridden(self._read())

    def preserve_edits(self) -> None:
        """Puts edits back after an update, and keeps the present ones for the next."""
        # `read` reports a bad file, and the profile's own files report a disk that refuses.
        with suppress(InputError, OSError):
            shipped = Settings().to_config()
            config = self._read()
            edits = {key: value for key, value in config.items() if shipped.get(key) != value}
            kept = self._read_kept()
            if kept and not self._note.exists():
                edits = kept | edits
                _write(self._path, config | edits)
            if edits != kept:
                self._kept.parent.mkdir(exist_ok=True)
                _write(self._kept, {"version": _VERSION, "edits": edits})
            self._note.touch()

    def _read(self) -> dict[str, object]:
        if not isinstance(config := read_json(self._path, megabytes=1), dict):
            raise InputError("config.json must be a JSON object of keys and values.")
        return config

    def _read_kept(self) -> dict[str, object]:
        match read_json(self._kept, megabytes=1) if self._kept.exists() else None:
            case {"version": version, "edits": dict(edits)} if version == _VERSION:
                return edits
        return {}


def _write(path: Path, content: object) -> None:
    write_atomically(path, json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")
