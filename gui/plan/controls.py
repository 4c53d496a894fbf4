"""What a person gives Plan: minutes, exams, days off, and whether to reschedule."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from typing import Any

from aqt.qt import QCheckBox, QHBoxLayout, QSpinBox, QVBoxLayout, QWidget, pyqtSignal, qconnect

from ...collection.review_log import study_day
from ...collection.study_time import reviews_a_day
from ...learning.planner import Rescheduling
from ...report.blocks import counted
from ...scheduler.settings import MINUTES_RANGE, Settings
from ..profile.session import Session
from ..shared.scope_box import ScopeBox
from ..shared.widgets import plain_label
from .days_off_box import DaysOffBox
from .exams_box import ExamsBox
from .list_box import heading

_NO_LIMIT = 0
_BETWEEN_PARTS = 14  # pixels


class PlanControls(QWidget):
    changed = pyqtSignal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.shown = settings = session.settings
        self._switches: dict[str, Any] = {}
        today = date.fromordinal(study_day(session.col))
        self.minutes = QSpinBox()
        self.minutes.setRange(_NO_LIMIT, MINUTES_RANGE[1])
        self.minutes.setSpecialValueText("No limit")
        self.minutes.setToolTip("For all decks together. Enter 0 for no limit.")
        self.minutes.setValue(round(settings.minutes_per_day or _NO_LIMIT))
        self._as_reviews = plain_label()
        self.exams = ExamsBox(session.col, settings.exams, today)
        self.days_off = DaysOffBox(settings.days_off, today)
        self.reschedule = QCheckBox("Reschedule")
        self.reschedule.setStyleSheet("font-weight: bold")
        self.scope = ScopeBox(session.col)
        self.scope.setMinimumContentsLength(16)
        self.elsewhere = QCheckBox("Only cards last answered without MemAid")

        time = QHBoxLayout()
        time.addWidget(self.minutes)
        time.addWidget(self._as_reviews, stretch=1)
        column = QVBoxLayout(self)
        column.addWidget(heading("Minutes a day"))
        column.addLayout(time)
        for part in (self.exams, self.days_off, self.reschedule):
            column.addSpacing(_BETWEEN_PARTS)
            column.addWidget(part)
        column.addWidget(
            plain_label("Give cards the dates that MemAid would have chosen for them.")
        )
        column.addWidget(self.scope)
        column.addWidget(self.elsewhere)
        column.addStretch(1)
        for signal in (
            self.minutes.valueChanged,
            self.exams.changed,
            self.days_off.changed,
            self.reschedule.toggled,
            self.scope.changed,
            self.elsewhere.toggled,
        ):
            qconnect(signal, self._after_change)
        self._describe()

    def settings(self) -> Settings:
        """Raises `InputError`. What was not touched stays, even where a box has rounded it."""
        entered = replace(self.shown, minutes_per_day=self._minutes(), **self._switches)
        if self.exams.is_edited:
            entered = replace(entered, exams=tuple(self.exams.exams()))
        if self.days_off.is_edited:
            entered = replace(entered, days_off=tuple(set(self.days_off.items)))
        return Settings().overridden(entered.to_config())  # which checks and sorts them

    def rescheduling(self) -> Rescheduling | None:
        if not self.reschedule.isChecked():
            return None
        since = self._session.preferences.get("since") if self.elsewhere.isChecked() else None
        return Rescheduling(self.scope.scope(), since)

    def switch_on(self, **switches: bool) -> None:
        """Settings that Plan has offered. Apply saves them."""
        self._switches |= switches
        self.changed.emit()

    def _minutes(self) -> float | None:
        saved = self.shown.minutes_per_day
        value = self.minutes.value()
        return saved if value == round(saved or _NO_LIMIT) else value or None

    def _after_change(self, *_value: object) -> None:
        self._describe()
        self.changed.emit()

    def _describe(self) -> None:
        settings = replace(self.shown, minutes_per_day=self._minutes())
        reviews = reviews_a_day(self._session.col, settings)
        self._as_reviews.setText(f"about {counted(round(reviews), 'review')}" if reviews else "")
        for widget in (self.scope, self.elsewhere):
            widget.setVisible(self.reschedule.isChecked())
