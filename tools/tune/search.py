"""CMA-ES over some of the rule's numbers.

It wants the least review time at equal knowledge, over all models of memory and both retentions.
A rule pays for each model in which it loses to the present one, or in which recall strays
further from the desired retention, and for buttons that are not believable.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import cma
import numpy as np

from memaid.scheduler.intervals.rule import RULE, Rule
from memaid.scheduler.table import Floats

from tune.buttons import Believability
from tune.scoring import Group, Score, Scorer, Trial

# The numbers that are searched, and the first step in the logarithm of each.
STEPS = {
    "recall_power": 0.2,
    "tilt": 0.4,
    "tilt_days": 0.5,
    "retention_power": 0.15,
    "least_level": 0.15,
    "level_power": 0.3,
    "softness": 0.25,
    "bounds_power": 0.2,
    "lower_bound_power": 0.2,
}
_CANDIDATES = 12
_PEOPLE_PER_GROUP = 4  # drawn afresh for each generation, so that no luck can be learned
_GENERATIONS_AVERAGED = 5
_FIRST_SPREAD = 0.7  # in steps
# Every rule looks better beside FSRS at a higher retention. If overshooting were free, the search
# would give people more work than they asked for, and call that a saving.
_MISS_ALLOWED = 0.002  # beyond the present rule's
_MISS_WEIGHT = 5


def search(
    scorer: Scorer, trials: Sequence[Trial], *, start: Rule, generations: int, seed: int
) -> Iterator[Rule]:
    """After each generation, the mean of the latest ones. A single best would be the luckiest."""
    random = np.random.default_rng(seed)
    options = {"popsize": _CANDIDATES, "seed": seed + 1, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(np.zeros(len(STEPS)), _FIRST_SPREAD, options)
    centres = []
    for _ in range(generations):
        points = strategy.ask()
        rules = [_rule_at(point, start) for point in points]
        present, *scores = scorer.scores([RULE, *rules], _drawn(scorer, trials, random))
        buttons = scorer.believability(rules)
        strategy.tell(points, [loss(s, b, present) for s, b in zip(scores, buttons, strict=True)])
        centres.append(strategy.mean.copy())
        yield _rule_at(np.mean(centres[-_GENERATIONS_AVERAGED:], axis=0), start)


def loss(
    scores: Mapping[Group, Score], buttons: Believability, present: Mapping[Group, Score]
) -> float:
    """0 for the present rule, and -0.01 for one that saves 1% everywhere and costs nothing."""
    change = np.log([scores[group].time / present[group].time for group in scores])
    straying = np.array([scores[group].miss - present[group].miss for group in scores])
    return float(
        change.mean()
        + np.maximum(change, 0).mean()
        + _MISS_WEIGHT * np.maximum(straying - _MISS_ALLOWED, 0).mean()
        + buttons.shortfall()
    )


def _rule_at(point: Floats, start: Rule) -> Rule:
    numbers: dict[str, Any] = {
        name: getattr(start, name) * float(np.exp(step * x))
        for (name, step), x in zip(STEPS.items(), point, strict=True)
    }
    return replace(start, **numbers)


def _drawn(scorer: Scorer, trials: Sequence[Trial], random: np.random.Generator) -> list[Trial]:
    groups = defaultdict(list)
    for trial in trials:
        groups[scorer.group_of(trial)].append(trial)
    return [
        group[k]._replace(seed=int(random.integers(2**32)))
        for group in groups.values()
        for k in random.permutation(len(group))[:_PEOPLE_PER_GROUP]
    ]
