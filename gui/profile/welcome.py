"""Says once, after a profile's first training, that MemAid is on and what it has learned."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from aqt.qt import QFrame, QHBoxLayout, QPushButton, QSizePolicy, Qt, qconnect

from ...learning.profile import Profile
from ...report.blocks import counted
from ...scheduler.model import Model
from ..shared.widgets import plain_label
from .session import Session

_LATEST_REVIEWS = 1000
_LATEST_ANSWERS = 5000
_FEWEST_REVIEWS = 30  # for a share to mean something


class Welcome:
    def __init__(self, session: Session, run: Callable[[str], object]) -> None:
        self._session = session
        self._run = run
        self._is_due = not session.preferences.get("welcomed")
        self._panel: QFrame | None = None

    def after_learning(self) -> None:
        learning = self._session.learning
        model = learning.profile.model
        if self._is_due and model and model.settings.enabled and model.predictor.record.fingerprint:
            self._is_due = False
            learning.run(_what_was_learned, self._show)

    def close(self) -> None:
        panel = self._panel
        self._panel = None
        if panel:
            with suppress(RuntimeError):  # as Anki quits, it has gone with the main window
                panel.hide()
                panel.deleteLater()

    def _show(self, text: str) -> None:
        mw = self._session.mw
        panel = self._panel = QFrame(mw)
        panel.setObjectName("memaid_welcome")
        panel.setFrameShape(QFrame.Shape.StyledPanel)
        panel.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        row = QHBoxLayout(panel)
        row.addWidget(plain_label(text), stretch=1)
        row.addWidget(self._button("Report", lambda: self._run("Report")))
        row.addWidget(self._button("Settings", lambda: self._run("Settings")))
        row.addWidget(self._button("Close", self.close))
        # In a row of its own it covers nothing, and the answer buttons stay where they are.
        mw.mainLayout.insertWidget(mw.mainLayout.indexOf(mw.bottomWeb), panel)
        self._session.preferences.remember(welcomed=True)

    def _button(self, text: str, action: Callable[[], object]) -> QPushButton:
        button = QPushButton(text)
        run = self._session.addon.guarded(action)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Space must keep showing the answer
        qconnect(button.clicked, lambda: run())
        return button


def _what_was_learned(profile: Profile, _model: Model) -> str:
    samples = profile.follower.samples
    if not samples.count:
        return "MemAid is on. It starts from how other people forget, and learns from your answers."
    text = f"MemAid is on, and has learned from your {counted(samples.count, 'answer')}."
    answers = samples.history_of(np.unique(samples.latest_cards(_LATEST_ANSWERS))).answers
    tests = answers.is_test
    passed = answers.passed[tests][answers.id[tests].argsort()[-_LATEST_REVIEWS:]]
    if len(passed) >= _FEWEST_REVIEWS:
        text += f" You recalled {passed.mean():.0%} of your last {len(passed):,} reviews."
    return f"{text} Each card gets MemAid's interval when you next answer it."
