"""Columns of equal length, kept as the fields of a dataclass."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

# numpy's stubs lose the element type in most arithmetic, so these names are for the reader.
Ints = NDArray[Any]
Floats = NDArray[Any]
Bools = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Table:
    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        part = object.__new__(type(self))  # a frozen dataclass's own __init__ is slow
        vars(part).update({name: column[rows] for name, column in vars(self).items()})
        return part

    def with_columns(self, **columns: Ints | Floats) -> Self:
        """As `dataclasses.replace`, in a tenth of the time."""
        changed = object.__new__(type(self))
        vars(changed).update(vars(self), **columns)
        return changed

    def blank(self, rows: int) -> Self:
        """A table with these columns, and so many rows that are still to be written."""
        columns = vars(self).items()
        return type(self)(**{name: np.empty((rows, *c.shape[1:]), c.dtype) for name, c in columns})

    def put(self, rows: Ints | Bools | slice, values: Self) -> None:
        """Overwrite some rows in place."""
        for name, column in vars(self).items():
            column[rows] = getattr(values, name)

    @classmethod
    def joined(cls, tables: Sequence[Self]) -> Self:
        names = vars(tables[0])
        return cls(**{name: np.concatenate([getattr(t, name) for t in tables]) for name in names})


def find(sorted_keys: Ints, keys: Ints) -> Ints:
    """The position of each key among `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    position = sorted_keys[:-1].searchsorted(keys)
    return np.where(sorted_keys[position] == keys, position, -1)


def pick(column: Ints | Floats, positions: Ints, missing: float = 0) -> Ints | Floats:
    """`column[positions]`, with `missing` at position -1."""
    found = positions >= 0
    if found.all():
        return column[positions]
    values = np.full((len(positions), *column.shape[1:]), missing, column.dtype)
    values[found] = column[positions[found]]
    return values


def previous(column: Ints | Floats) -> Ints | Floats:
    """Each row's predecessor. The first row stands in for its own."""
    return np.concatenate([column[:1], column[:-1]])


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """All positions in these runs, one run after another."""
    offsets = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    positions: Ints = offsets + np.arange(len(offsets))
    return positions


def latest(flags: Bools) -> Ints:
    """For each row, the last row up to it whose flag is set."""
    return np.maximum.accumulate(flags * np.arange(len(flags)))


def within(values: Floats | float, least: Floats | float, most: Floats | float) -> Floats:
    """As `np.clip`, whose checks take longer than its work on one card."""
    clipped: Floats = np.minimum(np.maximum(values, least), most)
    return clipped
