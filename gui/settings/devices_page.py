"""The Settings page for other devices."""

from __future__ import annotations

from typing import Any

from aqt.qt import QCheckBox, QVBoxLayout, QWidget

from ...phones.status import AnswersElsewhere
from ...report.blocks import counted
from ...scheduler.settings import Settings
from ..shared.widgets import plain_label
from .fields import heading


class DevicesPage(QWidget):
    title = "Other devices"

    def __init__(self) -> None:
        super().__init__()
        self.phones = QCheckBox("Schedule on phones too")
        self.phone_status = plain_label()
        self.after_sync = QCheckBox(
            "After each sync, reschedule cards that were answered without MemAid"
        )
        column = QVBoxLayout(self)
        column.addWidget(
            heading(
                "Phones",
                "They run no add-ons. To schedule there, MemAid adds a few lines to your custom "
                "scheduling and one file to your media.",
            )
        )
        column.addWidget(self.phones)
        column.addWidget(self.phone_status)
        column.addWidget(
            heading(
                "Sync",
                "If MemAid changes a card's due date here, and you answer or change that card on "
                "another device before you sync, what you did there is kept.",
            )
        )
        column.addWidget(self.after_sync)
        column.addStretch()

    def load(self, settings: Settings) -> None:
        self.phones.setChecked(settings.phones)
        self.after_sync.setChecked(settings.reschedule_after_sync)

    def config(self) -> dict[str, Any]:
        return {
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
