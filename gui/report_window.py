"""The Report window, and the window that explains one card."""

from __future__ import annotations

import threading
from collections.abc import Mapping
from functools import partial

from anki.cards import CardId
from anki.utils import html_to_text_line
from aqt.qt import QDialog, QHBoxLayout, QLabel, Qt, QVBoxLayout, qconnect
from aqt.utils import restoreGeom, saveGeom

from ..collection.answering import Decision
from ..collection.presets import is_scheduled_by_memaid
from ..collection.states import step_labels
from ..learning.profile import Profile
from ..report import page
from ..report.blocks import Block, note
from ..report.card import explain
from ..report.source import Source
from ..scheduler.model import Model
from .session import Session
from .widgets import PageView, deck_chooser
from .worker import LatestJob

_LONGEST_TITLE = 120


class _PageWindow(QDialog):
    def __init__(self, session: Session, title: str, size: tuple[int, int]) -> None:
        super().__init__(None, Qt.WindowType.Window)
        self.session = session
        self.setWindowTitle(title)
        self.web = PageView(self)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 0, 0, 0)
        self.column.addWidget(self.web, stretch=1)
        restoreGeom(self, title, default_size=size)
        qconnect(self.finished, lambda: saveGeom(self, title))


class ReportWindow(_PageWindow):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "MemAid Report", (860, 760))
        self._decks = deck_chooser(session.col)
        bar = QHBoxLayout()
        bar.setContentsMargins(12, 8, 12, 0)
        bar.addWidget(QLabel("Report on"))
        bar.addWidget(self._decks)
        bar.addStretch()
        self.column.insertLayout(0, bar)
        # A thread of its own, so that a long forecast does not hold up learning.
        self._worker = session.new_worker()
        self._reading = LatestJob()
        self._sections = {section.key: LatestJob() for section in page.SECTIONS}
        self.web.set_bridge_command(self._on_command, self)
        qconnect(self._decks.currentIndexChanged, self._start)
        qconnect(self.finished, self._stop)
        self._start()

    def _stop(self) -> None:
        self._reading.cancel()
        self._worker.stop()

    def _start(self) -> None:
        cancel, cancels = (
            self._reading.start(),
            {k: job.start() for k, job in self._sections.items()},
        )
        self.web.eval(page.begin(""))
        col, deck = self.session.col, self._decks.currentData()
        progress = self._worker.progress(cancel=cancel, gently=True)

        def read(profile: Profile, model: Model) -> Source:
            history, records = profile.history(), profile.records
            return Source.read(col, model, history, records=records, deck=deck, progress=progress)

        self.session.learning.run(read, partial(self._build, cancels), cancel=cancel)

    def _build(self, cancels: Mapping[str, threading.Event], source: Source) -> None:
        for section in sorted(page.SECTIONS, key=lambda section: section.slow):
            key, cancel = section.key, cancels[section.key]
            progress = self._worker.progress(partial(self._show_progress, key), cancel)
            job = partial(section.build, source, progress)
            self._worker.submit(job, partial(self._fill, key), partial(self._fail, key), cancel)

    def _show_progress(self, key: str, share: float) -> None:
        self.web.eval(page.call("progress", key, share))

    def _fill(self, key: str, blocks: list[Block]) -> None:
        self.web.eval(page.call("fill", key, blocks))

    def _fail(self, key: str, error: Exception) -> None:
        self._fill(key, [note("This part could not be worked out.")])
        self.session.report_fault(error)

    def _on_command(self, command: str) -> None:
        verb, _, key = command.partition(":")
        if verb == "close":
            self.reject()
        elif verb == "cancel":
            self._sections[key].cancel()
            self._fill(key, [note("Cancelled. Open the report again to see this part.")])


class CardWindow(_PageWindow):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "MemAid: Why This Interval?", (800, 800))

    def explain(self, card_id: int, shown: Decision | None) -> None:
        """`shown` is what the reviewer's buttons say, if they are on screen."""
        col, model = self.session.col, self.session.model
        card = col.get_card(CardId(card_id))
        title = html_to_text_line(card.render_output(browser=True).question_text)[:_LONGEST_TITLE]
        if not model:
            blocks = [note("MemAid is still reading your history. Try again in a moment.")]
        elif not is_scheduled_by_memaid(col, card.current_deck_id(), model.settings):
            blocks = [note("MemAid is switched off for this card, so Anki sets its intervals.")]
        else:
            decision = shown or self.session.decide(card_id, model)
            blocks = explain(decision, model, step_labels(col, card.id))
        self.web.show_blocks(title, blocks)
