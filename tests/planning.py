"""Asks the real scheduler about a real collection, without the interface."""

from pathlib import Path

from memaid.collection.answering import decide
from memaid.collection.learner import Learner
from memaid.collection.profile_files import ProfileFiles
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


def intervals(col, card, settings=DEFAULTS, learner=None):
    """Before the due day is chosen."""
    return decision(col, card, settings, learner).plan.days[0].tolist()
