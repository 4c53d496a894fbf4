"""The Settings page for the network, the desired retention and the grades."""

from __future__ import annotations

from typing import Any

from aqt.qt import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QVBoxLayout,
    QWidget,
    qconnect,
)

from ...scheduler.grades import BUTTONS, GRADES
from ...scheduler.model import POLICIES
from ...scheduler.settings import NETWORKS, Settings
from ..shared.widgets import plain_label
from .fields import Changed, heading
from .interval_preview import IntervalPreview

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

        self.skip_steps = QCheckBox("Skip learning steps that a card does not need")
        qconnect(self.skip_steps.toggled, changed)
        form.addRow(self.skip_steps)
        form.addRow(
            plain_label(
                "Good graduates a card at once if you are likely to remember it without its "
                "remaining steps. Again and Hard keep their steps."
            )
        )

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
        column.addWidget(heading("Button grades", "Grades 0 to 2 count as forgotten."))
        column.addLayout(row)
        self._factors_heading = heading("Grade factors", "")
        column.addWidget(self._factors_heading)
        column.addLayout(grid)
        column.addWidget(heading("Preview", "A typical card, answered Good each time it is due."))
        column.addWidget(preview)
        qconnect(self.network.currentIndexChanged, changed)

    def load(self, settings: Settings) -> None:
        self.enabled.setChecked(settings.enabled)
        self.network.setCurrentIndex(NETWORKS.index(settings.network))
        self.skip_steps.setChecked(settings.skip_steps)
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
            "skip_steps": self.skip_steps.isChecked(),
            "button_grades": {
                b: c.currentIndex() for b, c in zip(BUTTONS, self.buttons, strict=True)
            },
            "grade_factors": [round(box.value(), 2) for box in self.factors],
        }

    def describe(self, settings: Settings) -> None:
        uses_retention = POLICIES[settings.network].aims_at_retention or settings.skip_steps
        self.retention.setEnabled(uses_retention and not self._in_decks)
        self._factors_heading.setText(f"<b>Grade factors.</b> {_FACTORS_DO[settings.network]}")
        for grade, label in enumerate(self.users):
            users = [
                b.title()
                for b, g in zip(BUTTONS, settings.button_grades, strict=True)
                if g == grade
            ]
            label.setText(", ".join(users) or "no button")
            label.setEnabled(bool(users))


def _retention_source(in_decks: list[tuple[str, float]]) -> str:
    if not in_decks:
        return "If you switch FSRS on, each deck's own desired retention applies instead."
    shown = [f"{100 * aim:g}% for “{deck}”" for deck, aim in in_decks[:_MOST_DECKS_NAMED]]
    others = " and others" if len(in_decks) > _MOST_DECKS_NAMED else ""
    return (
        f"FSRS is on, so each deck's options set this: {', '.join(shown)}{others}. "
        "Change it under the deck's gear → Options → FSRS."
    )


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
