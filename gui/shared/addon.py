"""The installed add-on: its folder, its log, and what it does about its own errors."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from aqt.addons import AddonManager, AddonMeta
from aqt.main import AnkiQt

from .config_file import ConfigFile
from .notices import Notices


class Addon:
    def __init__(self, mw: AnkiQt, module: str) -> None:
        self.mw = mw
        self.module = module
        self.folder = Path(mw.addonManager.addonsFolder(module))
        self.config = ConfigFile(self.folder)
        self.logger = mw.addonManager.get_logger(module)
        self.notices = Notices(mw)

    @property
    def is_installed(self) -> bool:
        """Anki leaves a deleted add-on running until it restarts."""
        return (self.folder / "__init__.py").exists()

    @cached_property
    def others(self) -> list[AddonMeta]:
        """The add-ons loaded at start-up; a change takes a restart."""
        return [it for it in self.mw.addonManager.all_addon_meta() if it.dir_name != self.module]

    def guarded(
        self, callback: Callable[..., Any], *, is_filter: bool = False
    ) -> Callable[..., Any]:
        """Anki unregisters a hook that raises, and drops the work that called it."""

        def run(*arguments: Any) -> Any:
            try:
                return callback(*arguments)
            except Exception as error:
                self.report_fault(error)
                return arguments[0] if is_filter else None

        return run

    def report_fault(self, error: Exception) -> None:
        self.logger.error("unexpected error", exc_info=error)
        self.notices.once(
            "fault",
            f"MemAid ran into an error ({type(error).__name__}: {error}). You can keep studying: "
            "Anki's own intervals stand in wherever MemAid has none. The details are in "
            f"{self.mw.addonManager.logs_folder(self.module)}.",
        )

    def before_update(self, _manager: AddonManager, module: str) -> None:
        if module == self.module:
            self.config.preserve_edits()
