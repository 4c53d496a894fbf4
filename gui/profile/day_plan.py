"""Keeps today's limits on new cards, and the deck list's line, in step with the plan."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from anki.collection import Collection, OpChanges
from aqt.operations import CollectionOp

from ...collection.exam_cards import coming_exams
from ...collection.review_log import study_day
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

_NO_LINE = PlanLine([], needs_mending=False)


class _Stamp(NamedTuple):
    changed_at: int
    today: int  # as Anki numbers it


class _Result(NamedTuple):
    line: PlanLine
    limits: dict[int, int | None]  # those to change
    new_cards: int  # for the whole day


class _Granted(NamedTuple):
    settings: Settings
    today: int
    new_cards: int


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
        # Answers alone never raise this, or a quick day would end in a trickle of new cards.
        self._granted: _Granted | None = None
        self._sets_limits = False

    @property
    def is_idle(self) -> bool:
        return self._asked_at is None

    def keep_up(self) -> bool:
        """Returns whether the person has a plan."""
        settings = self._settings.read()
        has_exams = any(coming_exams(settings, study_day(self._col)))
        has_plan = settings.enabled and (settings.minutes_per_day is not None or has_exams)
        self._sets_limits = settings.enabled and settings.minutes_per_day is not None
        if (stamp := self._stamp()) in (self._made_at, self._asked_at):
            return has_plan
        self.stop()
        if has_plan:
            self.line = self.line._replace(needs_mending=False)
            self._work_out(stamp)
        else:
            self._finish(stamp, settings, _Result(_NO_LINE, self._to_take_back(), 0))
        return has_plan

    def during_study(self) -> None:
        """For each card. The reviewer needs the time more, unless there are limits to set."""
        if not self._sets_limits:
            self.stop()
        elif self.is_idle and not (self._made_at and self._made_at.today == self._col.sched.today):
            self.keep_up()  # Anki tells of no new day while it shows cards

    def after_sync(self) -> None:
        """Even in the reviewer, since it may have taken the limits away."""
        self._made_at = None
        self.after_news()

    def after_news(self) -> None:
        """After more than answers on this computer."""
        self._granted = None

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

    def _to_take_back(self) -> dict[int, int | None]:
        return dict.fromkeys(our_limits(self._col)) if has_our_limits(self._col) else {}

    def _work_out(self, stamp: _Stamp) -> None:
        self._asked_at = stamp
        cancel = self._job.start()
        progress = self._learning.worker.progress(cancel=cancel, gently=True)
        granted = self._granted
        settings = self._settings.read()
        holds = granted and (granted.settings, granted.today) == (settings, stamp.today)

        def work_out(profile: Profile, model: Model) -> _Result:
            planner = profile.planner(self._col, model, progress)
            status = Status.of(planner.situation, planner.wishes(model.settings), progress)
            most = granted.new_cards if granted and holds else None
            todays = TodaysCards.of(planner.situation, status.mended, most=most)
            limits = changed_limits(self._col, todays.limits)
            return _Result(plan_line(planner, status, todays), limits, todays.whole_day)

        self._learning.run(work_out, lambda it: self._finish(stamp, settings, it), cancel=cancel)

    def _finish(self, stamp: _Stamp, settings: Settings, result: _Result) -> None:
        """A result that some answers have overtaken still counts, or study could outrun each."""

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
                self._granted = _Granted(settings, stamp.today, result.new_cards)
                self.line = result.line
                self.on_new_line()
            elif self._mw.state != "review":
                self.keep_up()

        if result.limits and self._mw.isEnabled() and not self._would_lose_redo():
            self._asked_at = stamp
            operation = CollectionOp(self._mw, write).success(done)
            operation.failure(self._learning.worker.fail).run_in_background(initiator=self)
        else:
            done()

    def _would_lose_redo(self) -> bool:
        """Any write ends Redo. It can wait for the next action, unless the day has no limits."""
        return bool(self._col.undo_status().redo) and has_our_limits(self._col)
