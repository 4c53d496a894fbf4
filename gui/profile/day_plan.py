"""Keeps today's limits on new cards, and the deck list's line, in step with the plan."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable
from typing import NamedTuple

from anki.collection import Collection, OpChanges
from aqt.operations import CollectionOp

from ...collection.exam_cards import coming_exams
from ...collection.review_log import study_day
from ...collection.study_time import seconds_studied_today
from ...collection.todays_limits import (
    changed_limits,
    has_our_limits,
    our_limits,
    set_todays_limits,
)
from ...learning.profile import Profile
from ...report.plan_line import PlanLine, plan_line
from ...scheduler.model import Model
from ...scheduler.planning.sharing import TodaysCards
from ...scheduler.planning.status import Status
from ...scheduler.settings import Settings
from ..shared.worker import LatestJob
from .background import BackgroundLearning
from .settings import ProfileSettings

_LOOKS_AT_THE_CLOCK = (0.5, 0.75, 1)  # shares of the minutes; a slow day gives up new cards then
_NO_LINE = PlanLine([], needs_mending=False)


class _Stamp(NamedTuple):
    changed_at: int
    today: int  # as Anki numbers it


class _Result(NamedTuple):
    line: PlanLine
    limits: dict[int, int | None]  # those to change
    new_cards: int  # for the whole day


class _Basis(NamedTuple):
    """While it holds, the day's new cards can only become fewer."""

    settings: Settings
    today: int
    cards: int  # another add-on can add some without any hook


class DayPlan:
    """It is worked out in the background, and until then the line before stands, without Mend."""

    def __init__(self, learning: BackgroundLearning, settings: ProfileSettings) -> None:
        self._learning = learning
        self._settings = settings
        self._mw = learning.worker.mw
        self._col = learning.worker.col
        self._job = LatestJob()
        self.line = _NO_LINE
        self.on_new_line: Callable[[], object] = lambda: None
        self._made_at: _Stamp | None = None
        self._asked_at: _Stamp | None = None
        # Answers alone never raise the day's new cards, or a quick day would end in a trickle.
        self._granted: dict[_Basis, int] = {}
        self._minutes: float | None = None
        self._progress = (0, 0)  # the day, and the looks at the clock that it has had
        self._waiting: tuple[dict[int, int | None], int] | None = None  # limits, and their day

    @property
    def is_idle(self) -> bool:
        return self._asked_at is None

    def keep_up(self) -> bool:
        """Returns whether the person has a plan."""
        settings = self._settings.read()
        has_exams = any(coming_exams(settings, study_day(self._col)))
        has_plan = settings.enabled and (settings.minutes_per_day is not None or has_exams)
        self._minutes = settings.minutes_per_day if settings.enabled else None
        if (stamp := self._stamp()) in (self._made_at, self._asked_at):
            return has_plan
        self.stop()
        self._waiting = None
        if has_plan:
            self.line = self.line._replace(needs_mending=False)
            self._work_out(stamp)
        else:
            self._finish(stamp, _Result(_NO_LINE, self._to_take_back(), 0))
        return has_plan

    def after_answer(self) -> None:
        """Between two cards, limits can change without taking away a card that is on the screen."""
        if self._waiting:
            limits, today = self._waiting
            self._waiting = None
            if today == self._col.sched.today:
                set_todays_limits(self._col, limits, today)

    def during_study(self) -> None:
        """For each card. The reviewer needs the time more, unless the limits may have to change."""
        if self._minutes is None:
            self.stop()
            return
        share = seconds_studied_today(self._col) / (60 * self._minutes)
        # Anki tells of no new day while it shows cards.
        progress = self._col.sched.today, bisect(_LOOKS_AT_THE_CLOCK, share)
        is_new_day = not self._made_at or self._made_at.today != progress[0]
        if self.is_idle and (is_new_day or (progress[1] and progress != self._progress)):
            self._progress = progress
            self.keep_up()

    def after_sync(self) -> None:
        """Even in the reviewer, since it may have taken the limits away."""
        self._made_at = None
        self._waiting = None
        self.after_news()

    def after_news(self) -> None:
        """After more than answers on this computer."""
        self._granted = {}

    def take_mend(self) -> bool:
        """Whether it was still on offer, so that a double click mends once."""
        was_offered = self.line.needs_mending
        self.line = self.line._replace(needs_mending=False)
        self._made_at = None
        self.stop()
        return was_offered

    def stop(self) -> None:
        self._job.cancel()
        self._asked_at = None

    def _stamp(self) -> _Stamp:
        return _Stamp(self._col.mod, self._col.sched.today)

    def _basis(self) -> _Basis:
        return _Basis(self._settings.read(), self._col.sched.today, self._col.card_count())

    def _to_take_back(self) -> dict[int, int | None]:
        return dict.fromkeys(our_limits(self._col)) if has_our_limits(self._col) else {}

    def _work_out(self, stamp: _Stamp) -> None:
        self._asked_at = stamp
        cancel = self._job.start()
        progress = self._learning.worker.progress(cancel=cancel, gently=True)
        most = self._granted.get(self._basis())

        def work_out(profile: Profile, model: Model) -> _Result:
            planner = profile.planner(self._col, model, progress)
            status = Status.of(planner.situation, planner.wishes(model.settings), progress)
            todays = TodaysCards.of(planner.situation, status.mended, most=most)
            limits = changed_limits(self._col, todays.limits)
            return _Result(plan_line(planner, status, todays), limits, todays.whole_day)

        self._learning.run(work_out, lambda it: self._finish(stamp, it), cancel=cancel)

    def _finish(self, stamp: _Stamp, result: _Result) -> None:
        def write(col: Collection) -> OpChanges:
            nonlocal stamp
            before = self._stamp()
            if before.today != stamp.today:
                return OpChanges()
            changes = set_todays_limits(col, result.limits, stamp.today)
            if before == stamp:
                stamp = self._stamp()
            return changes

        def done(_changes: OpChanges | None = None) -> None:
            self._asked_at = None
            self._made_at = stamp
            if stamp == self._stamp():
                if self._minutes is not None and (basis := self._basis()) not in self._granted:
                    self._granted = {basis: result.new_cards}
                self.line = result.line
                self.on_new_line()
            elif self._mw.state != "review":
                self.keep_up()

        if result.limits and self._mw.state == "review":
            self._asked_at = None
            self._made_at = stamp._replace(changed_at=0)  # so that Anki's next page plans again
            self._waiting = result.limits, stamp.today
        elif result.limits and self._mw.isEnabled() and not self._would_lose_redo():
            self._asked_at = stamp
            operation = CollectionOp(self._mw, write).success(done)
            operation.failure(self._learning.worker.fail).run_in_background(initiator=self)
        else:
            done()

    def _would_lose_redo(self) -> bool:
        """Any write ends Redo. It can wait for the next action, unless the day has no limits."""
        return bool(self._col.undo_status().redo) and has_our_limits(self._col)
