"""Cards known after a year on fixed minutes a day, under Plan and under FSRS.

The student has 10 minutes a day and never runs out of new cards. They skip one day in ten, and
take two weeks off. Under FSRS they do their reviews, and then start new cards until the time is up.
Under MemAid they start those that Plan gives, and stop only at 1.2 times their minutes.
"""

from __future__ import annotations

import argparse
import itertools
from typing import NamedTuple

import numpy as np

from memaid.scheduler.planning.plan import Wishes, plan
from memaid.scheduler.planning.retention_choice import RetentionChoice
from memaid.scheduler.settings import Settings

from bench.plan import MODELS, for_each_model
from bench.schedulers import FIRST_DAY
from bench.timed_study import LAST, TimedStudy

_CARDS = 6000
_DAYS = 365
_MINUTES = 10
_PATIENCE = 1.2
_BREAK = range(200, 214)
_ASKED_ON = 90  # the day on which Plan's advice is noted
_RUNS = ((True, 0.9), (True, 0.8), (False, 0.9), (False, 0.8))  # FSRS or not, and the retention


class Figures(NamedTuple):
    known: float  # over the last 30 days
    used: float  # on a mean day of study, over the minutes
    behind: float  # the share of days that end with reviews left, but for two weeks after the break
    advised: float


def a_year(model: str, seed: int, run: tuple[bool, float]) -> Figures:
    fsrs, retention = run
    course = TimedStudy.begin(model, _CARDS, seed, fsrs=fsrs, retention=retention)
    settings = Settings(minutes_per_day=_MINUTES, desired_retention=retention)
    wishes = Wishes(settings, course.cards.exams, np.zeros(_CARDS, bool))
    skips = np.random.default_rng(seed).random(_DAYS) < 0.1
    known = []
    behind = {}
    advised = 0.0
    for offset in range(_DAYS):
        day = FIRST_DAY + offset
        if offset >= _DAYS - 30:
            known.append(course.known(day))
        if offset == _ASKED_ON and not fsrs:
            advised = RetentionChoice.of(course.situation(day), wishes).recommended.retention or 0
        if skips[offset] or offset in _BREAK:
            continue
        if fsrs:
            course.scheduler.learn(day)
            course.study(day, course.unseen, _MINUTES, new_among=LAST)
        else:
            situation = course.situation(day)
            new = course.unseen[: plan(situation, wishes).new_cards[0]]
            a_day = 60 * _MINUTES / situation.times.review
            course.study(day, new, _PATIENCE * _MINUTES, reviews_a_day=a_day, new_among=LAST)
        behind[offset] = np.any(course.cards.in_review & (course.cards.due <= day))
    counted = [it for offset, it in behind.items() if not 0 <= offset - _BREAK.stop < 14]
    used = course.seconds / len(behind) / (60 * _MINUTES)
    return Figures(float(np.mean(known)), used, float(np.mean(counted)), advised)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=5)
    results = iter(for_each_model(a_year, [parser.parse_args().seed], _RUNS))
    print(
        "| Memory | Plan advises | Known at 80% | ÷ FSRS at 90% | ÷ FSRS at 80% "
        "| At 90%, ÷ FSRS at 90% | Time used | Days behind |"
    )
    print("|---" * 8 + "|")
    for model in MODELS:
        fsrs_90, fsrs_80, at_90, at_80 = itertools.islice(results, len(_RUNS))
        print(
            f"| {model} | {at_90.advised:.0%} | {at_80.known:,.0f} | "
            f"{at_80.known / fsrs_90.known:.2f} | {at_80.known / fsrs_80.known:.2f} | "
            f"{at_90.known / fsrs_90.known:.2f} | {at_80.used:.2f} | {at_80.behind:.0%} |"
        )


if __name__ == "__main__":
    main()
