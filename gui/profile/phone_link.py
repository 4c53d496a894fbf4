"""Keeps the script for phones installed and fresh while `phones` is on, and offers it once."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from functools import partial

from aqt.qt import QMessageBox, QTimer, qconnect

from ...collection.custom_scheduling import has_loader, set_loader
from ...learning.profile import Profile
from ...phones.publishing import is_published, publish, withdraw
from ...phones.status import answers_elsewhere
from ...scheduler.errors import Progress, no_progress
from ...scheduler.history.days import now_ms
from ...scheduler.model import Model
from ..shared.notices import show_message
from ..shared.worker import LatestJob
from .background import BackgroundLearning
from .preferences import ProfilePreferences
from .settings import ProfileSettings

_LEAST_DELAY = 2.0  # seconds of quiet before the file is made again
_DELAY_PER_EXPORT = 60  # so that on a large collection it takes little of the time
_CLOSING_WAIT = 10
_OFFER = (
    "You also study on another device, where Anki sets the intervals. MemAid can schedule there "
    "too, on AnkiDroid and AnkiMobile: it adds a few lines to your custom scheduling and one file "
    "to your media, and changes no card. The switch is in Tools → MemAid → Settings."
)


class PhoneLink:
    def __init__(
        self,
        learning: BackgroundLearning,
        preferences: ProfilePreferences,
        settings: ProfileSettings,
    ) -> None:
        self._learning = learning
        self._preferences = preferences
        self._settings = settings
        self._mw = learning.worker.mw
        self._col = learning.worker.col
        self._job = LatestJob()
        self._delay = _LEAST_DELAY
        self._timer = QTimer()
        self._timer.setSingleShot(True)
        qconnect(self._timer.timeout, self._export)
        self._send_when_written = False

    def after_change(self) -> None:
        """After anything that may have changed the cards, the options or the loader."""
        if self._keep_loader():
            self._timer.start(round(1000 * self._delay))

    def after_editing(self) -> None:
        """After a change to tags, fields or flags, which matters only to an exam's search."""
        settings = self._settings.read()
        if settings.phones and any(exam.search for exam in settings.exams):
            self.after_change()

    def export_now(self, *, then_send: bool = False) -> None:
        if self._keep_loader():
            self._send_when_written |= then_send
            self._export()

    def before_sync(self) -> None:
        """Anki disables its window to close, and then no later sync can carry the file."""
        if self._keep_loader() and not self._mw.isEnabled():
            self._timer.stop()
            self._learning.wait_for(partial(self._publish, no_progress), _CLOSING_WAIT)

    def withdraw(self) -> None:
        self.stop()
        withdraw(self._col)

    def stop(self) -> None:
        self._timer.stop()
        self._job.cancel()

    def look_for_other_device(
        self, then: Callable[[bool], object], cancel: threading.Event | None = None
    ) -> None:
        """Tells `then` whether cards were lately answered elsewhere, and scheduled by Anki."""

        def look(profile: Profile, model: Model) -> bool:
            if model.settings.phones or not model.settings.enabled:
                return False
            since = self._preferences.get("since")
            return answers_elsewhere(self._col, profile.follower.samples, since=since).without > 0

        self._learning.run(look, then, cancel=cancel)

    def offer_once(self, accept: Callable[[], object]) -> None:
        def offer(has_other_device: bool) -> None:
            if has_other_device and not self._preferences.get("phones_offered"):
                self._preferences.remember(phones_offered=True)
                box = show_message(self._mw, _OFFER, is_warning=False)
                box.setStandardButtons(QMessageBox.StandardButton.NoButton)
                box.addButton("Not Now", QMessageBox.ButtonRole.RejectRole)
                if yes := box.addButton("Schedule There Too", QMessageBox.ButtonRole.AcceptRole):
                    qconnect(yes.clicked, lambda: accept())

        if not self._preferences.get("phones_offered"):
            self.look_for_other_device(offer)

    def _keep_loader(self) -> bool:
        """Returns whether phones are on. A sync or the deck options can bring back older code."""
        settings = self._settings.read()
        since = self._preferences.get("phones_since")
        if settings.enabled and settings.phones:
            self._preferences.remember(
                phones_offered=True, phones_since=since or now_ms(), phones_used=True
            )
            set_loader(self._col, present=True)
            return True
        if not settings.enabled and self._settings.fault():
            return False  # they may well say that phones are on
        # If phones were never on here, a working file is another desktop's business.
        is_stray = has_loader(self._col) and not is_published(self._col)
        if is_stray or self._preferences.get("phones_used"):
            self._preferences.remember(phones_since=None)
            self.withdraw()
        return False

    def _export(self) -> None:
        if not self._col.db:
            return
        self._timer.stop()
        progress = self._learning.worker.progress(cancel=(cancel := self._job.start()), gently=True)
        self._learning.run(partial(self._publish, progress), self._send, cancel=cancel)

    def _publish(self, progress: Progress, profile: Profile, model: Model) -> bool:
        began = time.monotonic()
        changed = publish(
            self._col,
            model,
            profile.history(),
            author=self._preferences.get("id"),
            progress=progress,
        )
        self._delay = max(_LEAST_DELAY, _DELAY_PER_EXPORT * (time.monotonic() - began))
        return changed

    def _send(self, changed: bool) -> None:
        """The sync that has just run started on the media before the file was ready."""
        wanted = self._send_when_written and changed
        self._send_when_written = False
        if wanted and self._mw.media_syncer.is_syncing():
            self._send_when_written = True
            self._mw.progress.single_shot(500, lambda: self._send(True), False)
        elif wanted and self._mw.col is self._col and self._mw.isEnabled():
            # The sync may have failed, and Anki has then said so already.
            self._mw.media_syncer.start(is_periodic_sync=True)
