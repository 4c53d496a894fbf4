"""What a report is made from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..collection.fsrs_presets import read_preset_parameters
from ..collection.marker import has_any_marker
from ..collection.presets import with_subdecks
from ..collection.searches import Scope
from ..learning.planner import Planner
from ..learning.store import IntervalRecord
from ..scheduler.errors import Progress
from ..scheduler.evaluation.holdout import Holdout
from ..scheduler.history.answers import Answers, History
from ..scheduler.history.cards import Cards
from ..scheduler.model import Model
from ..scheduler.planning.plan import Wishes
from ..scheduler.planning.situation import Situation
from ..scheduler.table import Bools
from .fsrs_settings import FsrsSettings
from .habit import Habit, are_timed, in_last_study_days
from .outlook import MOST_NEW_CARDS_A_DAY, Outlook


@dataclass(frozen=True)
class Source:
    """Holds no collection, so a report can be worked out while the person studies."""

    title: str
    model: Model
    history: History  # of the whole collection, which is what the network learns from
    in_scope: Bools  # for each answer
    cards: Cards  # those in scope
    records: Mapping[int, IntervalRecord]
    deck_names: Mapping[int, str]
    situation: Situation  # of all cards, for the advice
    wishes: Wishes
    preset_parameters: Mapping[int, Sequence[float]]  # FSRS's
    memaid_has_scheduled: bool  # any card, on any device
    chosen_new_cards: int | None = None  # a day; None goes on as lately
    _outlook: list[Outlook] = field(default_factory=list)
    _holdout: list[Holdout] = field(default_factory=list)  # once a section has worked it out
    _fsrs_settings: list[FsrsSettings] = field(default_factory=list)

    @classmethod
    def read(
        cls,
        planner: Planner,
        history: History,
        *,
        records: Mapping[int, IntervalRecord],
        scope: Scope,
    ) -> Source:
        """Raises `InputError` with Anki's message for a search that it refuses."""
        col = planner.col
        situation = replace(planner.situation, history_of=history.of_cards)
        model = situation.model
        wishes = planner.wishes(model.settings)
        cards = situation.cards.with_columns(exams=wishes.exam_bits)
        cards = cards[situation.is_ours & scope.covers(col, cards)]
        in_scope = np.ones(len(history.answers), bool)  # with those of deleted cards
        if scope.deck is not None:
            in_scope = np.isin(history.answers.deck, with_subdecks(col, (scope.deck,)))
        elif scope.search:
            in_scope = np.isin(history.answers.card, cards.id)
        return cls(
            scope.title(col),
            model,
            history,
            in_scope,
            cards,
            dict(records),
            deck_names={deck.id: deck.name for deck in col.decks.all_names_and_ids()},
            situation=situation,
            wishes=wishes,
            preset_parameters=read_preset_parameters(col),
            memaid_has_scheduled=has_any_marker(col),
        )

    def with_new_cards(self, a_day: int | None) -> Source:
        """Only the forecasts have to be worked out again."""
        return replace(self, chosen_new_cards=a_day, _outlook=[])

    @cached_property
    def answers(self) -> Answers:
        """Those in scope."""
        return self.history.answers[slice(None) if self.in_scope.all() else self.in_scope]

    @cached_property
    def habit(self) -> Habit:
        return Habit.of(self.answers, self.model.today())

    @cached_property
    def has_times(self) -> bool:
        """Whether recent answers can be counted in minutes."""
        return are_timed(self.answers[in_last_study_days(self.answers.day)])

    @property
    def new_cards_a_day(self) -> float:
        if self.chosen_new_cards is not None:
            return self.chosen_new_cards
        return min(round(self.habit.new_cards, 1), MOST_NEW_CARDS_A_DAY)

    def outlook(self, progress: Progress) -> Outlook:
        if not self._outlook:
            self._outlook.append(
                Outlook.of(
                    self.model,
                    self.history,
                    self.cards,
                    retention=self.usual_retention,
                    new_cards_a_day=self.new_cards_a_day,
                    limits=self.situation.decks,
                    progress=progress,
                )
            )
        return self._outlook[0]

    def holdout(self, progress: Progress) -> Holdout:
        if not self._holdout:
            model = self.model
            self._holdout.append(
                Holdout.of(
                    self.history,
                    model.settings,
                    trends=model.trends,
                    in_scope=self.in_scope,
                    progress=progress,
                )
            )
        return self._holdout[0]

    def fsrs_settings(self, progress: Progress) -> FsrsSettings:
        if not self._fsrs_settings:
            self._fsrs_settings.append(
                FsrsSettings.best(
                    self.history,
                    self.cards,
                    in_presets=self.preset_parameters,
                    rollover_hour=self.model.rollover_hour,
                    progress=progress,
                )
            )
        return self._fsrs_settings[0]

    @property
    def usual_retention(self) -> float:
        if not len(self.cards):
            return self.model.settings.desired_retention
        values, counts = np.unique(self.cards.retention, return_counts=True)
        return float(values[counts.argmax()])
