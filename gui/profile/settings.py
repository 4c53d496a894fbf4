"""The settings in force: the config file's defaults, under what is saved in the collection."""

from __future__ import annotations

from contextlib import suppress

from anki.collection import Collection

from ...collection.presets import find_first_retentions, store_first_retentions
from ...collection.saved_settings import (
    load_settings,
    save_settings,
    unreadable_settings,
)
from ...collection.settings_copy import (
    copy_after_undo,
    is_copy_of,
    is_unsynced_since,
    reconcile_settings,
    take_in_older_copy,
)
from ...collection.settings_entries import Entries
from ...scheduler.errors import InputError
from ...scheduler.settings import Settings
from ..shared.addon import Addon
from ..shared.notices import Notices
from .preferences import ProfilePreferences


class ProfileSettings:
    def __init__(
        self, addon: Addon, col: Collection, preferences: ProfilePreferences, notices: Notices
    ) -> None:
        self._col = col
        self._preferences = preferences
        self._notices = notices
        self._lasting: Entries = {}  # saved since the last sync, with no undo step
        try:
            in_anki = addon.mw.addonManager.addonMeta(addon.module).get("config", {})
            self.defaults = addon.config.read().overridden(in_anki)
        except (InputError, OSError) as error:
            self.defaults = Settings()
            notices.once(
                "config", f"MemAid refused its config file and uses the standard defaults. {error}"
            )

    def read(self) -> Settings:
        """Afresh each time, because a sync can change them. Any thread may call."""
        try:
            return load_settings(self._col, self.defaults)
        except InputError as error:
            self._notices.once("settings", str(error))
            return Settings(enabled=False)

    def fault(self) -> InputError | None:
        """Why the saved settings are not in force, if they are not."""
        try:
            load_settings(self._col, self.defaults)
        except InputError as error:
            return error
        return None

    def save(self, settings: Settings, shown: Settings | None) -> None:
        """Raises `InputError`, and then nothing is saved. `Session.after_saving` must follow."""
        self.reconcile()
        self._lasting |= save_settings(self._col, settings, self.defaults, shown=shown)

    def save_undoably(self, settings: Settings, shown: Settings | None) -> None:
        """As `save`, for Anki's operation thread, within a custom undo step."""
        save_settings(self._col, settings, self.defaults, shown=shown, undoable=True)

    def follow_undo(self) -> None:
        """Or the next sync would put back the settings that Undo took away."""
        if copy := self._preferences.get("settings_copy"):
            with suppress(InputError):  # `read` tells of it
                copy = copy_after_undo(self._col, copy, self._lasting)
                self._preferences.remember(settings_copy=copy)

    def reconcile(self) -> None:
        """Puts back whatever a sync has taken from the collection's config."""
        copy = self._preferences.get("settings_copy")
        if copy and not is_unsynced_since(self._col, copy):
            self._lasting = {}
        self._keep_first_retentions(is_replaced=bool(copy) and not is_copy_of(self._col, copy))
        with suppress(InputError):  # `read` tells of it
            take_in_older_copy(self._col, self._preferences.get("settings"))
            self._preferences.remember(
                settings=None, settings_copy=reconcile_settings(self._col, copy)
            )
            if keys := unreadable_settings(self._col):
                self._notices.once(
                    "unreadable",
                    f"MemAid cannot read what is saved for {', '.join(keys)}, and uses the default "
                    "until you change it. If another computer has a newer MemAid, update this one.",
                )

    def _keep_first_retentions(self, *, is_replaced: bool) -> None:
        if is_replaced or self._preferences.get("first_retentions") is None:
            self._preferences.remember(first_retentions=find_first_retentions(self._col))
        store_first_retentions(self._col, self._preferences.get("first_retentions"))
