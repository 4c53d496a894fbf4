"""Scores rules on many people at once, on all processors."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple, Self

import numpy as np

from memaid.scheduler.intervals.rule import Rule

from tune.buttons import Believability
from tune.population import FromLog

Group = tuple[str, float]
"""A model of memory and a desired retention."""

# Beyond this, a ratio says more about a poor fit or an extrapolation than about the rule.
_TIME_RANGE = (0.8, 1.25)
_logs: Sequence[FromLog] = ()  # in a worker process


class Trial(NamedTuple):
    """One person's study, with one run of luck."""

    log: int
    person: int
    seed: int


class Score(NamedTuple):
    """Means over a group."""

    time: float  # over FSRS's at equal knowledge; the mean is geometric
    miss: float  # of the recall at reviews from the desired retention, either way


class Scorer:
    def __init__(self, logs: Sequence[FromLog]) -> None:
        self._logs = logs
        self._pool = ProcessPoolExecutor(initializer=_hold, initargs=(logs,))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def group_of(self, trial: Trial) -> Group:
        person = self._logs[trial.log].people[trial.person]
        return person.model, person.retention

    def scores(self, rules: Sequence[Rule], trials: Sequence[Trial]) -> list[dict[Group, Score]]:
        """For each rule."""
        runs = [self._pool.map(_run, [rule] * len(trials), trials) for rule in rules]
        return [self._by_group(trials, results) for results in runs]

    def believability(self, rules: Sequence[Rule]) -> list[Believability]:
        return list(self._pool.map(_believability, rules))

    def _by_group(
        self, trials: Sequence[Trial], results: Iterable[tuple[float, float]]
    ) -> dict[Group, Score]:
        groups = defaultdict(list)
        for trial, (time, excess) in zip(trials, results, strict=True):
            groups[self.group_of(trial)].append((np.log(np.clip(time, *_TIME_RANGE)), abs(excess)))
        means = {group: np.mean(rows, axis=0) for group, rows in groups.items()}
        return {group: Score(np.exp(mean[0]), mean[1]) for group, mean in means.items()}


def _hold(logs: Sequence[FromLog]) -> None:
    global _logs
    _logs = logs


def _run(rule: Rule, trial: Trial) -> tuple[float, float]:
    return _logs[trial.log].people[trial.person].score(rule, trial.seed)


def _believability(rule: Rule) -> Believability:
    return Believability.over([log.cards.believability(rule) for log in _logs])
