"""On the deck list: one line on today's work and the exams, once the person has a plan."""

from __future__ import annotations

import json
from html import escape

from ...collection.exam_cards import coming_exams
from ...collection.review_log import study_day
from ...learning.profile import Profile
from ...report.plan_line import PlanLine, plan_line
from ...scheduler.model import Model
from ..profile.session import Session
from ..shared.worker import LatestJob
from .links import MEND, PLAN, QUIET, link

_ID = "memaid-plan"
_UNBROKEN = "display: inline-block; margin: 0 0.2em"


class DeckListLine:
    """It is worked out in the background, and until then the line before stands, without Mend."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._job = LatestJob()
        self._line = PlanLine([], needs_mending=False)
        self._made_at: tuple[int, int] | None = None
        self._asked_at: tuple[int, int] | None = None

    def html(self) -> str:
        session = self.session
        settings = session.settings
        today = study_day(session.col)
        has_exams = any(coming_exams(settings, today))
        if not (settings.enabled and (settings.minutes_per_day or has_exams)):
            self.stop()
            self._made_at = None
            self._line = PlanLine([], needs_mending=False)
            return ""
        if (stamp := (session.col.mod, today)) not in (self._made_at, self._asked_at):
            self._asked_at = stamp
            self._line = self._line._replace(needs_mending=False)
            self._update(stamp)
        return self._paragraph()

    def show(self) -> None:
        """In a deck list that is already drawn."""
        self._put(self.html())

    def take_mend(self) -> bool:
        """Whether it was still on offer, so that a double click mends once."""
        was_offered = self._line.needs_mending
        self._line = self._line._replace(needs_mending=False)
        self._made_at = None
        self.stop()
        self._put(self._paragraph())
        return was_offered

    def stop(self) -> None:
        """The reviewer needs the time more."""
        self._job.cancel()
        self._asked_at = None

    def _paragraph(self) -> str:
        links = link(PLAN)
        if self._line.needs_mending:
            links = f"<b>{link(MEND)}</b> · {links}"
        parts = [*map(escape, self._line.sentences), links]
        content = " ".join(f'<span style="{_UNBROKEN}">{part}</span>' for part in parts)
        return f'<p id="{_ID}" style="{QUIET}">{content}</p>'

    def _put(self, html: str) -> None:
        self.session.mw.web.eval(
            f"document.getElementById('{_ID}')?.remove();"
            "document.getElementById('studiedToday')"
            f"?.insertAdjacentHTML('afterend', {json.dumps(html)});"
        )

    def _update(self, stamp: tuple[int, int]) -> None:
        session = self.session
        cancel = self._job.start()
        progress = session.learning.worker.progress(cancel=cancel, gently=True)

        def work_out(profile: Profile, model: Model) -> PlanLine:
            return plan_line(profile.planner(session.col, model, progress), progress)

        def show(line: PlanLine) -> None:
            self._line = line
            self._made_at = stamp
            if session.mw.state == "deckBrowser":
                self._put(self._paragraph())

        session.learning.run(work_out, show, cancel=cancel)
