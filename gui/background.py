"""Runs a profile's learning on a worker thread, and other jobs that need what it has learned."""

from __future__ import annotations

import queue
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from aqt.qt import QTimer, qconnect

from ..learning.profile import Profile
from ..learning.profile_files import ProfileFiles
from ..learning.store import IntervalRecord
from ..scheduler.errors import Progress
from ..scheduler.model import Model
from ..scheduler.settings import Settings
from .training_banner import TrainingBanner
from .worker import Worker

T = TypeVar("T")
_CLOSING_WAIT = 0.3  # seconds, for a write in progress
_FIRST_LOOK_WAIT = 5  # seconds
_QUIET_MS = 30_000  # without an answer, after which a batch is not waited for


class BackgroundLearning:
    def __init__(
        self, worker: Worker, files: ProfileFiles, settings: Callable[[], Settings]
    ) -> None:
        self.worker = worker
        self.files = files
        self._settings = settings
        self.profile = Profile(files)  # see there for what the main thread may call
        self._cancel_training = threading.Event()
        self._banner = TrainingBanner(worker.mw, self._cancel_training.set)
        self._has_looked = threading.Event()  # at the log, or has tried to
        self._refreshing = False
        self._wanted: bool | None = None  # the refresh to run next; true if it is to be thorough
        self._records: deque[IntervalRecord] = deque()  # the worker takes them out
        self._answers_waiting = 0
        self._quiet = QTimer()
        self._quiet.setSingleShot(True)
        qconnect(self._quiet.timeout, self.catch_up)
        # In all, at the last look, and at the last thorough one.
        self._operations = self._operations_seen = self._operations_followed = 0
        self.changes = 0  # how often the collection or the settings may have changed
        self.after_learning: list[Callable[[], object]] = []  # called on the main thread

    def model_now(self) -> Model:
        """With no trends saved, as at the very first start, it waits for the log to be read."""
        if not self.profile.has_trends:
            self._has_looked.wait(_FIRST_LOOK_WAIT)
            self._has_looked.set()  # never twice
        return self.profile.model_now(self.worker.col, self._settings())

    def resume_training(self) -> None:
        self._cancel_training.clear()
        self.refresh()

    def after_answer(self, record: IntervalRecord | None) -> None:
        """Today's answers change no other card's intervals until they have been trained on, so
        they are followed in batches. Classic trains on each."""
        self._records += [record] if record else []
        self.changes += 1
        self._answers_waiting += 1
        model = self.profile.model
        if self._answers_waiting >= (model.policy.network.answers_per_batch if model else 1):
            self.catch_up()
        else:
            self._quiet.start(_QUIET_MS)

    def catch_up(self) -> None:
        """With any answers that are waiting."""
        if self._answers_waiting:
            self.refresh(thorough=False)

    def after_operation(self) -> None:
        """It may have changed anything. The whole log is compared once a job needs to know."""
        self._operations += 1
        self.refresh(thorough=False)

    def refresh(self, *, thorough: bool = True) -> None:
        """Follow the log, then train if that is due. Calls made meanwhile become one more run."""
        self.changes += 1
        self._answers_waiting = 0
        self._wanted = thorough or bool(self._wanted)
        self._start_refresh()

    def _start_refresh(self) -> None:
        if self._wanted is None or self._refreshing or not self.worker.col.db:
            return
        thorough = self._wanted
        self._refreshing = True
        self._wanted = None

        def learn() -> None:
            try:
                if self._follow(thorough=thorough).settings.enabled:
                    self.profile.train(self._training_progress)
            finally:
                self.worker.on_main(self._after_refresh)
                self.profile.rest()

        self.worker.submit(learn)

    def run(
        self,
        job: Callable[[Profile, Model], T],
        on_done: Callable[[T], object],
        on_error: Callable[[Exception], object] | None = None,
        *,
        thorough: bool = True,
        cancel: threading.Event | None = None,
    ) -> None:
        """After any training, and with the log followed first: thoroughly if that is asked for,
        or if there has been an operation since it last was."""

        def run() -> T:
            is_behind = self._operations != self._operations_followed
            try:
                return self._after_following(job, thorough=thorough or is_behind)
            finally:
                self.profile.rest()

        self.worker.submit(run, on_done, on_error, cancel)

    def wait_for(self, job: Callable[[Profile, Model], T], seconds: float) -> T | None:
        """Holds up the interface, so it is only for while Anki closes. None if time runs out."""
        self._cancel_training.set()
        results: queue.SimpleQueue[T | None] = queue.SimpleQueue()

        def run() -> None:
            try:
                results.put(self._after_following(job, thorough=True))
            finally:
                results.put(None)

        self.worker.submit(run)
        try:
            return results.get(timeout=seconds)
        except queue.Empty:
            return None

    def stop(self) -> None:
        self._quiet.stop()
        if self.worker.stop(_CLOSING_WAIT):
            self.profile.close(self._take_records())
        with suppress(RuntimeError):  # as Anki quits, it has gone with the main window
            self._banner.deleteLater()

    def _take_records(self) -> list[IntervalRecord]:
        return [self._records.popleft() for _ in range(len(self._records))]

    def _after_following(self, job: Callable[[Profile, Model], T], *, thorough: bool) -> T:
        self._follow(thorough=thorough)
        return job(self.profile, self.profile.model_for_tomorrow())

    def _follow(self, *, thorough: bool) -> Model:
        operations = self._operations
        progress = self.worker.progress(gently=True)
        thorough = thorough or not self.profile.model  # the first look takes in everything anyway
        try:
            # The settings are read on this thread, because a sync may hold the collection for long.
            model = self.profile.follow(
                self.worker.col,
                self._settings(),
                self._take_records(),
                thorough=thorough,
                only_answered=operations == self._operations_seen,
                progress=progress,
            )
        finally:
            self._has_looked.set()
        self._operations_seen = operations
        if thorough:
            self._operations_followed = operations
        return model

    def _after_refresh(self) -> None:
        self._banner.hide()
        self._refreshing = False
        self._start_refresh()
        for listener in self.after_learning:
            listener()

    def _training_progress(self, afresh: bool) -> Progress:
        show = self._banner.show_share if afresh else None
        return self.worker.progress(show, self._cancel_training)
