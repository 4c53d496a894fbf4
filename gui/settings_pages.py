"""The pages of the Settings dialog. Each shows some settings and gives them back as config keys."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from typing import Any

from anki.collection import Collection
from aqt.qt import (
    QCheckBox,
    QComboBox,
    QDate,
    QDateEdit,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    Qt,
    QVBoxLayout,
    QWidget,
    qconnect,
)

from ..phones.status import AnswersElsewhere
from ..report.blocks import counted
from ..scheduler.grades import BUTTONS, GRADES
from ..scheduler.model import POLICIES
from ..scheduler.settings import NETWORKS, Settings
from .interval_preview import IntervalPreview
from .widgets import plain_label

Changed = Callable[[], None]
_DATA = Qt.ItemDataRole.UserRole
_MOST_DECKS_NAMED = 3
_FACTORS_DO = {
    "calibrated": "Each scales the interval on its own button.",
    "classic": "How long the interval before a grade should have been.",
}
_MEANINGS = ("blank", "wrong", "nearly", "with effort", "ideal", "too easy")


class GradesPage(QWidget):
    title = "Scheduling"

    def __init__(
        self, preview: IntervalPreview, in_decks: list[tuple[str, float]], changed: Changed
    ) -> None:
        """`in_decks` are the desired retentions of Anki's deck options, if those apply."""
        super().__init__()
        self._in_decks = in_decks
        self._own_retention = 0.0
        self.enabled = QCheckBox("Schedule reviews with MemAid")
        self.network = QComboBox()
        self.network.addItems(name.title() for name in NETWORKS)
        # The boxes accept more than is valid, so that a refusal can say why.
        self.retention = _number_box(100, 1, changed, decimals=1, suffix="%")
        form = QFormLayout()
        form.addRow("Network", self.network)
        form.addRow(
            plain_label(
                "Calibrated predicts your chance of recall and aims at your desired retention; "
                "classic follows MemAid's original rule and tends toward ever shorter intervals."
            )
        )
        form.addRow("Desired retention", self.retention)
        self.retention_source = plain_label(_retention_source(in_decks))
        form.addRow(self.retention_source)
        form.addRow(preview.reach)

        self.buttons = [QComboBox() for _ in BUTTONS]
        row = QHBoxLayout()
        for button, chooser in zip(BUTTONS, self.buttons, strict=True):
            chooser.addItems(f"Grade {grade}" for grade in GRADES)
            chooser.setAccessibleName(f"Grade of {button}")
            qconnect(chooser.currentIndexChanged, changed)
            row.addWidget(QLabel(button.title()))
            row.addWidget(chooser, stretch=1)

        self.factors = [_number_box(99, 0.05, changed, decimals=2) for _ in GRADES]
        self.users = [QLabel() for _ in GRADES]
        grid = QGridLayout()
        for grade, (box, user) in enumerate(zip(self.factors, self.users, strict=True)):
            box.setAccessibleName(f"Factor of grade {grade}")
            for line, widget in enumerate((QLabel(f"{grade}: {_MEANINGS[grade]}"), box, user)):
                grid.addWidget(widget, line, grade)
            grid.setColumnStretch(grade, 1)

        column = QVBoxLayout(self)
        column.addWidget(self.enabled)
        column.addLayout(form)
        column.addWidget(_heading("Button grades", "Grades 0 to 2 count as forgotten."))
        column.addLayout(row)
        self._factors_heading = _heading("Grade factors", "")
        column.addWidget(self._factors_heading)
        column.addLayout(grid)
        column.addWidget(_heading("Preview", "A typical card, answered Good each time it is due."))
        column.addWidget(preview)
        qconnect(self.network.currentIndexChanged, changed)

    def load(self, settings: Settings) -> None:
        self.enabled.setChecked(settings.enabled)
        self.network.setCurrentIndex(NETWORKS.index(settings.network))
        self._own_retention = settings.desired_retention
        shown = self._in_decks[0][1] if self._in_decks else self._own_retention
        self.retention.setValue(100 * shown)
        for chooser, grade in zip(self.buttons, settings.button_grades, strict=True):
            chooser.setCurrentIndex(grade)
        for box, factor in zip(self.factors, settings.grade_factors, strict=True):
            box.setValue(factor)

    def config(self) -> dict[str, Any]:
        entered = round(self.retention.value() / 100, 3)
        return {
            "enabled": self.enabled.isChecked(),
            "network": NETWORKS[self.network.currentIndex()],
            "desired_retention": self._own_retention if self._in_decks else entered,
            "button_grades": {
                b: c.currentIndex() for b, c in zip(BUTTONS, self.buttons, strict=True)
            },
            "grade_factors": [round(box.value(), 2) for box in self.factors],
        }

    def describe(self, settings: Settings) -> None:
        self.retention.setEnabled(
            POLICIES[settings.network].aims_at_retention and not self._in_decks
        )
        self._factors_heading.setText(f"<b>Grade factors.</b> {_FACTORS_DO[settings.network]}")
        for grade, label in enumerate(self.users):
            users = [
                b.title()
                for b, g in zip(BUTTONS, settings.button_grades, strict=True)
                if g == grade
            ]
            label.setText(", ".join(users) or "no button")
            label.setEnabled(bool(users))


class CalendarPage(QWidget):
    title = "Days off and sync"

    def __init__(self, changed: Changed) -> None:
        super().__init__()
        self._changed = changed
        self.first = _date_box()
        self.last = _date_box()
        self.ranges = QListWidget()
        self.add = _button("Add", self._add)
        self.remove = _button("Remove", self._remove)
        self.after_sync = QCheckBox(
            "After each sync, reschedule cards that were answered without MemAid"
        )
        self.phones = QCheckBox("Schedule on phones too")
        self.phone_status = plain_label()
        self._picked: QListWidgetItem | None = None  # the entry that follows the boxes until Add
        qconnect(self.first.dateChanged, self.last.setMinimumDate)
        for box in (self.first, self.last):
            qconnect(box.dateChanged, self._pick)
        row = QHBoxLayout()
        for widget in (QLabel("From"), self.first, QLabel("to"), self.last, self.add, self.remove):
            row.addWidget(widget)
        row.addStretch()
        column = QVBoxLayout(self)
        column.addWidget(
            _heading(
                "Days off",
                "Cards that you answer from now on avoid these days. "
                "To move those that are already due then, use Tools → MemAid → Reschedule.",
            )
        )
        column.addLayout(row)
        column.addWidget(self.ranges)
        column.addWidget(
            _heading(
                "Other devices",
                "Phones run no add-ons. To schedule there, MemAid adds a few lines to your custom "
                "scheduling and one file to your media.",
            )
        )
        column.addWidget(self.phones)
        column.addWidget(self.phone_status)
        column.addWidget(self.after_sync)
        column.addWidget(plain_label("An edit made on another device always wins over a move."))

    def load(self, settings: Settings) -> None:
        self.phones.setChecked(settings.phones)
        self.after_sync.setChecked(settings.reschedule_after_sync)
        self._picked = None
        self.ranges.clear()
        for first, last in settings.days_off:
            _show_range(QListWidgetItem(self.ranges), first, last)

    def config(self) -> dict[str, Any]:
        return {
            "days_off": [item.data(_DATA) for item in _items(self.ranges)],
            "phones": self.phones.isChecked(),
            "reschedule_after_sync": self.after_sync.isChecked(),
        }

    def show_phone_status(self, answers: AnswersElsewhere) -> None:
        total = answers.with_script + answers.without
        cards = counted(total, "card")
        text = (
            f"{answers.with_script:,} of {cards} lately answered elsewhere carried MemAid's state."
        )
        if not total:
            text = "No answer has come from another device yet. Sync here, then there, and study."
        elif not answers.with_script:
            text += (
                " Sync there, then here, then there again before you study: a device that was "
                "used last keeps its own custom scheduling. "
                "Check that media sync is on, here and there, and has finished; that the app is "
                "AnkiDroid 2.17 or later or a current AnkiMobile, since AnkiWeb runs no script; "
                "and that custom scheduling code of your own has no error and no early return."
            )
        self.phone_status.setText(text)

    def _pick(self) -> None:
        if self._picked is None:
            self._picked = QListWidgetItem(self.ranges)
        _show_range(self._picked, self.first.date().toPyDate(), self.last.date().toPyDate())
        self.ranges.setCurrentItem(self._picked)
        self._changed()

    def _add(self) -> None:
        self._pick()
        self._picked = None

    def _remove(self) -> None:
        if self.ranges.takeItem(self.ranges.currentRow()) is self._picked:
            self._picked = None
        self._changed()


def _show_range(item: QListWidgetItem, first: date, last: date) -> None:
    item.setText(f"{first} to {last}")
    item.setData(_DATA, [str(first), str(last)])


class DecksPage(QWidget):
    title = "Decks and history"

    def __init__(self, col: Collection, changed: Changed, reset_network: Changed) -> None:
        super().__init__()
        self.decks = QListWidget()
        self._unlisted: set[int] = set()  # decks that an undo or a sync may bring back
        for deck in col.decks.all_names_and_ids(include_filtered=False):
            QListWidgetItem(deck.name, self.decks).setData(_DATA, deck.id)
        self.ignore = QCheckBox("Ignore history before")
        self.before = _date_box()
        self.before.setMaximumDate(QDate.currentDate())
        self.reset = _button("Reset Network", reset_network)
        qconnect(self.ignore.toggled, self.before.setEnabled)
        qconnect(self.ignore.toggled, changed)
        row = QHBoxLayout()
        row.addWidget(self.ignore)
        row.addWidget(self.before)
        row.addStretch()
        row.addWidget(self.reset)
        column = QVBoxLayout(self)
        column.addWidget(
            _heading(
                "Decks left to Anki",
                "Anki schedules a ticked deck and its subdecks, and MemAid does not "
                "learn from them.",
            )
        )
        column.addWidget(self.decks)
        column.addWidget(
            _heading(
                "History",
                "Reset Network goes back to the shipped weights and learns again. Your log is "
                "never changed.",
            )
        )
        column.addLayout(row)

    def load(self, settings: Settings) -> None:
        for item in _items(self.decks):
            excluded = item.data(_DATA) in settings.excluded_decks
            item.setCheckState(Qt.CheckState.Checked if excluded else Qt.CheckState.Unchecked)
        self._unlisted = set(settings.excluded_decks) - {i.data(_DATA) for i in _items(self.decks)}
        self.ignore.setChecked(settings.ignore_history_before is not None)
        self.before.setEnabled(self.ignore.isChecked())
        self.before.setDate(settings.ignore_history_before or date.today())

    def config(self) -> dict[str, Any]:
        ticked = (item for item in _items(self.decks) if item.checkState() == Qt.CheckState.Checked)
        before = str(self.before.date().toPyDate()) if self.ignore.isChecked() else None
        return {
            "excluded_decks": [*self._unlisted, *(item.data(_DATA) for item in ticked)],
            "ignore_history_before": before,
        }


Page = GradesPage | CalendarPage | DecksPage


def _retention_source(in_decks: list[tuple[str, float]]) -> str:
    if not in_decks:
        return "If you switch FSRS on, each deck's own desired retention applies instead."
    shown = [f"{100 * aim:g}% for “{deck}”" for deck, aim in in_decks[:_MOST_DECKS_NAMED]]
    others = " and others" if len(in_decks) > _MOST_DECKS_NAMED else ""
    return (
        f"FSRS is on, so each deck's options set this: {', '.join(shown)}{others}. "
        "Change it under the deck's gear → Options → FSRS."
    )


def _heading(title: str, explanation: str) -> QLabel:
    label = QLabel(f"<b>{title}.</b> {explanation}")
    label.setWordWrap(True)
    label.setContentsMargins(0, 10, 0, 0)
    return label


def _number_box(
    largest: float, step: float, changed: Changed, *, decimals: int, suffix: str = ""
) -> QDoubleSpinBox:
    box = QDoubleSpinBox()
    box.setDecimals(decimals)
    box.setRange(0, largest)
    box.setSingleStep(step)
    box.setSuffix(suffix)
    qconnect(box.valueChanged, changed)
    return box


def _date_box() -> QDateEdit:
    box = QDateEdit(QDate.currentDate())
    box.setCalendarPopup(True)
    box.setDisplayFormat("yyyy-MM-dd")
    box.setCurrentSection(QDateEdit.Section.DaySection)  # for the arrow keys and the wheel
    return box


def _button(text: str, action: Changed) -> QPushButton:
    button = QPushButton(text)
    button.setAutoDefault(False)
    qconnect(button.clicked, action)
    return button


def _items(widget: QListWidget) -> list[QListWidgetItem]:
    return [item for row in range(widget.count()) if (item := widget.item(row))]
