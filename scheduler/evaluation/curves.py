"""Power and exponential forgetting curves, fitted by binomial maximum likelihood.

Both are straight lines in `ln p`: `ln a + b·ln t` and `ln a + t·ln b`. The negative log
likelihood is convex in the line's two coefficients, so Newton's method finds its one minimum.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..table import Floats

# Where all items were recalled at one delay, the best curve can touch p = 1. Imaginary
# failures, fewer at each round, keep p below 1 while the fit approaches that edge.
_BARRIERS = 10.0 ** -np.arange(1, 12)
_LARGEST_EXPONENT = 300


@dataclass(frozen=True)
class Curve:
    model: str  # "power", a·t^b, or "exponential", a·b^t
    a: float
    b: float
    a_se: float | None  # None where the curve touches 100%, and the usual errors do not hold
    b_se: float | None
    nll: float

    @property
    def aic(self) -> float:
        return 2 * self.nll + 4

    def recall(self, delay: Floats) -> Floats:
        return self.a * (delay**self.b if self.model == "power" else self.b**delay)


@dataclass(frozen=True)
class Fit:
    power: Curve
    exponential: Curve

    @property
    def best(self) -> Curve:
        return self.exponential if self.aic_gap < -1e-6 else self.power

    @property
    def aic_gap(self) -> float:
        """Positive where the power curve fits better. Under 2 either way, the data cannot tell."""
        return self.exponential.aic - self.power.aic


def fit_curves(delay: Floats, recalled: Floats, trials: Floats) -> Fit:
    _check(delay, recalled, trials)
    return Fit(
        _fit("power", np.log(delay), recalled, trials),
        _fit("exponential", delay, recalled, trials),
    )


def _check(delay: Floats, recalled: Floats, trials: Floats) -> None:
    if np.any(delay <= 0):
        raise InputError("Every delay must be above zero: a power curve has no value at zero.")
    if len(np.unique(delay)) < 2:
        raise InputError("A curve needs at least two different delays, and there is a single one.")
    if np.all(recalled == trials):
        raise InputError(
            "All items were recalled at every delay, so there is no forgetting to fit."
        )
    with_recall = np.unique(delay[recalled > 0])
    if not len(with_recall):
        raise InputError("Nothing was recalled at any delay, so there is no curve to fit.")
    if len(with_recall) == 1 and with_recall[0] in (delay.min(), delay.max()):
        raise InputError(
            f"Nothing was recalled except at delay {with_recall[0]:g}, "
            "so a steeper curve always fits better. Add delays close to it."
        )


def _fit(model: str, x: Floats, recalled: Floats, trials: Floats) -> Curve:
    centre = float(x.mean())
    scale = float(x.std())
    design = np.column_stack([np.ones(len(x)), (x - centre) / scale])
    failed = trials - recalled
    line = np.array([math.log(recalled.sum() / trials.sum()), 0.0])
    for barrier in _BARRIERS:
        line = _newton(line, design, recalled, np.where(failed > 0, failed, barrier * trials))

    log_p = design @ line
    unscale = np.array([[1, -centre / scale], [0, 1 / scale]])
    intercept, slope = unscale @ line
    if max(abs(intercept), abs(slope)) > _LARGEST_EXPONENT:
        raise InputError(
            f"The delays are too close together to state a {model} curve. Try a smaller unit."
        )
    a = math.exp(intercept)
    b = float(slope) if model == "power" else math.exp(slope)
    nll = _line_loss(log_p, recalled, failed)
    information = _information(design, log_p, failed)
    if log_p.max() > -1e-5 or np.linalg.cond(information) > 1e12:
        return Curve(model, a, b, None, None, nll)
    errors = np.sqrt(np.diag(unscale @ np.linalg.inv(information) @ unscale.T))
    b_se = float(errors[1]) * (1 if model == "power" else b)
    return Curve(model, a, b, a * float(errors[0]), b_se, nll)


def _line_loss(log_p: Floats, recalled: Floats, failed: Floats) -> float:
    if log_p.max() >= 0:
        return math.inf
    return float(-np.sum(recalled * log_p + failed * np.log(-np.expm1(log_p))))


def _odds(log_p: Floats) -> Floats:
    odds: Floats = np.exp(log_p) / -np.expm1(log_p)
    return odds


def _information(design: Floats, log_p: Floats, failed: Floats) -> Floats:
    """The second derivatives of the negative log likelihood."""
    odds = _odds(log_p)
    information: Floats = (design.T * (failed * odds * (1 + odds))) @ design
    return information


def _newton(line: Floats, design: Floats, recalled: Floats, failed: Floats) -> Floats:
    for _ in range(200):
        log_p = design @ line
        gradient = design.T @ (failed * _odds(log_p) - recalled)
        step = np.linalg.lstsq(_information(design, log_p, failed), gradient, rcond=None)[0]
        loss = _line_loss(log_p, recalled, failed)
        for _ in range(60):
            if _line_loss(design @ (line - step), recalled, failed) < loss:
                break
            step = step / 2
        else:
            break
        line = line - step
    return line
