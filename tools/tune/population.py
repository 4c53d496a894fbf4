"""The people of all logs. They take a minute a log to make, so they are kept in a folder."""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from pathlib import Path

from memaid.scheduler.history.reading import read_history
from memaid.scheduler.settings import Settings

from pretrain.logs import read_learner
from pretrain.rotate import read_start, start_path
from tune.buttons import DueCards
from tune.learners import Learner
from tune.people import Person, people_of


@dataclass(frozen=True)
class FromLog:
    name: str
    cards: DueCards
    people: list[Person]


def from_log(log: Path, seed: int, *, starts: Path, cache: Path) -> FromLog:
    kept = start_path(cache, log).with_suffix(".pickle")
    if not kept.exists():
        history = read_history(read_learner(log), Settings())
        start = read_start(starts, log)
        learner = Learner.of(history, start)
        people = people_of(history, learner, start, seed)
        kept.write_bytes(pickle.dumps(FromLog(kept.stem, DueCards.of(history, learner), people)))
    made: FromLog = pickle.loads(kept.read_bytes())
    return made
