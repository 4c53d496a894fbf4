import numpy as np
import pytest
from scipy.optimize import minimize

from memaid.scheduler.errors import InputError
from memaid.scheduler.evaluation.curves import fit_curves

MURDOCK = [1, 3, 6, 9, 12, 18], [94, 77, 40, 26, 24, 16]
RUBIN_AND_BADDELEY = (
    [0.05, 0.25, 0.30, 0.60, 0.95, 1.3, 1.4, 1.6, 1.8, 2.5, 2.7],
    [38, 26, 22, 20, 11, 7, 16, 10, 8, 5, 1],
)


def table(delay, recalled, trials=100):
    return np.array(delay, float), np.array(recalled, float), np.full(len(delay), float(trials))


def random_table(seed):
    random = np.random.default_rng(seed)
    delay = np.sort(random.uniform(1, 30, random.integers(3, 12))) * 10.0 ** random.integers(-1, 2)
    chance = random.uniform(0.5, 0.9) * (delay / delay[0]) ** -random.uniform(0.1, 0.9)
    return table(delay, random.binomial(200, chance), 200)


def negative_log_likelihood(p, recalled, trials):
    return float(-np.sum(recalled * np.log(p) + (trials - recalled) * np.log1p(-p)))


def loss_of(model, delay, recalled, trials):
    def loss(parameters):
        a, b = parameters
        with np.errstate(all="ignore"):
            p = a * (delay**b if model == "power" else b**delay)
        return negative_log_likelihood(p, recalled, trials) if np.all((p > 0) & (p < 1)) else 1e18

    return loss


def scipy_fit(loss, model):
    start = [0.3, 0.0 if model == "power" else 1.0]
    for _ in range(3):
        found = minimize(
            loss, start, method="Nelder-Mead", options={"xatol": 1e-10, "fatol": 1e-11}
        )
        start = found.x
    return found


def test_murdock_figures():
    data = table(*MURDOCK)
    fit = fit_curves(*data)
    power, exponential = fit.power, fit.exponential
    assert (power.a, power.b, power.nll) == pytest.approx((0.9531, -0.4979, 313.3652), abs=5e-5)
    assert (exponential.a, exponential.b, exponential.nll) == pytest.approx(
        (1.0701, 0.8774, 305.3056), abs=5e-5
    )
    assert loss_of("power", *data)([0.9, -0.4]) == pytest.approx(318.78722, abs=1e-5)
    assert fit.best is exponential
    assert power.aic == pytest.approx(630.7304, abs=1e-3)


@pytest.mark.parametrize(
    "data", [table(*MURDOCK), table(*RUBIN_AND_BADDELEY), *map(random_table, range(12))]
)
def test_estimates_and_errors_agree_with_scipy(data):
    fit = fit_curves(*data)
    for curve in (fit.power, fit.exponential):
        loss = loss_of(curve.model, *data)
        found = scipy_fit(loss, curve.model)
        assert curve.nll == pytest.approx(found.fun, abs=1e-6)
        assert (curve.a, curve.b) == pytest.approx(found.x, rel=1e-3)

        steps = np.diag([curve.a_se, curve.b_se]) / 1000
        hessian = [
            [
                sum(s * t * loss(found.x + s * u + t * v) for s in (1, -1) for t in (1, -1))
                / (4 * u.sum() * v.sum())
                for u in steps
            ]
            for v in steps
        ]
        errors = np.sqrt(np.diag(np.linalg.inv(hessian)))
        assert (curve.a_se, curve.b_se) == pytest.approx(errors, rel=1e-2)


@pytest.mark.parametrize(
    "recalled", [[100, 100, 60, 30], [100, 80, 50, 0], [100, 50, 0, 0], [0, 5, 0, 0]]
)
def test_all_or_none_recalled_at_some_delays(recalled):
    data = table([1, 2, 5, 9], recalled)
    fit = fit_curves(*data)
    for curve in (fit.power, fit.exponential):
        assert np.all(curve.recall(data[0]) <= 1)
        assert curve.nll <= scipy_fit(loss_of(curve.model, *data), curve.model).fun + 1e-5


@pytest.mark.parametrize(
    ("delay", "recalled", "cause"),
    [
        ([0, 1], [90, 50], "above zero"),
        ([3, 3], [90, 50], "two different delays"),
        ([1, 2], [100, 100], "All items were recalled"),
        ([1, 2], [0, 0], "Nothing was recalled"),
        ([1, 2, 3], [50, 0, 0], "except at delay 1"),
    ],
)
def test_data_with_no_answer_names_the_cause(delay, recalled, cause):
    with pytest.raises(InputError, match=cause):
        fit_curves(*table(delay, recalled))
