"""The settings in force: the config file's defaults, under what is saved in the collection."""

from __future__ import annotations

from anki.collection import Collection

from ..collection.presets import note_first_retentions, raised_retentions
from ..collection.saved_settings import keep_later_settings, load_settings, save_settings
from ..scheduler.errors import InputError
from ..scheduler.settings import Settings
from .addon import Addon
from .notices import Notices
from .profile_record import ProfileRecord


class ProfileSettings:
    def __init__(
        self, addon: Addon, col: Collection, record: ProfileRecord, notices: Notices
    ) -> None:
        self._col, self._record, self._notices = col, record, notices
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
            self._notices.once(
                "settings",
                f"{error} Anki schedules your cards until you save MemAid's Settings again.",
            )
            return Settings(enabled=False)

    def save(self, settings: Settings) -> None:
        save_settings(self._col, settings, self.defaults)
        self.guard()

    def guard(self) -> None:
        """Against a sync that brought back an older config."""
        if self._record.get("first_retentions") is None:
            self._record.remember(first_retentions=raised_retentions(self._col))
        note_first_retentions(self._col, self._record.get("first_retentions"))
        self._record.remember(settings=keep_later_settings(self._col, self._record.get("settings")))
