"""Asks the real scheduler about a real collection, without the interface."""

from pathlib import Path

from cards import answer_without_memaid

from memaid.collection.answering import decide
from memaid.collection.learner import Learner
from memaid.collection.profile_files import ProfileFiles
from memaid.collection.states import override
from memaid.scheduler.errors import no_progress
from memaid.scheduler.settings import Settings

DEFAULTS = Settings()


def learner_for(col, settings=DEFAULTS, *, train=False, told=None):
    told = [] if told is None else told
    folder = Path(col.path).with_suffix(".memaid")
    learner = Learner(ProfileFiles(folder, lambda topic, _text: told.append(topic)))
    learner.follow(col, settings)
    if train:
        learner.train(lambda _afresh: no_progress)
    return learner


def decision(col, card, settings=DEFAULTS, learner=None):
    knowledge = (learner or learner_for(col, settings)).follow(col, settings)
    planner = knowledge.planner(settings)
    return decide(col, card, planner, knowledge.rollover_hour, knowledge.decks_by_preset)


def answer_with_memaid(col, card, button, learner=None, settings=DEFAULTS):
    days = decision(col, card, settings, learner).days
    answer_without_memaid(col, card, button, lambda states, it: override(states, days, it))


def intervals(col, card, settings=DEFAULTS, learner=None):
    """Before the due day is chosen."""
    return decision(col, card, settings, learner).plan.days[0].tolist()
