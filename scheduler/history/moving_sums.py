"""Sums over each group's latest events, as they stood at the end of each day."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..table import Floats, Ints, find

_DAYS = 1 << 21  # more than any study day's number
_GROUPS = 1 << 41  # a group and a day share one 64-bit key, and deck ids are times in ms


@dataclass(frozen=True, eq=False)
class MovingSums:
    size: int  # the events that a sum covers
    keys: Ints  # ascending; the first is below all real ones, and its sums are zero
    sums: Floats  # [key, value]
    open_keys: Ints  # of the events that later sums will still cover
    open_values: Floats

    @classmethod
    def empty(cls, *, size: int, width: int) -> MovingSums:
        zeros = np.zeros((1, width))
        return cls(size, np.array([-1]), zeros, np.zeros(0, np.int64), zeros[:0])

    def extended(self, day: Ints, values: Floats, group: Ints | int = 0) -> MovingSums:
        """With more events, oldest first, each with a row of `values`."""
        if not len(day):
            return self
        new_keys = group % _GROUPS * _DAYS + day
        keys = np.concatenate([self.open_keys, new_keys])
        order = keys.argsort(kind="stable")
        keys = keys[order]
        values = np.concatenate([self.open_values, values])[order]
        totals = np.zeros((len(keys) + 1, values.shape[1]))
        np.cumsum(values, axis=0, out=totals[1:])

        changed = np.unique(new_keys)
        end = keys.searchsorted(changed, "right")
        start = np.maximum(keys.searchsorted(changed - changed % _DAYS), end - self.size)
        kept = find(changed, self.keys) < 0
        place = self.keys[kept].searchsorted(changed)
        still_open = keys.searchsorted(keys | _DAYS - 1) - np.arange(len(keys)) <= self.size
        return MovingSums(
            self.size,
            np.insert(self.keys[kept], place, changed),
            np.insert(self.sums[kept], place, totals[end] - totals[start], axis=0),
            keys[still_open],
            values[still_open],
        )

    def before(self, day: Ints, group: Ints | None = None) -> Floats:
        """[query, value]"""
        if group is None:
            position = self.keys[1:].searchsorted(day)
        else:
            first_key = group % _GROUPS * _DAYS
            position = self.keys[1:].searchsorted(first_key + day)
            position *= self.keys[position] >= first_key
        sums: Floats = self.sums.take(position, axis=0)
        return sums
