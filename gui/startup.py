"""What runs while Anki starts. It is little: numpy and all that needs it load on another thread."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from aqt.main import AnkiQt
from aqt.qt import QMenu, qconnect

from .notices import Notices, show_message

if TYPE_CHECKING:
    from .features import Features

_MENU = (
    "Report",
    "Settings",
    "Reschedule",
    "",
    "Export Network",
    "Import Network",
    "Export Samples",
)


class Addon:
    def __init__(self, mw: AnkiQt, module: str) -> None:
        self.mw = mw
        self.module = module
        self.folder = Path(mw.addonManager.addonsFolder(module))
        self.logger = mw.addonManager.get_logger(module)
        self.features: Features | None = None
        self._problem = "MemAid is still starting. Try again in a moment."

    def command(self, name: str) -> Callable[[], None]:
        def run() -> None:
            if self.features:
                self.features.run(name)
            else:
                show_message(self.mw, self._problem)

        return run

    def load(self) -> None:
        """Runs on a background thread."""
        try:
            from ..bundled_numpy import load_numpy

            load_numpy(self.folder, Path(self.mw.pm.base, "memaid-numpy"))
            features = importlib.import_module(".features", __package__).Features
        except Exception as error:
            self.logger.exception("could not start")
            reason = str(error).strip().splitlines()[-1:] or [type(error).__name__]
            self._problem = (
                f"MemAid could not load numpy or its own files ({reason[0]}). Anki schedules your "
                "cards as usual until you install a MemAid that suits this version of Anki."
            )
            Notices(self.mw).once("start", self._problem)
        else:
            self.mw.taskman.run_on_main(lambda: setattr(self, "features", features(self)))


def start(mw: AnkiQt, module: str) -> Addon:
    addon = Addon(mw, module)
    menu = QMenu("MemAid", mw)
    for name in _MENU:
        if not name:
            menu.addSeparator()
        elif action := menu.addAction(name):
            # macOS would otherwise take "Settings" for the application's own preferences.
            action.setMenuRole(action.MenuRole.NoRole)
            qconnect(action.triggered, addon.command(name))
    mw.form.menuTools.addMenu(menu)
    mw.addonManager.setConfigAction(module, addon.command("Settings"))
    threading.Thread(target=addon.load, name="memaid-start", daemon=True).start()
    return addon
