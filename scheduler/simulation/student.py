"""A real person as the calibrated network sees them, with their own buttons and answer times."""

from __future__ import annotations

import numpy as np

from ..grades import BUTTONS, GOOD, LOWEST_PASS
from ..history.answer_times import RECENT_ANSWERS, AnswerTimes, FirstDayTimes
from ..history.answers import History
from ..history.card_state import Day
from ..history.cards import Cards
from ..intervals.due_day import days_in
from ..intervals.policy import Policy
from ..intervals.tracker import CardTracker
from ..intervals.workload import Workload
from ..networks.calibrated.network import Calibrated
from ..table import Bools, Floats, Ints, pick
from .simulator import Simulator, StudyDay, buttons_by

_USUAL_PRESSES = np.array([2.0, 1.0, 8.0, 1.0])  # of each button, added to a person's own


class ModelledStudent:
    """Their memory is the tracker's, which the simulator keeps up to date as its scheduler."""

    def __init__(
        self,
        tracker: CardTracker,
        history: History,
        last_rows: Ints,
        *,
        random: np.random.Generator,
    ) -> None:
        answers = history.answers
        policy = tracker.policy
        self._tracker = tracker
        self._random = random
        self.chances: Floats = np.zeros(0)  # of recall, at the latest `press`
        self._last_button = pick(answers.button, last_rows, GOOD)
        self._passing = policy.grades >= LOWEST_PASS
        self._times = AnswerTimes.of(answers)
        may_skip = policy.settings.skip_steps
        self._first_day = FirstDayTimes.of(answers, self._times) if may_skip else None

        def recent(flags: Bools) -> Ints:
            rows = np.flatnonzero(flags)
            return rows[np.argsort(answers.id[rows])[-RECENT_ANSWERS:]]

        new = recent(answers.is_first_sight)
        tests = recent(answers.is_test)
        self._first_presses = np.bincount(answers.button[new], minlength=4) + np.array([1, 0, 2, 0])
        self._next_presses = np.tile(_USUAL_PRESSES, (len(BUTTONS), 1))  # [last button, next]
        np.add.at(self._next_presses, (answers.button[tests - 1], answers.button[tests]), 1)

    def recall(self, cards: Ints, day: Day) -> Floats:
        return self._tracker.recall_on(cards, day)

    def luck(self, cards: Ints) -> Floats:
        """A draw from 0 to 1 for each."""
        return self._random.random(len(cards))

    def press(self, cards: Ints, day: Day, is_new: Bools) -> Ints:
        self.chances = self.recall(cards, day)
        recalled = self.luck(cards) < self.chances
        shares = self._next_presses[self._last_button[cards]] * (self._passing == recalled[:, None])
        return buttons_by(np.where(is_new[:, None], self._first_presses, shares), self.luck(cards))

    def answer(self, cards: Ints, day: Day, button: Ints) -> None:
        self._last_button[cards] = button

    def seconds(self, day: StudyDay) -> Floats:
        """The time that each card takes them in a day, with its steps."""
        times = self._times
        review = np.where(self._passing[day.button], times.passed, times.failed)
        if not (first := self._first_day):
            return np.where(day.is_new, times.new, review)
        good = np.where(day.skipped_step, first.good_alone, first.good_with_steps)
        return np.where(day.is_new, np.where(day.button == GOOD, good, first.other), review)


def modelled_study(
    policy: Policy,
    predictor: Calibrated,
    history: History,
    cards: Cards,
    *,
    today: int,
    random: np.random.Generator,
) -> tuple[ModelledStudent, Simulator]:
    """The person studying these cards under MemAid, from today."""
    tracker = CardTracker.of(policy, predictor, history, cards, today=today)
    student = ModelledStudent(tracker, history, history.last_row_of(cards.id), random=random)
    workload = Workload(cards, today, days_in(policy.settings.days_off))
    return student, Simulator(student, tracker, cards, workload)
