"""How do I forget? Recall by delay, among reviews that can be compared."""

from __future__ import annotations

import numpy as np

from ..scheduler.errors import InputError, Progress
from ..scheduler.evaluation.curves import Fit, fit_curves
from ..scheduler.table import Bools, Ints
from .blocks import Block, chart, counted, note, series, table, verdict
from .source import Source

_FEWEST_REVIEWS = 30
_FEWEST_PER_POINT = 10


def forgetting(source: Source, _progress: Progress) -> list[Block]:
    history, answers = source.history, source.history.answers
    rows = np.flatnonzero(answers.is_test & source.in_scope & (answers.reviews == 0))
    knew = answers.passed[history.start_of(rows)]
    blocks = [
        note(
            "Only each card's first review counts here. Later ones would mislead, "
            "because the cards you know best get the longest gaps."
        )
    ]
    for name, group in (
        ("knew at first sight", rows[knew]),
        ("missed at first sight", rows[~knew]),
    ):
        blocks += _curves(f"Cards you {name}", answers.gap[group], answers.passed[group])
    return blocks


def _curves(name: str, gap: Ints, passed: Bools) -> list[Block]:
    if len(gap) < _FEWEST_REVIEWS:
        return [
            note(f"{name}: {counted(len(gap), 'first review')}; a curve takes {_FEWEST_REVIEWS}.")
        ]
    delays, position, trials = np.unique(gap, return_inverse=True, return_counts=True)
    recalled = np.bincount(position, passed)
    try:
        fit = fit_curves(delays * 1.0, recalled, trials * 1.0)
    except InputError as error:
        return [note(f"{name}: you recalled {passed.mean():.0%} of {len(gap):,}. {error}")]

    # Rare delays are pooled for drawing only; the fit uses each as it is.
    pool, size = np.zeros(len(delays), np.int64), 0
    for k in range(len(delays) - 1):
        size += trials[k]
        full = size >= _FEWEST_PER_POINT and trials[k + 1 :].sum() >= _FEWEST_PER_POINT
        pool[k + 1], size = pool[k] + full, 0 if full else size
    pooled = np.bincount(pool, trials)
    x = np.geomspace(delays[0], delays[-1], 60)
    return [
        verdict(f"{name}: {_finding(fit)}"),
        chart(
            f"{name}: {counted(len(gap), 'first review')}",
            ("Days since first sight", "log"),
            ("Share recalled", "percent"),
            series(
                "Your recall",
                np.exp(np.bincount(pool, trials * np.log(delays)) / pooled),
                np.bincount(pool, recalled) / pooled,
                "points",
            ),
            series("Power", x, fit.power.recall(x), "line"),
            series("Exponential", x, fit.exponential.recall(x), "dashed"),
        ),
        table(
            ["Curve", "a", "b", "AIC (lower is better)"],
            [
                [label, _estimate(c.a, c.a_se), _estimate(c.b, c.b_se), f"{c.aic:.1f}"]
                for label, c in (
                    ("Power, a·t^b", fit.power),
                    ("Exponential, a·b^t", fit.exponential),
                )
            ],
        ),
    ]


def _finding(fit: Fit) -> str:
    if fit.power.b >= 0:
        return "recall does not fall with delay here, perhaps because easier cards waited longer."
    if abs(fit.aic_gap) < 2:
        return "the power and exponential curves fit about equally well."
    if fit.best is fit.power:
        return "the power curve fits better, so you forget fast at first and then ever more slowly."
    return "the exponential curve fits better, so you forget a steady share each day."


def _estimate(value: float, error: float | None) -> str:
    return f"{value:.4f}" if error is None else f"{value:.4f} ± {error:.4f}"
