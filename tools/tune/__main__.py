"""Searches the numbers of the interval rule, and prints them beside the present ones.

Every third log's people are kept out of the search, and judge its result.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from memaid.scheduler.intervals.rule import RULE, Rule

from pretrain.logs import log_paths
from tune.population import from_log
from tune.scoring import Scorer, Trial
from tune.search import STEPS, search

_JUDGING_SEEDS = 3


def numbers_of(rule: Rule) -> str:
    return ", ".join(f"{name}={getattr(rule, name):.3g}" for name in STEPS)


def rule_with(text: str) -> Rule:
    pairs = (pair.split("=") for pair in text.split(","))
    numbers: dict[str, Any] = {name.strip(): float(value) for name, value in pairs}
    return replace(RULE, **numbers)


def compare(scorer: Scorer, found: Rule, trials: Sequence[Trial]) -> None:
    seeds = count(1_000_000)
    trials = [trial._replace(seed=next(seeds)) for trial in list(trials) * _JUDGING_SEEDS]
    before, after = scorer.scores([RULE, found], trials)
    print("| Memory | Retention | Time ÷ FSRS, now | Found | Points off the aim, now | Found |")
    print("|---" * 6 + "|")
    for group in before:
        times = " | ".join(f"{scores[group].time:.3f}" for scores in (before, after))
        misses = " | ".join(f"{100 * scores[group].miss:.1f}" for scores in (before, after))
        print(f"| {group[0]} | {group[1]:.0%} | {times} | {misses} |")
    for name, buttons in zip(("Now", "Found"), scorer.believability([RULE, found]), strict=True):
        print(f"{name}:", ", ".join(f"{key} {it:.3f}" for key, it in buttons._asdict().items()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="tune", description=__doc__)
    parser.add_argument("logs", type=Path, help="a folder of at least two logs")
    parser.add_argument("starts", type=Path, help="the networks that pretrain.rotate writes")
    parser.add_argument(
        "--start", type=rule_with, default=RULE, help='other first numbers: "tilt=0.3, softness=1"'
    )
    parser.add_argument("--generations", type=int, default=24)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the simulated people")
    options = parser.parse_args()
    paths = log_paths(options.logs)
    if len(paths) < 2 or options.generations < 1:
        parser.error("it needs two logs or more, and at least one generation")

    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        cache = options.cache or Path(folder)
        cache.mkdir(parents=True, exist_ok=True)
        logs = list(pool.map(partial(from_log, starts=options.starts, cache=cache), paths, count()))
    trials = [Trial(k, n, 0) for k, log in enumerate(logs) for n in range(len(log.people))]
    searched = [trial for trial in trials if trial.log % 3 != 1]
    with Scorer(logs) as scorer:
        print("Now:", numbers_of(RULE))
        rules = search(
            scorer,
            searched,
            start=options.start,
            generations=options.generations,
            seed=options.seed,
        )
        for generation, found in enumerate(rules, 1):
            print(f"{generation}:", numbers_of(found), flush=True)
        compare(scorer, found, [trial for trial in trials if trial not in searched])


if __name__ == "__main__":
    main()
