"""The Settings dialog's live table of the intervals that a typical card would get."""

from __future__ import annotations

from aqt.qt import QGridLayout, QLabel, Qt, QWidget

from ...learning.profile import Profile
from ...scheduler.grades import BUTTONS
from ...scheduler.intervals.intervals import Intervals
from ...scheduler.model import Model
from ...scheduler.settings import Settings
from ...scheduler.simulation.preview import good_run
from ..profile.session import Session
from ..shared.worker import LatestJob
from .reach_label import ReachLabel

_ANSWERS = ("Graduation", "1st review", "2nd review", "3rd review", "4th review")


class IntervalPreview(QWidget):
    def __init__(self, session: Session, decks_retention: float | None) -> None:
        super().__init__()
        self._session = session
        self._decks_retention = decks_retention
        self._settings = session.settings
        self._job = LatestJob()
        self._stopped = False
        self.reach = ReachLabel(session)
        self.cells = [[QLabel("…") for _ in BUTTONS] for _ in _ANSWERS]
        grid = QGridLayout(self)
        for column, button in enumerate(BUTTONS, start=1):
            grid.addWidget(QLabel(button.title()), 0, column, Qt.AlignmentFlag.AlignRight)
        for row, (answer, cells) in enumerate(zip(_ANSWERS, self.cells, strict=True), start=1):
            grid.addWidget(QLabel(answer), row, 0)
            for column, cell in enumerate(cells, start=1):
                grid.addWidget(cell, row, column, Qt.AlignmentFlag.AlignRight)

    def stop(self) -> None:
        self._stopped = True
        self._job.cancel()

    def refresh(self) -> None:
        if not self._stopped:
            self.show_for(self._settings)

    def show_for(self, settings: Settings) -> None:
        self.reach.clear()
        self._settings = settings
        cancel = self._job.start()
        progress = self._session.learning.worker.progress(cancel=cancel)
        retention = self._decks_retention or settings.desired_retention

        def work_out(profile: Profile, _saved: Model) -> tuple[Model, Intervals]:
            model = profile.model_under(settings, progress)
            return model, good_run(
                model.policy,
                model.predictor,
                today=model.today(),
                retention=retention,
                days=len(_ANSWERS),
            )

        def show(result: tuple[Model, Intervals]) -> None:
            model, run = result
            self.reach.check(model, retention, cancel)
            for cells, intervals in zip(self.cells, run.days.tolist(), strict=True):
                for cell, interval in zip(cells, intervals, strict=True):
                    cell.setText(f"{interval:,} d")

        self._session.learning.run(work_out, show, cancel=cancel)
