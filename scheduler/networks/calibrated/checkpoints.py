"""Replays one card, and keeps its memory after each block of a long history.

A replay cannot start late: the memory does not forget where it began. A checkpoint is found by a
hash of all inputs up to it, so an edit to the log or the trends can never bring up a stale one.
"""

from __future__ import annotations

from hashlib import sha1

import numpy as np

from ...history.answers import History
from ...history.trends import Trends
from ..adam import Weights
from ..network import Memory
from .inputs import Inputs
from .recurrence import MEMBERS
from .replay import MEMBER_WIDTH, advance

BLOCK = 128  # answers
_MOST_KEPT = 10_000
_ONE_BY_ONE = [slice(answer, answer + 1) for answer in range(BLOCK)]


class Checkpoints:
    """Any thread may call."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._memories: dict[bytes, Memory] = {}

    def replay(self, history: History, row: int, trends: Trends) -> Memory:
        """The memory just after that row."""
        answers = history.answers[int(history.start_of(np.array(row))) : row + 1]
        inputs = Inputs.at(answers, answers.grade, trends)
        memory = np.zeros((1, MEMBERS * MEMBER_WIDTH))
        if len(inputs) < BLOCK:
            return self._after(memory, inputs)
        so_far = sha1(inputs.inherited[:1].tobytes(), usedforsecurity=False)
        if len(self._memories) > _MOST_KEPT:
            self._memories.clear()
        for first in range(0, len(inputs), BLOCK):
            block = inputs[first : first + BLOCK]
            if len(block) < BLOCK:
                return self._after(memory, block)
            so_far.update(block.scaled.tobytes())
            if (kept := self._memories.get(key := so_far.digest())) is None:
                kept = self._memories[key] = self._after(memory, block)
            memory = kept
        return memory.copy()

    def _after(self, memory: Memory, block: Inputs) -> Memory:
        after = advance(self._weights, memory, block, _ONE_BY_ONE[: len(block)])
        return after[-1:].astype(np.float64)
