"""MemAid's parts for one open collection, which hooks and windows reach through here."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from anki.collection import Collection

from ...collection.answering import Decision, decide
from ...learning.changes import Change
from ...learning.profile_files import ProfileFiles
from ...scheduler.errors import InputError
from ...scheduler.model import Model
from ...scheduler.settings import Settings
from ..shared.addon import Addon
from ..shared.notices import Notices, show_message
from ..shared.windows import Window, Windows
from ..shared.worker import Worker
from .background import BackgroundLearning
from .day_plan import DayPlan
from .phone_link import PhoneLink
from .preferences import ProfilePreferences
from .recalls import LiveRecalls
from .settings import ProfileSettings


class Session:
    def __init__(self, addon: Addon, col: Collection, run_command: Callable[[str], object]) -> None:
        self.run_command = run_command  # one of the menu's
        self.addon = addon
        self.mw = addon.mw
        self.col = col
        self.notices = Notices(self.mw)
        self.preferences = ProfilePreferences(self.mw)
        self.stored_settings = ProfileSettings(addon, col, self.preferences, self.notices)
        files = ProfileFiles(addon.folder / "user_files" / self.preferences.get("id"), self._tell)
        self.learning = BackgroundLearning(self.new_worker(), files, self.stored_settings.read)
        self.recalls = LiveRecalls(self.learning)
        self.phones = PhoneLink(self.learning, self.preferences, self.stored_settings)
        self.day_plan = DayPlan(self.learning, self.stored_settings)
        self.replaced_retentions: dict[int, float] = {}  # by preset, for Undo to put back
        self.is_sending_config = False  # true during the one sync that follows another
        self._windows = Windows()

    @property
    def is_current(self) -> bool:
        return self.mw.col is self.col

    @property
    def settings(self) -> Settings:
        return self.stored_settings.read()

    @property
    def model(self) -> Model:
        """With the settings as they are now."""
        return self.learning.model_now()

    def decide(self, card_id: int, model: Model) -> Decision:
        return decide(self.col, card_id, model)

    def save(self, settings: Settings, *, shown: Settings | None = None) -> bool:
        """Returns whether they were saved. If not, a message has said why.

        A window gives the settings that it has `shown`, so that a sync since then is not undone.
        """
        try:
            self.stored_settings.save(settings, shown)
        except InputError as error:
            parent = self.mw.app.activeModalWidget() or self.mw
            show_message(parent, f"Nothing was saved. {error}")
            return False
        self.after_saving()
        return True

    def after_saving(self) -> None:
        """On the main thread, also once an operation that called `save_undoably` has ended."""
        self.stored_settings.reconcile()
        self.learning.resume_training()
        self.phones.export_now()

    def after_operation(self) -> None:
        self.stored_settings.follow_undo()
        self.learning.after_change(Change.OPERATION)
        self.phones.after_change()

    def new_worker(self) -> Worker:
        return Worker(self.mw, self.col, self.report_fault)

    def show_window(self, kind: Callable[[Session], Window]) -> Window:
        return self._windows.show(cast(type[Window], kind), lambda: kind(self))

    def report_fault(self, error: Exception) -> None:
        if self.col.db:  # otherwise the collection was closed under a background job
            self.addon.report_fault(error)

    def close(self) -> None:
        self._windows.close_all()
        self.phones.stop()
        self.day_plan.stop()
        self.learning.stop()
        if self.is_current and self.col.db and not self.addon.is_installed:
            self.phones.withdraw()

    def _tell(self, topic: str, text: str) -> None:
        if self.addon.is_installed:  # if not, its files are missing because the person wished it
            self.notices.once(topic, text)
