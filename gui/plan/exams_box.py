"""Plan's list of exams, and the fields of the one that is selected."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, timedelta

from anki.collection import Collection
from aqt.qt import QFormLayout, QLineEdit, QSpinBox, QWidget, qconnect

from ...collection.searches import Scope, still_stands, title_of
from ...scheduler.errors import InputError
from ...scheduler.settings import LONGEST_NAME, MOST_EXAMS, RETENTION_RANGE, Exam
from ..shared.scope_box import ScopeBox
from .list_box import ListBox, date_box

_USUAL_LEAD = 30  # days
_LONGEST_LEAD = 730
_USUAL_RETENTION = 0.95


class ExamsBox(ListBox[Exam]):
    def __init__(self, col: Collection, exams: tuple[Exam, ...], today: date) -> None:
        self._col = col
        self._today = today
        self.usual_scope = Scope()  # of an exam that is added
        self._of_today = [exam for exam in exams if exam.date == today]
        self.name = QLineEdit()
        self.name.setMaxLength(LONGEST_NAME)
        self.name.setPlaceholderText("Optional")
        self.cards = ScopeBox(col)
        self.cards.set_placeholder("A deck, a tag or a search")
        self.cards.setMinimumContentsLength(16)
        latest = max([today + timedelta(_LONGEST_LEAD), *(exam.date for exam in exams)])
        self.day = date_box()
        self.day.setDateRange(today + timedelta(1), latest)
        self.retention = QSpinBox()
        self.retention.setRange(*(round(100 * bound) for bound in RETENTION_RANGE))
        self.retention.setSuffix("%")
        self.retention.setToolTip("A card that would fall below this on the day comes before it.")
        fields = QWidget()
        form = QFormLayout(fields)
        form.addRow("Cards", self.cards)
        form.addRow("Name", self.name)
        form.addRow("Date", self.day)
        form.addRow("Aim to recall", self.retention)
        coming = [exam for exam in exams if exam.date > today and still_stands(col, exam)]
        super().__init__("Exams", coming, fields, most=MOST_EXAMS)
        qconnect(self.cards.changed, self._take_cards)
        qconnect(self.name.textChanged, lambda text: self._edit(name=text.strip()))
        qconnect(self.day.dateChanged, lambda day: self._edit(date=day.toPyDate()))
        qconnect(self.retention.valueChanged, lambda value: self._edit(retention=value / 100))

    def exams(self) -> list[Exam]:
        """Those that are over, or whose deck is gone, drop out. Raises `InputError`."""
        if any(Scope.of_exam(exam) == Scope() for exam in self.items):
            raise InputError("Choose the new exam's cards: a deck, a tag or a search.")
        if len({(Scope.of_exam(exam), exam.date) for exam in self.items}) < len(self.items):
            raise InputError("Two exams have the same cards and date. Change or remove one.")
        return [*self._of_today, *self.items]

    def select_exam_of(self, scope: Scope) -> bool:
        rows = [row for row, exam in enumerate(self.items) if Scope.of_exam(exam) == scope]
        if rows:
            self.list.setCurrentRow(rows[0])
        return bool(rows)

    def _new(self) -> Exam:
        scope = self.usual_scope
        return Exam(
            scope.deck, self._today + timedelta(_USUAL_LEAD), _USUAL_RETENTION, scope.search
        )

    def _label(self, item: Exam) -> str:
        is_blank = Scope.of_exam(item) == Scope() and not item.name
        return f"{item.date}   {'New exam' if is_blank else title_of(self._col, item)}"

    def _load(self, item: Exam) -> None:
        self.cards.set_scope(Scope.of_exam(item))
        self.name.setText(item.name)
        self.day.setDate(item.date)
        self.retention.setValue(round(100 * item.retention))

    def _take_cards(self) -> None:
        scope = self.cards.scope()
        self._edit(deck=scope.deck, search=scope.search)

    def _edit(self, **changes: object) -> None:
        self.change_selected(lambda exam: replace(exam, **changes))  # type: ignore[arg-type]
