"""Says in Settings when a desired retention cannot be reached on this person's cards."""

from __future__ import annotations

import threading

from aqt.qt import QLabel

from ...collection.cards import read_scheduled_cards
from ...learning.profile import Profile
from ...report.cost import reach
from ...scheduler.history.cards import Cards
from ...scheduler.model import Model
from ...scheduler.simulation.forecast import forecast, recent_new_cards_a_day
from ..profile.session import Session

_CARDS = 500  # enough for a mean recall, and quick


class ReachLabel(QLabel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._cards: Cards | None = None
        self.setWordWrap(True)
        self.setStyleSheet("font-weight: bold")
        # Room for its two lines, so that the dialog does not jump.
        self.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)

    def check(self, model: Model, retention: float, cancel: threading.Event) -> None:
        """By the report's forecast."""
        learning = self._session.learning
        today = model.today()
        progress = learning.worker.progress(cancel=cancel)

        def work_out(profile: Profile, _saved: Model) -> str:
            if self._cards is None:
                self._cards = read_scheduled_cards(self._session.col, model, progress)
            history = profile.history()
            year = forecast(
                model.policy,
                model.predictor,
                history,
                self._cards,
                today=today,
                retentions=[retention],
                new_cards_a_day=recent_new_cards_a_day(history.answers, today),
                most_cards=_CARDS,
                progress=progress,
            )
            return reach(retention, year.recall[0])

        if model.policy.aims_at_retention:
            learning.run(work_out, self.setText, cancel=cancel)
