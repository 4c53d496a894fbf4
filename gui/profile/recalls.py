"""Keeps every card's chance of recall ready for the main thread."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass

from ...collection.cards import read_cards
from ...learning.changes import Revision
from ...learning.profile import Profile
from ...learning.recall_cache import Recalls
from ...scheduler.model import Model
from .background import BackgroundLearning


@dataclass(frozen=True)
class _Result:
    recalls: Recalls
    model: Model
    day: int
    revision: Revision


class LiveRecalls:
    def __init__(self, learning: BackgroundLearning) -> None:
        self._learning = learning
        self._result: _Result | None = None

    @property
    def current(self) -> Recalls | None:
        """None if anything has changed since they were worked out."""
        result = self._result
        model = self._learning.profile.model
        if not (result and model):
            return None
        is_current = (
            self._learning.is_current(result.revision)
            and result.day == model.today()
            and result.model.predictor.remembers_like(model.predictor)
        )
        return result.recalls if is_current else None

    def update(
        self, then: Callable[[Recalls], object] = lambda _: None, *, anew: bool = False
    ) -> threading.Event:
        """`then` runs on the main thread. The flag is set, sooner, by the worker's."""
        learning = self._learning
        done = threading.Event()

        def work_out(profile: Profile, model: Model) -> Recalls:
            try:
                if not anew and (recalls := self.current) is not None:
                    return recalls
                day = model.today()
                progress = learning.worker.progress(gently=True)
                cards = read_cards(learning.worker.col, model.settings, day, progress)
                recalls = profile.recall_cache.recalls(cards, profile.follower, model, progress)
                self._result = _Result(recalls, model, day, profile.follower.revision)
                return recalls
            finally:
                done.set()

        learning.run(work_out, then)
        return done
