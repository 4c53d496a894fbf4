"""The Report window."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import aqt
from anki.cards import CardId
from anki.errors import NotFoundError
from aqt.qt import QEvent, QHBoxLayout, QLabel, QSpinBox, QTimer, qconnect

from ...collection.searches import Scope
from ...learning.changes import Change
from ...learning.profile import Profile
from ...report import page
from ...report.advice import OPEN_PLAN
from ...report.blocks import Block, note, paragraph
from ...report.outlook import MOST_NEW_CARDS_A_DAY
from ...report.retention_choice import USE_RETENTION
from ...report.source import Source
from ...scheduler.errors import InputError
from ...scheduler.model import Model
from ...scheduler.settings import Settings
from ..profile.retention import use_retention
from ..profile.session import Session
from ..shared.scope_box import ScopeBox
from ..shared.worker import LatestJob
from .page_window import PageWindow, question_of

_AS_LATELY = -1
_TYPING_PAUSE_MS = 400


class ReportWindow(PageWindow):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "MemAid Report", (860, 760))
        self.scope = ScopeBox(session.col)
        self.new_cards = QSpinBox()
        self.new_cards.setRange(_AS_LATELY, MOST_NEW_CARDS_A_DAY)
        self.new_cards.setSpecialValueText("As lately")
        self.new_cards.setValue(_AS_LATELY)
        self.new_cards.setToolTip("For the forecasts. It changes no deck's limit.")
        self._typing = QTimer(self)
        self._typing.setSingleShot(True)
        self._typing.setInterval(_TYPING_PAUSE_MS)
        self._source: Source | None = None
        self._cancelled: set[str] = set()  # also before there is a source to build from
        bar = QHBoxLayout()
        bar.setContentsMargins(12, 8, 12, 0)
        bar.addWidget(QLabel("Report on"))
        bar.addWidget(self.scope, stretch=1)
        bar.addSpacing(12)
        bar.addWidget(QLabel("New cards a day"))
        bar.addWidget(self.new_cards)
        self.column.insertLayout(0, bar)
        # A thread of its own, so that a long forecast does not hold up learning.
        self._worker = session.new_worker()
        self._reading = LatestJob()
        self._sections = {section.key: LatestJob() for section in page.SECTIONS}
        self.web.set_bridge_command(self._on_command, self)
        qconnect(self.scope.changed, self._start)
        qconnect(self.new_cards.valueChanged, lambda _: self._typing.start())
        qconnect(self._typing.timeout, self._forecast_again)
        qconnect(self.finished, self._stop)
        self._start()

    def show_scope(self, scope: Scope) -> None:
        self.scope.set_scope(scope)
        self._start()

    def changeEvent(self, event: QEvent | None) -> None:  # noqa: N802
        """Plan may have changed the minutes or the retention since."""
        super().changeEvent(event)
        is_back = event and event.type() == QEvent.Type.ActivationChange and self.isActiveWindow()
        if is_back and self._source and self._source.model.settings != self._settings_now():
            self._start()

    def _settings_now(self) -> Settings:
        return replace(self.session.settings, enabled=True)

    def _stop(self) -> None:
        self._typing.stop()
        self._reading.cancel()
        self._source = None  # now, since the window is collected only later
        self._worker.stop()

    def _start(self) -> None:
        cancel = self._reading.start()
        self._source = None
        self._cancelled.clear()
        for job in self._sections.values():
            job.cancel()
        self.web.eval(page.begin(""))
        col = self.session.col
        scope = self.scope.scope()
        progress = self._worker.progress(cancel=cancel, gently=True)

        def read(profile: Profile, model: Model) -> Source:
            planner = profile.planner(col, model.switched_on(), progress)
            return Source.read(planner, profile.history(), records=profile.records, scope=scope)

        self.session.learning.run(
            read, self._build_all, self._refuse, assume=Change.ANYTHING, cancel=cancel
        )

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.web.show_blocks("", [paragraph(str(error))])
        else:
            self.session.report_fault(error)

    def _build_all(self, source: Source) -> None:
        self._source = source
        self._build(source, self._sections.keys() - self._cancelled)

    def _forecast_again(self) -> None:
        if self._source:  # or else it is being read, and will take the new number
            self._build(self._source, page.WITH_NEW_CARDS)

    def _build(self, source: Source, keys: Collection[str]) -> None:
        chosen = self.new_cards.value()
        source = source.with_new_cards(None if chosen == _AS_LATELY else chosen)
        for section in sorted(page.SECTIONS, key=lambda section: section.turn):
            if (key := section.key) in keys:
                cancel = self._sections[key].start()
                self.web.eval(page.call("wait", key))
                progress = self._worker.progress(partial(self._show_progress, key), cancel)
                job = partial(section.build, source, progress)
                self._worker.submit(job, partial(self._fill, key), partial(self._fail, key), cancel)

    def _show_progress(self, key: str, share: float) -> None:
        self.web.eval(page.call("progress", key, share))

    def _fill(self, key: str, blocks: list[Block]) -> None:
        for block in blocks:
            for card, row in zip(block.get("cards", ()), block.get("rows", ()), strict=False):
                row[0] = self._name_of(CardId(card))
        self.web.eval(page.call("fill", key, blocks))

    def _name_of(self, card: CardId) -> str:
        try:
            return question_of(self.session.col.get_card(card)) or "(no text)"
        except NotFoundError:
            return "(deleted)"

    def _fail(self, key: str, error: Exception) -> None:
        self._fill(key, [note("This part could not be worked out.")])
        self.session.report_fault(error)

    def _on_command(self, command: str) -> None:
        verb, _, subject = command.partition(":")
        if verb == "close":
            self.reject()
        elif verb == "browse":
            aqt.dialogs.open("Browser", aqt.mw, search=(subject,))
        elif verb == OPEN_PLAN:
            self.session.run_command("Plan")
        elif verb == USE_RETENTION:
            use_retention(self.session, self, float(subject), self._start_again)
        elif verb == "cancel":
            self._sections[subject].cancel()
            self._cancelled.add(subject)
            self._fill(subject, [note("Cancelled. Open the report again to see this part.")])

    def _start_again(self) -> None:
        if self.isVisible():
            self._start()
