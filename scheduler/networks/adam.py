"""The Adam optimiser, over named arrays."""

import numpy as np

from ..table import Floats

Weights = dict[str, Floats]

_MOMENTUM = 0.9
_SMOOTHING = 0.99


class Adam:
    def __init__(self, weights: Weights) -> None:
        self.weights = {name: array.copy() for name, array in weights.items()}
        self._mean = {name: np.zeros_like(array) for name, array in weights.items()}
        self._square = {name: np.zeros_like(array) for name, array in weights.items()}
        self._steps = 0

    def step(self, gradients: Weights, rate: float) -> None:
        self._steps += 1
        mean_bias = 1 - _MOMENTUM**self._steps
        square_bias = 1 - _SMOOTHING**self._steps
        for name, gradient in gradients.items():
            mean = self._mean[name]
            square = self._square[name]
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _SMOOTHING) * (gradient * gradient - square)
            self.weights[name] -= rate / mean_bias * mean / (np.sqrt(square / square_bias) + 1e-8)


def fading(rate: float, step: int, steps: int) -> float:
    """A learning rate that warms up for four steps and then falls to zero."""
    return rate * min(1, (step + 1) / 4) * (1 - step / steps)
