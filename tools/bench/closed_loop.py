"""Four simulated years of study under each scheduler, with its own training in the loop.

The learner starts five cards a day, skips one day in ten, and takes two weeks off each year.
Rivals run at many settings, and are compared at the knowledge that MemAid's learner retained.
"""

from __future__ import annotations

import argparse
import itertools
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from memaid.scheduler.grades import AGAIN
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.intervals.workload import Workload
from memaid.scheduler.settings import Settings
from memaid.scheduler.simulation.simulator import Simulator

from bench.schedulers import FIRST_DAY, FsrsScheduler, LearningScheduler, MemAid, Sm2
from bench.students import HABITS, ActRMemory, FsrsMemory, HabitualStudent, Memory

YEARS = 4
NEW_A_DAY = 5
CARDS = YEARS * 365 * NEW_A_DAY
MODELS = ("FSRS-6", "ACT-R")
_FSRS_RETENTIONS = (0.82, 0.855, 0.89, 0.92, 0.95)
_SM2_MODIFIERS = (0.5, 0.75, 1.1, 1.7, 3.0)


@dataclass(frozen=True)
class Result:
    reviews: float  # a day, over all four years
    knowledge: float  # the share of cards seen that would be recalled, over all four years
    recall: list[float]  # in each year


def study(
    memory: Memory, create: Callable[[Cards], LearningScheduler], habit: str, seed: int
) -> Result:
    attendance = np.random.default_rng(seed + 1).random(YEARS * 365)
    cards = Cards.unseen(np.arange(CARDS), 0.9)
    student = HabitualStudent(memory, habit, np.random.default_rng(seed))
    scheduler = create(cards)
    # Anki fuzzes and balances any scheduler's intervals, so all get the same choice of day.
    simulator = Simulator(student, scheduler, cards, Workload(cards, FIRST_DAY, frozenset()))
    reviews = np.zeros(YEARS)
    passes = np.zeros(YEARS)
    known = 0.0
    met = 0
    seen = 0
    for offset, day in enumerate(range(FIRST_DAY, FIRST_DAY + YEARS * 365)):
        if offset % 10 == 0:
            known = known + memory.recall(np.arange(seen), day).sum()
            met = met + seen
        if attendance[offset] < 0.1 or 200 <= offset % 365 < 214:
            continue
        scheduler.learn(day)
        done = simulator.study(day, new=np.arange(seen, seen := seen + NEW_A_DAY))
        reviews[offset // 365] += np.sum(~done.is_new)
        passes[offset // 365] += np.sum(~done.is_new & (done.button != AGAIN))
    return Result(reviews.sum() / (YEARS * 365), known / met, (passes / reviews).tolist())


def new_memory(model: str, seed: int) -> FsrsMemory | ActRMemory:
    return (FsrsMemory if model == "FSRS-6" else ActRMemory)(CARDS, np.random.default_rng(seed))


def reviews_at(knowledge: float, sweep: list[Result]) -> float:
    """NaN where no setting of the rival retains that much, or that little."""
    ordered = sorted(sweep, key=lambda result: result.knowledge)
    x = [r.knowledge for r in ordered]
    y = np.log([r.reviews for r in ordered])
    return float(np.exp(np.interp(knowledge, x, y, left=np.nan, right=np.nan)))


def rows_for(model: str, habit: str, seed: int) -> list[str]:
    def run(create: Callable[[Cards], LearningScheduler]) -> Result:
        return study(new_memory(model, seed), create, habit, seed)

    memory = new_memory(model, seed)
    truth = memory.model.w.tolist() if isinstance(memory, FsrsMemory) else None
    sweeps = [
        [run(partial(FsrsScheduler, retention=r, true_parameters=truth)) for r in _FSRS_RETENTIONS],
        [run(partial(Sm2, modifier=modifier)) for modifier in _SM2_MODIFIERS],
    ]
    rows = []
    for kind, retention in (("calibrated", 0.85), ("calibrated", 0.9), ("classic", 0.9)):
        result = run(partial(MemAid, settings=Settings(network=kind, desired_retention=retention)))
        ratios = (result.reviews / reviews_at(result.knowledge, sweep) for sweep in sweeps)
        cells = [
            *(model, habit, kind if kind == "classic" else f"{retention:.0%}"),
            " / ".join(f"{100 * recall:.1f}" for recall in result.recall[1:]),
            *(f"{result.knowledge:.1%}", f"{result.reviews:.0f}"),
            *("out of range" if np.isnan(ratio) else f"{ratio:.2f}" for ratio in ratios),
        ]
        rows.append(f"| {' | '.join(cells)} |")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=100)
    first_seed = parser.parse_args().seed
    os.environ["TZ"] = "UTC"
    time.tzset()
    print(
        "| Memory | Habit | MemAid | Recall in years 2 / 3 / 4 | Knowledge | Reviews a day | ÷ "
        "FSRS | ÷ SM-2 |"
    )
    print("|---" * 8 + "|")
    models, habits = zip(*itertools.product(MODELS, HABITS), strict=True)
    with ProcessPoolExecutor() as pool:
        for rows in pool.map(rows_for, models, habits, itertools.count(first_seed)):
            print(*rows, sep="\n", flush=True)


if __name__ == "__main__":
    main()
