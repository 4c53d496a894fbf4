"""The Settings dialog's live table of the intervals that a typical card would get."""

from __future__ import annotations

import threading
from dataclasses import replace

from aqt.qt import QGridLayout, QLabel, Qt, QWidget

from ..collection.learner import Learner
from ..scheduler.grades import BUTTONS, GOOD
from ..scheduler.settings import Settings
from ..scheduler.simulation import ladder
from .session import Session

_ANSWERS = ("New card", "1st review", "2nd review", "3rd review", "4th review")


class IntervalPreview(QWidget):
    def __init__(self, session: Session, decks_retention: float | None) -> None:
        super().__init__()
        self._session, self._decks_retention = session, decks_retention
        self._settings = session.settings
        self._outdated = threading.Event()
        self._stopped = False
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
        self._outdated.set()

    def refresh(self) -> None:
        if not self._stopped:
            self.show_for(self._settings)

    def show_for(self, settings: Settings) -> None:
        self._outdated.set()
        self._settings, self._outdated = settings, threading.Event()
        outdated = self._outdated
        progress = self._session.worker.progress(cancel=outdated)

        def work_out(learner: Learner) -> list[list[int]]:
            assert learner.knowledge
            network = learner.network_under(settings, progress)
            planner = replace(learner.knowledge.planner(settings), network=network)
            retention = self._decks_retention or settings.desired_retention
            days: list[list[int]] = ladder(planner, [GOOD] * len(_ANSWERS), retention).days.tolist()
            return days

        def show(days: list[list[int]]) -> None:
            if not outdated.is_set():
                for cells, intervals in zip(self.cells, days, strict=True):
                    for cell, interval in zip(cells, intervals, strict=True):
                        cell.setText(f"{interval:,} d")

        self._session.with_learner(work_out, show, thorough=False)
