"""MemAid's scheduler for any Python program. docs/python.md is its manual."""

from __future__ import annotations

import json
import os
import reprlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .learning.held_samples import HeldSamples
from .learning.online import OnlineScheduler
from .learning.online_plan import AsOpened, situation_of
from .learning.trainer import Trainer
from .scheduler.errors import InputError
from .scheduler.grades import BUTTONS
from .scheduler.history.cards import Cards
from .scheduler.history.days import day_of
from .scheduler.history.reading import NO_HISTORY
from .scheduler.networks.network_file import read_network, write_network
from .scheduler.planning.plan import Wishes, plan
from .scheduler.settings import Settings
from .scheduler.table import Floats, Ints

__all__ = ["InputError", "Scheduler", "Today"]

_ROLLOVER_HOUR = 4
_TIMES = (100_000_000_000, 30_000_000_000_000)  # 1973 to 2920; a time in seconds falls short
_LONGEST_ANSWER = 86_400  # seconds

FilePath = str | os.PathLike[str]
Config = Mapping[str, object]


class Today(NamedTuple):
    new_cards: int  # still to start
    minutes: float  # that the whole day should take, with those already studied


class Scheduler:
    """Cards are ids, and an unknown id is a new card. `at` is milliseconds since 1970.

    A bad argument raises `InputError`, which is a `ValueError`, and changes nothing.
    """

    def __init__(self, config: Config | None = None, network: FilePath | None = None) -> None:
        """`config` has the keys of config.json. `network` is a file, and decides the kind."""
        settings = Settings().overridden(_as_json(config))
        given = read_network(path) if (path := _network_path(network)) else None
        trainer = Trainer()
        settings = replace(settings, network=given.kind) if given else settings
        samples = HeldSamples(NO_HISTORY, settings, _ROLLOVER_HOUR)
        if given:
            trainer.take_over(given, samples)
        self._start(trainer, samples, Cards.unseen(np.zeros(0, np.int64), 0), None)

    @classmethod
    def from_collection(
        cls, path: FilePath, config: Config | None = None, network: FilePath | None = None
    ) -> Scheduler:
        """Starts from the history, settings and deck options in a collection or an export."""
        # Only this needs Anki.
        from .learning.offline import open_collection

        scheduler = cls.__new__(cls)
        with open_collection(_path("path", path), _as_json(config), _network_path(network)) as it:
            trainer = it.trainer()
            cards, opened = it.as_opened(trainer.model(it.samples))
            samples = HeldSamples(
                it.samples.history(), it.samples.settings, it.samples.rollover_hour
            )
            scheduler._start(trainer, samples, cards, opened)
        return scheduler

    def intervals(self, cards: ArrayLike, at: int) -> NDArray[np.int64]:
        """[card, button]: whole days for Again, Hard, Good and Easy, before any fuzz."""
        which, at = self._find(cards, at)
        return self._online.intervals(which, at).days

    def recall(self, cards: ArrayLike, at: int) -> NDArray[np.float64]:
        """The chance of recall, which is 0 for a new card."""
        which, at = self._find(cards, at)
        return self._online.recall(which, at)

    def answer(
        self, cards: ArrayLike, at: int, buttons: ArrayLike, days: ArrayLike, seconds: ArrayLike = 0
    ) -> None:
        """Records the `buttons` pressed, 1 to 4, and the `days` given, 0 for a step.

        Each of these and `seconds` is one number for all the cards, or one for each.
        """
        which, at = self._find(cards, at)
        if len(np.unique(which)) < len(which):
            raise InputError("cards: a card is named twice. Give each answer in a call of its own.")
        button = _one_each("buttons", _whole("buttons", buttons), len(which), (1, len(BUTTONS)))
        given = _one_each("days", _whole("days", days), len(which), (0, 1_000_000))
        taken = _one_each("seconds", _numbers("seconds", seconds), len(which), (0, _LONGEST_ANSWER))
        if len(which):
            self._online.answer(which, at, button - 1, given, taken.astype(float))

    def plan(self, at: int, unseen: int | None = None) -> Today:
        """For the day of `at`. There are so many `unseen` cards, or else the collection's own."""
        _, at = self._find([], at)
        online = self._online
        samples = online.samples
        if day_of(at, samples.rollover_hour) < day_of(samples.latest_id, samples.rollover_hour):
            raise InputError("at is on a day before the latest answer.")
        count = None if unseen is None else _count("unseen", unseen)
        situation = situation_of(online, at, unseen=count, opened=self._opened)
        exams = situation.cards.exams
        made = plan(situation, Wishes(samples.settings, exams, np.zeros(len(exams), bool)))
        minutes = made.minutes[0] + situation.seconds_studied / 60
        return Today(int(made.new_cards[0]), float(minutes))

    def learn(self) -> None:
        """Trains if the add-on would by now, and otherwise returns at once."""
        self._online.trainer.train(self._online.samples)

    def export(self, path: FilePath) -> None:
        """Writes the network file, as the add-on's Export Network does."""
        settings = self._online.samples.settings
        write_network(
            _path("path", path), self._online.trainer.networks[settings.network], settings
        )

    def _start(
        self, trainer: Trainer, samples: HeldSamples, cards: Cards, opened: AsOpened | None
    ) -> None:
        self._opened = opened
        self._online = OnlineScheduler(trainer, samples, cards)
        self._positions = {card: position for position, card in enumerate(cards.id.tolist())}

    def _find(self, cards: ArrayLike, at: int) -> tuple[Ints, int]:
        listed: Any = (
            list(cards)
            if isinstance(cards, Iterable) and not isinstance(cards, np.ndarray)
            else cards
        )
        ids = _whole("cards", listed)
        time = _numbers("at", at)
        if ids.ndim != 1:
            raise InputError("cards must be a sequence of ids, such as [1, 2].")
        if time.ndim or not _TIMES[0] <= time <= _TIMES[1]:
            raise InputError(
                f"at must be one time in milliseconds since 1970, not {reprlib.repr(at)}."
            )
        online = self._online
        positions = self._positions
        at = int(time)
        which = np.array([positions.setdefault(c, len(positions)) for c in ids.tolist()], np.int64)
        if len(positions) > len(online.last_time):
            online.add_cards(2 * len(positions) - len(online.last_time))  # with room for more
        online.tracker.cards.id[which] = ids
        if len(later := ids[online.last_time[which] > at]):
            raise InputError(f"at is earlier than the last answer to card {later[0]}.")
        return which, at


def _path(name: str, path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not Path(path).name:
        raise InputError(f"{name} must be the path of a file, not {reprlib.repr(path)}.")
    return Path(path)


def _network_path(network: FilePath | None) -> Path | None:
    if network is not None and not (path := _path("network", network)).is_file():
        raise InputError(
            f'There is no network file at {path}. For a shipped one, set config["network"].'
        )
    return None if network is None else path


def _as_json(config: Config | None) -> object:
    """So that tuples, dates and numpy's numbers do as well as what a JSON file holds."""

    def plain(value: object) -> object:
        if isinstance(value, Mapping):
            return dict(value)
        return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

    return {} if config is None else json.loads(json.dumps(config, default=plain))


def _numbers(name: str, values: ArrayLike) -> Floats:
    with suppress(ValueError):  # rows of unequal length
        array = np.asarray(values)
        if array.dtype.kind in "iuf" and np.isfinite(array).all():
            return array
    raise InputError(f"{name} must hold only finite numbers, not {reprlib.repr(values)}.")


def _whole(name: str, values: ArrayLike) -> Ints:
    array = _numbers(name, values)
    if np.any(array % 1) or np.any(abs(array) > (2**53 if array.dtype.kind == "f" else 2**63 - 1)):
        raise InputError(
            f"{name} must hold only whole numbers of up to 64 bits, not {reprlib.repr(values)}."
        )
    return array.astype(np.int64)


def _count(name: str, value: ArrayLike) -> int:
    if (count := _whole(name, value)).ndim or count < 0:
        raise InputError(f"{name} must be one number, 0 or more, not {reprlib.repr(value)}.")
    return int(count)


def _one_each(name: str, values: Floats, count: int, limits: tuple[int, int]) -> Floats:
    if values.shape not in ((), (count,)):
        raise InputError(f"{name} must be one number, or one for each of the {count} cards.")
    if np.any(wrong := (values < limits[0]) | (values > limits[1])):
        raise InputError(
            f"{name} must be from {limits[0]} to {limits[1]:,}, not {values[wrong][0]}."
        )
    return np.full(count, values)
