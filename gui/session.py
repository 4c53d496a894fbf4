"""MemAid for one open collection: its settings, and the learning that goes on in the background."""

from __future__ import annotations

import queue
import sqlite3
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import aqt
from aqt.addons import AddonMeta
from aqt.qt import QDialog, Qt, qconnect

from ..collection.learner import Knowledge, Learner
from ..collection.profile_files import ProfileFiles
from ..collection.saved_settings import keep_later_settings, load_settings, save_settings
from ..collection.store import Choice
from ..scheduler.days import now_ms
from ..scheduler.errors import InputError, Progress
from ..scheduler.settings import Settings
from .notices import Notices
from .training_banner import TrainingBanner
from .worker import Worker

if TYPE_CHECKING:
    from .startup import Addon

T = TypeVar("T")
Window = TypeVar("Window", bound=QDialog)
_CLOSING_WAIT = 0.3  # seconds, for a write in progress


class Session:
    def __init__(self, addon: Addon) -> None:
        self.mw, self.logger, self._addon = addon.mw, addon.logger, addon
        assert addon.mw.col
        self.col = addon.mw.col
        self.notices = Notices(self.mw)
        self.worker = self.new_worker()
        self.identity: dict[str, Any] = (self.mw.pm.profile or {}).get("memaid") or {
            "version": 1,
            "id": uuid.uuid4().hex[:12],
            "since": now_ms(),
            "told": [],
            "settings": None,
        }
        self.files = ProfileFiles(addon.folder / "user_files" / self.identity["id"], self._tell)
        self.defaults = self._read_defaults()
        self._windows: dict[str, QDialog] = {}
        self._cancel_training = threading.Event()
        self._banner = TrainingBanner(self.mw, self._cancel_training.set)
        self._ready: Learner | None = None
        self._refreshing = False
        self._wanted: bool | None = None  # the refresh to run next; true if it is to be thorough
        self._choices: list[Choice] = []

    @property
    def is_current(self) -> bool:
        """Any thread may ask."""
        return self.mw.col is self.col

    def new_worker(self) -> Worker:
        return Worker(self.mw, self.col, self.report_fault)

    @property
    def knowledge(self) -> Knowledge | None:
        """None until the log has been read."""
        return self._ready.knowledge if self._ready else None

    @property
    def settings(self) -> Settings:
        """Read each time, because a sync can change them. Any thread may call."""
        try:
            return load_settings(self.col, self.defaults)
        except InputError as error:
            self.notices.once(
                "settings",
                f"{error} Anki schedules your cards until you save MemAid's Settings again.",
            )
            return Settings(enabled=False)

    @cached_property
    def other_addons(self) -> list[AddonMeta]:
        """Those loaded at start-up; a change takes a restart."""
        return [
            a for a in self.mw.addonManager.all_addon_meta() if a.dir_name != self._addon.module
        ]

    def save(self, settings: Settings) -> None:
        save_settings(self.col, settings, self.defaults)
        self.guard_settings()
        self.resume_training()

    def guard_settings(self) -> None:
        self.remember(settings=keep_later_settings(self.col, self.identity["settings"]))

    def remember(self, **facts: object) -> None:
        """With the profile's preferences, which survive a rename and do not sync."""
        assert self.mw.pm.profile is not None
        if self.is_current and self.mw.pm.profile.get("memaid") != self.identity | facts:
            self.identity = self.mw.pm.profile["memaid"] = self.identity | facts
            with suppress(sqlite3.Error):  # on a full disk; Anki tries again when it closes
                self.mw.pm.save()

    def resume_training(self) -> None:
        self._cancel_training.clear()
        self.refresh()

    def record(self, choice: Choice | None) -> None:
        """After each answer in the reviewer."""
        self._choices += [choice] if choice else []
        self.refresh(thorough=False)

    def refresh(self, *, thorough: bool = True) -> None:
        """Follow the log, then train if that is due. Calls made meanwhile become one more run."""
        self._wanted = thorough or bool(self._wanted)
        if self._refreshing or not self.col.db:
            return
        choices, thorough = self._choices, self._wanted
        self._refreshing, self._wanted, self._choices = True, None, []

        def learn() -> None:
            try:
                # Read here, because a sync may hold the collection for a long time.
                settings, progress = self.settings, self.worker.progress(gently=True)
                self._learner.follow(
                    self.col, settings, choices, thorough=thorough, progress=progress
                )
                self._ready = self._learner
                if settings.enabled:
                    self._learner.train(self._training_progress)
            finally:
                self.worker.on_main(self._after_refresh)

        self.worker.submit(learn)

    def with_learner(
        self,
        job: Callable[[Learner], T],
        on_done: Callable[[T], object],
        on_error: Callable[[Exception], object] | None = None,
        *,
        thorough: bool = True,
    ) -> None:
        """Run a job in the background, after any training, on a learner that is up to date."""
        settings = self.settings

        def run() -> T:
            self._learner.follow(
                self.col, settings, thorough=thorough, progress=self.worker.progress(gently=True)
            )
            return job(self._learner)

        self.worker.submit(run, on_done, on_error)

    def wait_for(self, job: Callable[[Learner], T], seconds: float) -> T | None:
        """Holds up the interface, so it is only for while Anki closes. None if time runs out."""
        self._cancel_training.set()
        results: queue.SimpleQueue[T | None] = queue.SimpleQueue()

        def run() -> None:
            try:
                results.put(job(self._learner))
            finally:
                results.put(None)

        self.worker.submit(run)
        try:
            return results.get(timeout=seconds)
        except queue.Empty:
            return None

    def show_window(self, kind: Callable[[Session], Window]) -> Window:
        """There is at most one of each kind. Anki closes it before it closes the collection."""
        name = f"MemAid{cast(type, kind).__name__}"

        def forget() -> None:
            self._windows.pop(name, None)
            aqt.dialogs.markClosed(name)

        if name not in self._windows:
            window = self._windows[name] = kind(self)
            window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            window.silentlyClose = True  # type: ignore[attr-defined]
            aqt.dialogs.register_dialog(name, kind, window)
            qconnect(window.finished, forget)
        shown = cast(Window, self._windows[name])
        shown.show()
        shown.raise_()
        shown.activateWindow()
        return shown

    def report_fault(self, error: Exception) -> None:
        if self.col.db:  # otherwise the collection was closed under a background job
            self._addon.report_fault(error)

    def close(self) -> None:
        for window in list(self._windows.values()):
            window.reject()
        self.worker.stop(_CLOSING_WAIT)
        with suppress(RuntimeError):  # as Anki quits, it has gone with the main window
            self._banner.deleteLater()

    def _tell(self, topic: str, text: str) -> None:
        if self._addon.is_installed:  # if not, its files are missing because the person wished it
            self.notices.once(topic, text)

    @cached_property
    def _learner(self) -> Learner:
        """For the worker's thread only."""
        return Learner(self.files)

    def _after_refresh(self) -> None:
        self._banner.hide()
        self._refreshing = False
        if self._wanted is not None:
            self.refresh(thorough=False)

    def _training_progress(self, afresh: bool) -> Progress:
        return self.worker.progress(
            self._banner.show_share if afresh else None, self._cancel_training
        )

    def _read_defaults(self) -> Settings:
        try:
            in_anki = self.mw.addonManager.addonMeta(self._addon.module).get("config", {})
            return self._addon.config.read().overridden(in_anki)
        except (InputError, OSError) as error:
            self.notices.once(
                "config", f"MemAid refused its config file and uses the standard defaults. {error}"
            )
            return Settings()
