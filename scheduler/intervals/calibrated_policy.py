"""The rule proposes an interval, and the calibrated network corrects it.

Real forgetting curves are flat near 90%, so the day on which one crosses the desired retention
swings widely with a point of recall. Here the network is asked only about a usual interval,
of a kind that the logs know, and its answer moves that along a curve of standard steepness.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..grades import AGAIN, EASY, GOOD, HARD, LOWEST_PASS
from ..history.answers import History
from ..history.card_state import CardState
from ..history.cards import Cards
from ..networks.calibrated.network import Calibrated
from ..networks.network import Memory, Network
from ..settings import Settings
from ..table import Floats, Ints, within
from .limits import HARD_RANGE, Limits
from .policy import Policy

_GROWTH = 1.68
_GROWTH_DAYS = 60
_GROWTH_FADE = 0.36
_FIRST_DAYS, _RELEARNT_POWER = 3.0, 0.3  # a new card's usual interval; a forgotten interval's root
_USUAL_BY_GRADE = np.array([1, 1, 1, 0.6, 1, 1.3])
_STEP = 0.85  # of the way along the standard curve
_FLATNESS = 0.4  # real curves are flatter, so another retention takes this much of a step more
_TILT = 0.12
_TILT_DAYS = 30
_SOFTNESS = 0.6  # of the bounds, in log days
_HARD_SPACING, _EASY_SPACING = (0.5, 0.8), (1.2, 2.0)  # times Good
_USUAL_RETENTION = 0.9
_RECALL_RANGE, _LEAST_DAYS, _TINY = (0.01, 0.9999), 0.5, 1e-9  # these only keep the numbers finite
# The powers of a retention's effect by which the bounds move. The least growth rises less, or a
# low retention would drive weak cards far below it.
_BOUNDS_SHIFT = 0.65
_LEAST_SHIFT = 0.45
_LEVEL_RANGE = (0.65, 1.25)
_LEVEL_GAIN = 2.0
_LEVEL_ANSWERS = 5000
_LEVEL_DOUBT = 100
_LEVEL_STEP = 0.3


def usual_interval(before: CardState, grade: Ints, base: Floats) -> Floats:
    """The time just survived, times a growth that fades from 2.7 at first to 1.6 at 1,000 days."""
    failed = grade < LOWEST_PASS
    grown = base * (1 + _GROWTH / (1 + base / _GROWTH_DAYS) ** _GROWTH_FADE)
    fresh = np.where(before.interval > 0, before.interval**_RELEARNT_POWER, _FIRST_DAYS)
    usual = np.where(failed, fresh, np.where(before.in_review, grown, np.maximum(grown, fresh)))
    days: Floats = usual * _USUAL_BY_GRADE[grade]
    return days


def correction(*, recall: Floats | float, desired: Floats | float) -> Floats:
    """What to multiply a delay by, if recall after it is `recall` and should be `desired`."""
    factor: Floats = ((desired**-2 - 1) / (within(recall, *_RECALL_RANGE) ** -2 - 1)) ** _STEP
    return factor


def retention_scale(retention: Floats) -> Floats:
    """How far a desired retention moves the bounds."""
    scale: Floats = correction(recall=_USUAL_RETENTION, desired=retention) ** _BOUNDS_SHIFT
    return scale


def tilted(days: Floats) -> Floats:
    """Weak cards get a little less than the desired retention and strong ones a little more,
    which keeps as much in less time."""
    tilt: Floats = days * (days / _TILT_DAYS) ** -_TILT
    return tilt


def softly_within(days: Floats, least: Floats, most: Floats) -> Floats:
    """Bends smoothly toward the bounds, so that cards beyond them still differ."""
    below = np.log(days / least)
    above = np.log(days / np.maximum(most, least))
    inside = np.hypot(below, _SOFTNESS) - np.hypot(above, _SOFTNESS) + below - above
    bounded: Floats = least * np.exp(inside / 2)
    return bounded


class CalibratedPolicy(Policy):
    aims_at_retention = True
    network: Calibrated

    def _network_days(
        self, after: Memory, before: CardState, *, grade: Ints, base: Floats, retention: Floats
    ) -> Floats:
        usual = usual_interval(before, grade, base)
        corrected = usual * correction(recall=self.network.recall(after, usual), desired=retention)
        flatness = correction(recall=_USUAL_RETENTION, desired=retention) ** _FLATNESS
        return self.network.level * flatness * tilted(corrected)

    def _wanted(self, network_days: Floats, limits: Limits, retention: Floats) -> Floats:
        again, hard, good, easy = network_days.T
        stretch = correction(recall=_USUAL_RETENTION, desired=retention)
        factor = self.factors[GOOD]
        least = limits.base * np.minimum(stretch**_BOUNDS_SHIFT, stretch**_LEAST_SHIFT)
        # An early review keeps the interval, and earns only its share of the growth.
        kept = (1 - limits.share) * limits.held
        share = limits.share
        most = np.maximum((limits.good_cap - kept) / np.maximum(share * factor, _TINY), _LEAST_DAYS)
        earned = share * softly_within(good, within(least, _LEAST_DAYS, most), most)

        plain = kept + earned  # Good before its factor
        keeps = np.minimum(limits.held, HARD_RANGE[1] ** limits.spacing * plain)
        if self.grades[HARD] >= LOWEST_PASS:
            hard = np.maximum(plain * within(hard / good, *_HARD_SPACING), keeps)
        easy = plain * (within(easy / good, *_EASY_SPACING) * self.factors[EASY]) ** share
        wanted: Floats = np.array(
            [again * self.factors[AGAIN], hard * self.factors[HARD], kept + earned * factor, easy]
        ).T
        return wanted

    def _recall(self, memory: Memory, days: Floats) -> Floats:
        return self.network.recall(memory, days)

    def _retention_scale(self, retention: Floats) -> Floats:
        return retention_scale(retention)

    def levelled(self, history: History, *, gradually: bool) -> Network:
        """The tilt, the bounds and whole days all pull the average review away from the desired
        retention. The level is one more correction, by the recall that the latest answers would
        have led to. Solving for it exactly would swing widely, as the curves are flat."""
        answers = history.answers
        rows = np.flatnonzero(answers.given > 0)
        rows = rows[answers.id[rows].argsort(kind="stable")[-_LEVEL_ANSWERS:]]
        if not len(rows := rows[:: len(rows) // 1000 + 1]):
            return self.network
        network = replace(self.network, level=1.0)
        last = answers[rows]
        policy = CalibratedPolicy(
            network, replace(self.settings, grade_factors=Settings.grade_factors), self.trends
        )
        before = network.remember(history, history.row_before(rows), self.trends)
        days = policy.intervals(
            before, last.state, Cards.unseen(rows, _USUAL_RETENTION), last.button
        ).days
        after = network.answer(before, last.state, last.grade, self.trends)
        recall = network.recall(after, days[np.arange(len(rows)), last.button]).mean()
        level = within(
            correction(recall=recall, desired=_USUAL_RETENTION) ** _LEVEL_GAIN, *_LEVEL_RANGE
        )
        weight = len(rows) / (len(rows) + _LEVEL_DOUBT) * (_LEVEL_STEP if gradually else 1)
        return replace(
            network, level=round(self.network.level ** (1 - weight) * float(level) ** weight, 4)
        )
