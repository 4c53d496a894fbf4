"""`memaid fit`: both forgetting curves for a table, as text, JSON and a plot."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np

from ..scheduler.errors import InputError
from ..scheduler.evaluation.curves import Curve, Fit, fit_curves
from .recall_table import RecallTable, read_recall_table

_FORMULAS = {"power": "a * t^b", "exponential": "a * b^t"}
_AXES = {"Plain": ("linear", "linear"), "Log-log": ("log", "log"), "Semi-log": ("linear", "log")}


def fit(path: Path, *, trials: int | None, as_json: bool, plot: Path | None) -> str:
    if trials is not None and not 1 <= trials < 1e15:
        raise InputError("--trials must be a whole number above 0.")
    table = read_recall_table(path, trials)
    result = fit_curves(table.delay, table.recalled, table.trials)
    if plot:
        _plot(table, result, plot)
    return _as_json(result) if as_json else _as_text(result)


def _as_json(result: Fit) -> str:
    curves = {
        curve.model: {
            name: getattr(curve, name) for name in ("a", "b", "a_se", "b_se", "nll", "aic")
        }
        for curve in (result.power, result.exponential)
    }
    return json.dumps({**curves, "best": result.best.model}, indent=2, allow_nan=False)


def _as_text(result: Fit) -> str:
    def line(curve: Curve) -> str:
        errors = ["" if se is None else f"{se:.4g}" for se in (curve.a_se, curve.b_se)]
        return ",".join(
            [
                *(curve.model, _FORMULAS[curve.model], f"{curve.a:.6g}", f"{curve.b:.6g}", *errors),
                *(f"{curve.nll:.4f}", f"{curve.aic:.4f}", "yes" if curve is result.best else "no"),
            ]
        )

    header = "model,formula,a,b,a_se,b_se,nll,aic,best"
    return "\n".join([header, line(result.power), line(result.exponential)])


def _plot(table: RecallTable, result: Fit, path: Path) -> None:
    from matplotlib.figure import Figure  # slow to import, and only this option needs it

    figure = Figure(figsize=(12, 4), layout="constrained")
    delays = np.geomspace(table.delay.min(), table.delay.max(), 200)
    for position, (title, (x_scale, y_scale)) in enumerate(_AXES.items(), start=1):
        axes = figure.add_subplot(1, len(_AXES), position)
        axes.plot(table.delay, table.recalled / table.trials, "ko", label="data")
        for curve, style in ((result.power, "-"), (result.exponential, "--")):
            label = f"{curve.model}, {_FORMULAS[curve.model]} (AIC {curve.aic:.1f})"
            axes.plot(delays, curve.recall(delays), style, label=label)
        axes.set(title=title, xscale=x_scale, xlabel="Delay", ylabel="Share recalled")
        # A share of zero has no place on a log axis.
        axes.set_yscale(y_scale, **({"nonpositive": "mask"} if y_scale == "log" else {}))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    try:
        figure.savefig(path, dpi=120, format=path.suffix[1:] or "png")
    except ValueError as error:
        raise InputError(f"Cannot write {path.name}: {error}.") from error
