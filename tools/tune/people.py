"""Simulated people, each with a model of memory, a desired retention and FSRS's results to beat.

A made-up memory starts from nothing, and both schedulers are trained on trial runs of it.
A real person goes on with their own cards, and is played by each of the two fits to their log.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from memaid.scheduler.evaluation.fsrs import Fsrs
from memaid.scheduler.history.answers import History
from memaid.scheduler.history.card_state import CardState
from memaid.scheduler.history.days import DAY_MS
from memaid.scheduler.history.log import LEARNING, REVIEW, Log, Snapshot
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.intervals.rule import RULE, Rule
from memaid.scheduler.networks.calibrated.network import Calibrated
from memaid.scheduler.settings import Settings
from memaid.scheduler.table import Ints

from bench.schedulers import FIRST_DAY
from bench.students import (
    ActRMemory,
    ConfusedMemory,
    ExponentialMemory,
    FsrsMemory,
    Memory,
    UnevenMemory,
)
from pretrain.logs import ROLLOVER_HOUR
from tune.learners import Learner, habit_in
from tune.players import FsrsScheduler, NetworkMemory, RuleScheduler
from tune.study import Course, Habit, Presses, Result, Scheduler, study, time_at

RETENTIONS = (0.9, 0.8)
MADE_UP: dict[str, Callable[[int, np.random.Generator, Sequence[float]], Memory]] = {
    "FSRS-6": FsrsMemory,
    "uneven": UnevenMemory,
    "confused": ConfusedMemory,
    "ACT-R": lambda cards, random, _: ActRMemory(cards, random),
    "exponential": lambda cards, random, _: ExponentialMemory(cards, random),
}
_CARDS = 1000
_YEARS = (2, 3, 5)  # a made-up person studies for one of these, and a real one for another year
_FSRS_RETENTIONS = (0.6, 0.7, 0.77, 0.83, 0.87, 0.9, 0.93, 0.955, 0.975, 0.99)
_FSRS_SEEDS = 2
# Each is scheduled by the network of the one before, and the first by the real person's.
_TRIAL_RUNS = 3


@dataclass(frozen=True)
class Person:
    model: str
    retention: float
    habit: Habit
    course: Course
    memory: Memory
    learner: Learner
    followed: NetworkMemory  # their cards as the network knows them at the start
    sweep: Sequence[Result] = ()

    def study(self, scheduler: Scheduler, seed: int) -> tuple[Result, Presses]:
        memory = self.memory
        memory = memory.copy() if isinstance(memory, NetworkMemory) else deepcopy(memory)
        return study(self.course, self.habit, memory, scheduler, seed)

    def under(self, rule: Rule, seed: int) -> tuple[Result, Presses]:
        scheduler = RuleScheduler(self.learner.under(rule), self.followed, self.retention)
        return self.study(scheduler, seed)

    def score(self, rule: Rule, seed: int) -> tuple[float, float]:
        """Their time over FSRS's at equal knowledge, and their recall less the desired one."""
        result, _ = self.under(rule, seed)
        return result.time / time_at(result.forgotten, self.sweep), result.recall - self.retention

    def with_sweep(self, fsrs: Fsrs, random: np.random.Generator) -> Person:
        seeds = random.integers(2**32, size=_FSRS_SEEDS).tolist()

        def mean_at(retention: float) -> Result:
            results = [
                self.study(FsrsScheduler(fsrs, self.course.last, retention), seed)[0]
                for seed in seeds
            ]
            return Result(*np.mean(results, axis=0))

        return replace(self, sweep=[mean_at(retention) for retention in _FSRS_RETENTIONS])


def people_of(history: History, real: Learner, start: Calibrated, seed: int) -> list[Person]:
    """All that one log gives. `start` is a network that has not seen it."""
    random = np.random.default_rng(seed)
    habit = habit_in(history)
    people = list(_going_on(history, real, habit, random))
    for model, create in MADE_UP.items():
        end = FIRST_DAY + 365 * int(random.choice(_YEARS))
        first_days = np.linspace(FIRST_DAY, end - 1, _CARDS).astype(np.int64)
        course = Course(first_days, first_days, FIRST_DAY, end)
        memory = create(_CARDS, random, real.fsrs)
        for retention in RETENTIONS:
            person = Person(
                model, retention, habit, course, memory, real, _unseen(real, first_days)
            )
            for _ in range(_TRIAL_RUNS):
                learner = Learner.of(_history_of(person.under(RULE, seed)[1]), start)
                person = replace(person, learner=learner, followed=_unseen(learner, first_days))
            people.append(person.with_sweep(Fsrs(learner.fsrs, _CARDS), random))
    return people


def _going_on(
    history: History, learner: Learner, habit: Habit, random: np.random.Generator
) -> Iterator[Person]:
    """Half of the cards are their own, each somewhere in its last interval, and half are new."""
    rows = history.last_rows
    rows = random.permutation(rows[history.answers.given[rows] > 0])[: _CARDS // 2]
    answers = history.answers[rows]
    seen = np.arange(len(rows))
    course_end = FIRST_DAY + 365
    last = np.linspace(FIRST_DAY, course_end - 1, _CARDS - len(rows)).astype(np.int64)
    last = np.append(FIRST_DAY - 1 - random.integers(0, answers.given), last)
    due = last.copy()
    due[seen] += answers.given
    course = Course(last, due, FIRST_DAY, course_end)

    network = _unseen(learner, last)
    network.memory[seen] = network.network.remember(history, rows, network.trends)
    as_left = answers.after(answers.grade, answers.given, answers.seconds)
    network.state.put(seen, as_left.with_columns(day=network.state.day[seen]))

    whole = Fsrs(learner.fsrs, len(history.starts))
    whole.follow(history)
    own = history.starts.searchsorted(history.start_of(rows))
    fsrs = FsrsMemory(_CARDS, random, learner.fsrs)
    fsrs.model.stability[seen] = whole.stability[own]
    fsrs.model.difficulty[seen] = whole.difficulty[own]
    fsrs.last_day[:] = last

    players: dict[str, Memory] = {"own network": network, "own FSRS": fsrs}
    for model, memory in players.items():
        person = Person(model, 0.0, habit, course, memory, learner, network).with_sweep(
            fsrs.model, random
        )
        yield from (replace(person, retention=retention) for retention in RETENTIONS)


def _unseen(learner: Learner, last: Ints) -> NetworkMemory:
    policy = learner.policy
    days = np.random.default_rng(0).choice(learner.late_days, len(last))
    return NetworkMemory(
        policy.network,
        policy.trends,
        memory=np.zeros((len(last), Calibrated.memory_width), np.float32),
        state=CardState.unseen(len(last)).with_columns(day=days),
        last=last.copy(),
    )


def _history_of(presses: Presses) -> History:
    presses = presses[np.lexsort([presses.card * 7919 % 1009, presses.day])]
    noon = (presses.day - date(1970, 1, 1).toordinal()) * DAY_MS + DAY_MS // 2
    first_day = np.full(_CARDS, presses.day.max())
    np.minimum.at(first_day, presses.card, presses.day)
    zero = 0 * presses.card
    log = Log(
        noon + np.arange(len(presses)),
        presses.card,
        presses.button + 1,
        presses.given,
        zero,
        zero + 2500,
        zero,
        np.where(presses.day > first_day[presses.card], REVIEW, LEARNING),
    )
    return read_history(Snapshot(log, zero[:0], zero[:0], ROLLOVER_HOUR), Settings())
