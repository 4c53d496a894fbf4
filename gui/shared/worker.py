"""A background thread that runs jobs in order.

Anki's own queue for collection work will not do: an answer would wait behind training.
"""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from anki.collection import Collection
from aqt.main import AnkiQt

from ...scheduler.errors import CancelledError, Progress
from . import memory

T = TypeVar("T")
_UPDATES_A_SECOND = 10
_LARGE_JOB = 0.1  # seconds
_WORK_BETWEEN_PAUSES = 0.005  # seconds
_PAUSE = 0.002  # seconds


class LatestJob:
    """For work of which only the latest request matters."""

    def __init__(self) -> None:
        self._cancel = threading.Event()

    def start(self) -> threading.Event:
        """Cancels the job before, and returns the flag that will cancel this one."""
        self.cancel()
        self._cancel = threading.Event()
        return self._cancel

    def cancel(self) -> None:
        self._cancel.set()


class Worker:
    """It stops by itself once Anki has closed its collection."""

    def __init__(
        self, mw: AnkiQt, col: Collection, on_error: Callable[[Exception], object]
    ) -> None:
        self.mw = mw
        self.col = col
        self.fail = on_error
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._pending = 0
        self._told_to_stop = False
        # A daemon, so that Anki can quit in the middle of a job.
        self._thread = threading.Thread(target=self._run, name="memaid", daemon=True)
        self._thread.start()

    @property
    def is_idle(self) -> bool:
        return not self._pending

    @property
    def _stopped(self) -> bool:
        return self._told_to_stop or self.mw.col is not self.col

    def submit(
        self,
        job: Callable[[], T],
        on_done: Callable[[T], object] | None = None,
        on_error: Callable[[Exception], object] | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        """The callbacks run on the main thread, unless the job is cancelled or the worker stops."""
        cancel = cancel or threading.Event()

        def finish(callback: Callable[[], object]) -> None:
            try:
                if not cancel.is_set():
                    callback()
            finally:
                self._pending -= 1

        def run() -> None:
            try:
                if cancel.is_set():
                    raise CancelledError
                result = job()
                self.on_main(lambda: finish(lambda: on_done and on_done(result)))
            except CancelledError:
                self.on_main(lambda: finish(lambda: None))
            except Exception as error:
                failure = error
                self.on_main(lambda: finish(lambda: (on_error or self.fail)(failure)))

        self._pending += 1
        self._jobs.put(run)

    def on_main(self, callback: Callable[[], object]) -> None:
        """Any thread may call."""

        def run() -> None:
            try:
                if not self._stopped:
                    callback()
            except Exception as error:
                self.fail(error)

        if not self._stopped:
            self.mw.taskman.run_on_main(run)

    def progress(
        self,
        show: Callable[[float], object] | None = None,
        cancel: threading.Event | None = None,
        *,
        gently: bool = False,
    ) -> Progress:
        """For a job to call. `show` runs on the main thread.

        A job that reads page after page holds the collection's lock nearly all the time.
        `gently` pauses now and then, and lets the interface in.
        """
        last_shown = 0.0
        last_pause = time.monotonic()

        def report(share: float) -> None:
            nonlocal last_shown, last_pause
            if self._stopped or (cancel and cancel.is_set()):
                raise CancelledError
            if gently and time.monotonic() - last_pause > _WORK_BETWEEN_PAUSES:
                time.sleep(_PAUSE)
                last_pause = time.monotonic()
            if show and (now := time.monotonic()) - last_shown > 1 / _UPDATES_A_SECOND:
                last_shown = now
                self.on_main(lambda: (cancel and cancel.is_set()) or show(share))

        return report

    def stop(self, wait: float = 0.0) -> bool:
        """Returns whether its thread has ended."""
        self._told_to_stop = True
        self._jobs.put(None)
        self._thread.join(wait)
        return not self._thread.is_alive()

    def _run(self) -> None:
        while (job := self._jobs.get()) and not self._stopped:
            began = time.thread_time()
            job()
            del job  # or all that it worked on would stay in memory until the next
            if time.thread_time() - began > _LARGE_JOB:
                memory.trim()
        memory.trim()  # a window's worker ends as the window lets go of what it read
