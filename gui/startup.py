"""What runs while Anki starts. It is little: numpy and all that needs it load on another thread."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from aqt import gui_hooks
from aqt.main import AnkiQt
from aqt.qt import QMenu, qconnect

from ..collection.yielding_writes import prepare_yielding_writes
from .shared.addon import Addon
from .shared.notices import Notices, show_message

if TYPE_CHECKING:
    from .hooks import Hooks

_LONGEST_WAIT = 5  # seconds; unpacking numpy at the very first start can take longer
_MENU = (
    "Plan",
    "Study Extra",
    "Report",
    "Settings",
    "Hand Back to Anki",
    "",
    "Export Network",
    "Import Network",
    "Export Samples",
)


class Loader:
    """Stands in for MemAid's hooks until they have loaded."""

    def __init__(self, addon: Addon) -> None:
        self.addon = addon
        self.hooks: Hooks | None = None
        self._problem = "MemAid is still starting. Try again in a moment."
        self._loaded: Callable[[Addon], Hooks] | None = None
        self._thread = threading.Thread(target=self._load, name="memaid-start", daemon=True)
        self._thread.start()

    def before_changing_screen(self, new_state: str, _old_state: str) -> None:
        """Someone who is quicker than numpy waits for it, so that their first card is MemAid's."""
        if new_state == "review" and not self.hooks:
            self._thread.join(_LONGEST_WAIT)
            self._connect()

    def run(self, command: str) -> None:
        if self.hooks:
            self.hooks.run(command)
        else:
            show_message(self.addon.mw, self._problem)

    def _connect(self) -> None:
        if self._loaded and not self.hooks:
            self.hooks = self._loaded(self.addon)

    def _load(self) -> None:
        """Runs on a background thread."""
        from ..bundled_numpy import (
            NoBundledNumpyError,
            OtherPlatformError,
            load_numpy,
            this_platform,
        )

        addon = self.addon
        try:
            load_numpy(addon.folder, Path(addon.mw.pm.base, "memaid-numpy"))
            self._loaded = importlib.import_module(".hooks", __package__).Hooks
        except Exception as error:
            addon.logger.exception("could not start")
            remedy = "this is put right. MemAid tries again at each start"
            if isinstance(error, OtherPlatformError):
                remedy = f"you install the file whose name ends in {this_platform()}.ankiaddon"
            elif isinstance(error, NoBundledNumpyError):
                remedy = "you install a newer MemAid, or numpy for the Python that runs Anki"
            self._problem = (
                f"MemAid could not start: {error}. "
                f"Anki schedules your cards as usual until {remedy}."
            )
            addon.notices.once("start", self._problem)
        else:
            addon.mw.taskman.run_on_main(self._connect)


def start(mw: AnkiQt, module: str) -> Loader | None:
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
    loader = Loader(addon)

    def command(name: str) -> Callable[[], None]:
        run = addon.guarded(partial(loader.run, name))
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
    gui_hooks.state_will_change.append(addon.guarded(loader.before_changing_screen))
    return loader
