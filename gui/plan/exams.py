"""Sets, changes and removes exams."""

from __future__ import annotations

from dataclasses import replace
from datetime import date, timedelta

from anki.decks import DeckId
from aqt.qt import QCheckBox, QComboBox, QDateEdit, QDialogButtonBox, QPushButton, qconnect
from aqt.utils import tooltip

from ...collection.review_log import study_day
from ...learning.profile import Profile
from ...report.move_preview import preview
from ...report.moves import exam_findings
from ...scheduler.errors import InputError, Progress
from ...scheduler.model import Model
from ...scheduler.settings import RETENTION_RANGE, Exam, Settings
from ..profile.session import Session
from ..shared.widgets import choose_current_deck, deck_chooser
from ..shared.worker import LatestJob
from .dialog import MoveDialog, Plan, Planner, whole_number

_USUAL_LEAD = 30  # days
_LONGEST_LEAD = 730  # days


class ExamsDialog(MoveDialog):
    def __init__(self, session: Session) -> None:
        purpose = (
            "Cards that would fall short on the day come back once before it. The others are "
            "left alone."
        )
        super().__init__(session, title="Exams", verb="Save Exam", purpose=purpose)
        self._today = date.fromordinal(study_day(session.col))
        self.which = QComboBox()
        self.deck = deck_chooser(session.col)
        self.deck.removeItem(0)  # the whole collection
        choose_current_deck(self.deck, session.col)
        self.day = QDateEdit()
        self.retention = whole_number(95, 99, self.replan, "%")
        self.day.setCalendarPopup(True)
        self.day.setDisplayFormat("yyyy-MM-dd")
        self.day.setDateRange(self._today + timedelta(1), self._today + timedelta(_LONGEST_LEAD))
        self.day.setDate(self._today + timedelta(_USUAL_LEAD))
        self.retention.setMinimum(round(100 * RETENTION_RANGE[0]))
        self.remove = QPushButton("Remove Exam")
        self.buttons.addButton(self.remove, QDialogButtonBox.ButtonRole.ResetRole)
        for label, control in (
            ("Exam", self.which),
            ("Deck", self.deck),
            ("Date", self.day),
            ("Recall wanted of each card", self.retention),
        ):
            self.form.addRow(label, control)
        self.phones = QCheckBox("Schedule on phones too, so that answers there follow the exam")
        self.form.addRow("", self.phones)
        self._offer_phones(has_other_device=False)
        looking = LatestJob()
        qconnect(self.finished, looking.cancel)
        session.phones.look_for_other_device(self._offer_phones, looking.start())

        decks = session.col.decks
        self._exams = [
            e
            for e in session.settings.exams
            if e.date > self._today and decks.name_if_exists(DeckId(e.deck))
        ]
        self.which.addItems(f"{decks.name(DeckId(e.deck))}, {e.date}" for e in self._exams)
        self.which.addItem("A new exam")
        # As in the overview: the exam of the current deck, a parent or a subdeck.
        current = decks.get_current_id()
        related = {*decks.deck_and_child_ids(current), *(it["id"] for it in decks.parents(current))}
        own = (k for k, exam in enumerate(self._exams) if exam.deck in related)
        self.which.setCurrentIndex(next(own, len(self._exams)))
        self._load()
        qconnect(self.which.currentIndexChanged, self._load)
        qconnect(self.deck.activated, self.replan)
        qconnect(self.phones.toggled, self.replan)
        qconnect(self.day.dateChanged, self.replan)
        qconnect(self.remove.clicked, self._remove)

    def planner(self) -> Planner:
        exam = Exam(
            self.deck.currentData(), self.day.date().toPyDate(), self.retention.value() / 100
        )
        others = [it for it in self._others() if (it.deck, it.date) != (exam.deck, exam.date)]

        changes: dict[str, object] = {"exams": Settings(exams=(*others, exam)).to_config()["exams"]}
        if self.phones.isChecked():
            changes["phones"] = True

        def plan(profile: Profile, model: Model, progress: Progress) -> Plan:
            if exam.deck is None:
                raise InputError("An exam needs a deck with cards. Add some cards first.")
            # Through the config's own checks, which also put the exams in order.
            settings = model.settings.overridden(changes)
            mover = self.mover(profile, replace(model, settings=settings), exam.deck, progress)
            proposal = mover.for_exams()
            days = (exam.date - self._today).days + 7
            findings = exam_findings(mover, proposal, exam, progress)
            moving, blocks = preview(proposal, days=days)
            return Plan(proposal, moving, [*findings, *blocks], changes=changes)

        return plan

    def _offer_phones(self, has_other_device: bool) -> None:
        may_have = has_other_device or bool(self.session.mw.pm.sync_auth())
        self.form.setRowVisible(self.phones, may_have and not self.session.settings.phones)

    def _others(self) -> list[Exam]:
        """Exams that are over, or whose deck is gone, drop out here."""
        return [exam for k, exam in enumerate(self._exams) if k != self.which.currentIndex()]

    def _load(self) -> None:
        self.remove.setEnabled(is_saved := self.which.currentIndex() < len(self._exams))
        self.deck.setEnabled(not is_saved)  # or a second exam would replace the first
        if is_saved:
            exam = self._exams[self.which.currentIndex()]
            self.deck.setCurrentIndex(max(self.deck.findData(exam.deck), 0))
            self.day.setDate(exam.date)
            self.retention.setValue(round(100 * exam.retention))
        self.replan()

    def _remove(self) -> None:
        settings = replace(self.opened_with, exams=tuple(self._others()))
        if not self.session.save(settings, shown=self.opened_with):
            return
        self.reject()
        self.session.mw.reset()
        tooltip(
            "Exam removed. Reschedule gives its cards their usual days again.",
            parent=self.session.mw,
        )
