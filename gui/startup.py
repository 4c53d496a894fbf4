"""What runs while Anki starts. It is little: numpy and all that needs it load on another thread."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from aqt import gui_hooks
from aqt.addons import AddonManager
from aqt.main import AnkiQt
from aqt.qt import QMenu, qconnect

from ..collection.yielding_writes import prepare_yielding_writes
from .config_file import ConfigFile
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
        self.config = ConfigFile(self.folder)
        self.logger = mw.addonManager.get_logger(module)
        self.notices = Notices(mw)
        self.features: Features | None = None
        self._problem = "MemAid is still starting. Try again in a moment."

    @property
    def is_installed(self) -> bool:
        """Anki leaves a deleted add-on running until it restarts."""
        return (self.folder / "__init__.py").exists()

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

    def run(self, command: str) -> None:
        if self.features:
            self.features.run(command)
        else:
            show_message(self.mw, self._problem)

    def before_update(self, _manager: AddonManager, module: str) -> None:
        if module == self.module:
            self.config.preserve_edits()

    def load(self) -> None:
        """Runs on a background thread."""
        from ..bundled_numpy import NoBundledNumpyError, load_numpy

        try:
            load_numpy(self.folder, Path(self.mw.pm.base, "memaid-numpy"))
            features = importlib.import_module(".features", __package__).Features
        except Exception as error:
            self.logger.exception("could not start")
            remedy = "this is put right. MemAid tries again at each start"
            if isinstance(error, NoBundledNumpyError):
                remedy = "you install a MemAid that suits this version of Anki"
            self._problem = (
                f"MemAid could not start: {error}. "
                f"Anki schedules your cards as usual until {remedy}."
            )
            self.notices.once("start", self._problem)
        else:
            self.mw.taskman.run_on_main(lambda: setattr(self, "features", features(self)))


def start(mw: AnkiQt, module: str) -> Addon | None:
    """None if another installed copy is running."""
    if running := mw.findChild(QMenu, "memaid"):
        Notices(mw).once(
            "twice",
            f"MemAid is installed twice, in the folders {running.property('folder')} and {module}. "
            "Only the first runs. Delete or disable one of them in Tools → Add-ons. Each keeps "
            "its own learned network, and can learn it again from your review log.",
        )
        return None
    addon = Addon(mw, module)

    def command(name: str) -> Callable[[], None]:
        run = addon.guarded(partial(addon.run, name))
        return lambda: run()  # Qt would pass on whether the action is ticked

    menu = QMenu("MemAid", mw)
    menu.setObjectName("memaid")
    menu.setProperty("folder", module)
    for name in _MENU:
        if not name:
            menu.addSeparator()
        elif action := menu.addAction(name):
            # macOS would otherwise take "Settings" for the application's own preferences.
            action.setMenuRole(action.MenuRole.NoRole)
            qconnect(action.triggered, command(name))
    mw.form.menuTools.addMenu(menu)
    mw.addonManager.setConfigAction(module, command("Settings"))
    gui_hooks.addon_manager_will_install_addon.append(addon.guarded(addon.before_update))
    # At these moments there is nothing to undo, so a later Reschedule need not clear the queue.
    for hook in (gui_hooks.collection_did_load, gui_hooks.collection_did_temporarily_close):
        hook.append(addon.guarded(prepare_yielding_writes))
    threading.Thread(target=addon.load, name="memaid-start", daemon=True).start()
    return addon
