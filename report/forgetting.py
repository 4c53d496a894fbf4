"""How do I forget? Recall by delay, among reviews that can be compared."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..scheduler.errors import InputError, Progress
from ..scheduler.evaluation.curves import Curve, Fit, fit_curves
from ..scheduler.table import Floats, Ints
from .blocks import Block, Style, chart, counted, fold, note, paragraph, series, table
from .source import Source

_FEWEST_REVIEWS = 30
_FEWEST_PER_POINT = 10
_CLEAR_AIC_GAP = 2
_SMALLEST_FALL = 0.02
_FORMULAS = {"power": "Power, a·t^b", "exponential": "Exponential, a·b^t"}


@dataclass(frozen=True)
class _Group:
    """The first reviews of like cards, counted at each delay."""

    name: str
    delays: Ints
    recalled: Floats
    trials: Ints
    fit: Fit

    @property
    def usual_delays(self) -> Floats:
        """The shortest, and the longest that is common enough to speak for."""
        common = np.quantile(np.repeat(self.delays, self.trials), 0.95, method="lower")
        longest = common if common > self.delays[0] else self.delays[-1]
        return np.array([self.delays[0], longest], float)

    @property
    def forgets(self) -> bool:
        """Whether the better curve falls visibly, and fits better than a level line."""
        share = self.recalled.sum() / self.trials.sum()
        flat_loss = -self.trials.sum() * (share * np.log(share) + (1 - share) * np.log1p(-share))
        early, late = self.fit.best.recall(self.usual_delays)
        return bool(early - late >= _SMALLEST_FALL and self.fit.best.aic < 2 * flat_loss + 2)

    @property
    def curves(self) -> list[Curve]:
        """Those that can be shown. Memory does not improve by waiting, so none that rises."""
        both = (self.fit.power, self.fit.exponential)
        return [curve for curve in both if self.forgets and _falls(curve)]


def forgetting(source: Source, _progress: Progress) -> list[Block]:
    history = source.history
    answers = source.history.answers
    rows = np.flatnonzero(answers.is_test & source.in_scope & (answers.reviews == 0))
    knew = answers.passed[history.start_of(rows)]
    blocks = []
    groups = []
    for name, part in (
        ("Known at first sight", rows[knew]),
        ("Missed at first sight", rows[~knew]),
    ):
        if len(part) < _FEWEST_REVIEWS:
            so_far = counted(len(part), "first review")
            blocks.append(note(f"{name}: {so_far}; a curve takes {_FEWEST_REVIEWS}."))
            continue
        delays, position, trials = np.unique(
            answers.gap[part], return_inverse=True, return_counts=True
        )
        recalled = np.bincount(position, answers.passed[part])
        try:
            fit = fit_curves(delays * 1.0, recalled, trials * 1.0)
        except InputError as error:
            share = answers.passed[part].mean()
            blocks.append(note(f"{name}: you recalled {share:.0%} of {len(part):,}. {error}"))
            continue
        groups.append(_Group(name, delays, recalled, trials, fit))
        blocks.append(paragraph(f"{name}: {_finding(groups[-1])}"))
    if not groups:
        return blocks
    if falling := [group for group in groups if group.forgets]:
        blocks.append(_chart(falling))
    method = note(
        "Only each card's first review counts. Later ones would mislead, because the cards you "
        "know best get the longest gaps. The same can hide forgetting even here, so a curve is "
        "given only where recall falls. t is in days."
    )
    return [*blocks, fold("Formulas and fit", *map(_table, groups), method)]


def _falls(curve: Curve) -> bool:
    return curve.b < (0 if curve.model == "power" else 1)


def _finding(group: _Group) -> str:
    if not group.forgets:
        total = group.trials.sum()
        return (
            f"you recalled {group.recalled.sum() / total:.0%} at {total:,} first reviews, "
            "with no clear fall after longer gaps."
        )
    ends = group.usual_delays
    early, late = (
        f"{recall:.0%} after {counted(int(days), 'day')}"
        for days, recall in zip(ends, group.fit.best.recall(ends), strict=True)
    )
    shape = ""
    if abs(group.fit.aic_gap) >= _CLEAR_AIC_GAP:
        is_power = group.fit.best is group.fit.power
        shape = " The loss slows with time." if is_power else " You lose a steady share each day."
    return f"you recall about {early}, and {late}.{shape}"


def _chart(groups: list[_Group]) -> Block:
    lines = []
    for slot, group in enumerate(groups):
        x = np.geomspace(group.delays[0], group.delays[-1], 60)
        lines.append(series(group.name, *_pooled(group), "points") | {"slot": slot})
        for curve in group.curves:
            style: Style = "line" if curve.model == "power" else "dashed"
            lines.append(series(curve.model.title(), x, curve.recall(x), style) | {"slot": slot})
    return chart(
        "Recall at a card's first review",
        ("Days since first sight", "log"),
        ("Share recalled", "percent"),
        *lines,
    )


def _pooled(group: _Group) -> tuple[Floats, Floats]:
    """Delays and shares recalled. Rare delays are pooled for drawing only, not for the fit."""
    trials = group.trials
    pool = np.zeros(len(trials), np.int64)
    size = 0
    for k in range(len(trials) - 1):
        size += trials[k]
        full = size >= _FEWEST_PER_POINT and trials[k + 1 :].sum() >= _FEWEST_PER_POINT
        pool[k + 1] = pool[k] + full
        size = 0 if full else size
    pooled = np.bincount(pool, trials)
    delays = np.exp(np.bincount(pool, trials * np.log(group.delays)) / pooled)
    return delays, np.bincount(pool, group.recalled) / pooled


def _table(group: _Group) -> Block:
    return table(
        [group.name, "a", "b", "AIC (lower is better)"],
        (
            [_FORMULAS[curve.model]]
            + (
                [_estimate(curve.a, curve.a_se), _estimate(curve.b, curve.b_se)]
                if _falls(curve)
                else ["–", "does not fall"]
            )
            + [f"{curve.aic:.1f}"]
            for curve in (group.fit.power, group.fit.exponential)
        ),
    )


def _estimate(value: float, error: float | None) -> str:
    return f"{value:.4f}" if error is None else f"{value:.4f} ± {error:.4f}"
