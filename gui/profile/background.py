"""Runs a profile's learning on a worker thread, and other jobs that need what it has learned."""

from __future__ import annotations

import queue
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from aqt.qt import QTimer, qconnect

from ...learning.changes import Change, PendingChanges, Revision
from ...learning.profile import Profile
from ...learning.profile_files import ProfileFiles
from ...learning.store import IntervalRecord
from ...scheduler.errors import Progress
from ...scheduler.model import Model
from ...scheduler.settings import Settings
from ..shared.worker import Worker
from .training_banner import TrainingBanner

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
        self._pending = PendingChanges()
        self._records: deque[IntervalRecord] = deque()  # the worker takes them out
        self._is_queued = False  # whether a run of learning has yet to start
        self._batch = 0  # answers since learning was last asked for
        self._quiet = QTimer()
        self._quiet.setSingleShot(True)
        qconnect(self._quiet.timeout, self.end_batch)
        self.after_learning: list[Callable[[], object]] = []  # called on the main thread

    def model_now(self) -> Model:
        """With no trends saved, as at the very first start, it waits for the log to be read."""
        if not self.profile.has_trends:
            self._has_looked.wait(_FIRST_LOOK_WAIT)
            self._has_looked.set()  # never twice
        return self.profile.model_now(self.worker.col, self._settings())

    def is_current(self, revision: Revision) -> bool:
        """Whether what was worked out at that revision is still true. Any thread may call."""
        return not self._pending and revision is self.profile.follower.revision

    def resume_training(self) -> None:
        self._cancel_training.clear()
        self.after_change(Change.ANYTHING)

    def after_change(self, change: Change) -> None:
        self._pending.add(change)
        self._learn_soon()

    def after_answer(self, record: IntervalRecord | None) -> None:
        """Today's answers change no other card's intervals until they have been trained on, so
        they are followed in batches. Classic trains on each."""
        self._records += [record] if record else []
        self._pending.add(Change.ANSWERS)
        self._batch += 1
        model = self.profile.model
        if self._batch >= (model.policy.network.answers_per_batch if model else 1):
            self._learn_soon()
        else:
            self._quiet.start(_QUIET_MS)

    def end_batch(self) -> None:
        """Learns from any answers that are waiting."""
        if self._batch:
            self._learn_soon()

    def run(
        self,
        job: Callable[[Profile, Model], T],
        on_done: Callable[[T], object],
        on_error: Callable[[Exception], object] | None = None,
        *,
        assume: Change | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        """After any training, and with the log followed first. A job may `assume` a change that
        no hook has told of."""

        def run() -> T:
            try:
                return self._after_following(job)
            finally:
                self.profile.rest()

        if assume is not None:
            self._pending.add(assume)
        self.worker.submit(run, on_done, on_error, cancel)

    def wait_for(self, job: Callable[[Profile, Model], T], seconds: float) -> T | None:
        """Holds up the interface, so it is only for while Anki closes. None if time runs out."""
        self._cancel_training.set()
        results: queue.SimpleQueue[T | None] = queue.SimpleQueue()

        def run() -> None:
            try:
                results.put(self._after_following(job))
            finally:
                results.put(None)

        self._pending.add(Change.ANYTHING)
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

    def _learn_soon(self) -> None:
        self._batch = 0
        if not self._is_queued:
            self._is_queued = True
            self.worker.submit(self._learn)

    def _learn(self) -> None:
        """Follows the log, then trains if that is due."""
        self._is_queued = False
        if not self.worker.col.db:  # closed for a full sync, whose end is a change of its own
            return
        try:
            if self._follow(for_job=False).settings.enabled:
                self.profile.train(self._training_progress)
        finally:
            self.worker.on_main(self._tell_listeners)
            self.profile.rest()

    def _after_following(self, job: Callable[[Profile, Model], T]) -> T:
        self._follow(for_job=True)
        return job(self.profile, self.profile.model_for_tomorrow())

    def _follow(self, *, for_job: bool) -> Model:
        try:
            with self._pending.take(for_job=for_job) as change:
                return self.profile.follow(
                    self.worker.col,
                    self._settings(),  # on this thread, as a sync may hold the collection for long
                    self._take_records(),
                    change=change,
                    progress=self.worker.progress(gently=True),
                )
        finally:
            self._has_looked.set()

    def _tell_listeners(self) -> None:
        self._banner.hide()
        for listener in self.after_learning:
            listener()

    def _training_progress(self, afresh: bool) -> Progress:
        show = self._banner.show_share if afresh else None
        return self.worker.progress(show, self._cancel_training)
