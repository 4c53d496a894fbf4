"""Shows what the latest of some background jobs came to."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from aqt.qt import QDialog, QProgressBar, QVBoxLayout, QWidget, qconnect

from ...learning.profile import Profile
from ...report.blocks import verdict
from ...scheduler.errors import InputError, Progress
from ...scheduler.model import Model
from ..profile.session import Session
from ..shared.widgets import PageView
from ..shared.worker import LatestJob

T = TypeVar("T")


class PreviewPane(QWidget):
    def __init__(self, dialog: QDialog, session: Session) -> None:
        super().__init__(dialog)
        self._session = session
        self._job = LatestJob()
        self.web = PageView(dialog)
        self._bar = QProgressBar()
        self._bar.setRange(0, 0)
        self._bar.setFixedHeight(4)
        self._bar.setTextVisible(False)
        policy = self._bar.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._bar.setSizePolicy(policy)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self._bar)
        column.addWidget(self.web, stretch=1)
        qconnect(dialog.finished, self._job.cancel)

    def work_out(
        self,
        job: Callable[[Profile, Model, Progress], T],
        then: Callable[[T], object],
        *,
        quietly: bool = False,
    ) -> None:
        """Cancels the job before. `job` runs on the worker's thread."""
        learning = self._session.learning
        cancel = self._job.start()
        progress = learning.worker.progress(cancel=cancel)
        self._bar.setVisible(not quietly)

        def done(result: T) -> None:
            self._bar.hide()
            then(result)

        learning.run(
            lambda profile, model: job(profile, model, progress), done, self.refuse, cancel=cancel
        )

    def cancel(self) -> None:
        self._job.cancel()
        self._bar.hide()

    def refuse(self, error: Exception) -> None:
        self.cancel()
        if isinstance(error, InputError):
            self.web.show_blocks("", [verdict(str(error))])
        else:
            self.web.show_blocks("", [verdict("The preview could not be worked out.")])
            self._session.report_fault(error)
