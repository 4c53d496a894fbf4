"""Asks the real scheduler about a real collection, without the interface."""

from pathlib import Path

from cards import answer_without_memaid

from memaid.collection.answering import decide
from memaid.collection.moves import Mover
from memaid.collection.states import override
from memaid.learning.profile import Profile
from memaid.learning.profile_files import ProfileFiles
from memaid.scheduler.settings import Settings

DEFAULTS = Settings()


def profile_for(col, settings=DEFAULTS, *, train=False, told=None):
    told = [] if told is None else told
    folder = Path(col.path).with_suffix(".memaid")
    profile = Profile(ProfileFiles(folder, lambda topic, _text: told.append(topic)))
    profile.follow(col, settings)
    if train:
        profile.train()
    return profile


def decision(col, card, settings=DEFAULTS, profile=None):
    profile = profile or profile_for(col, settings)
    return decide(col, card, profile.follow(col, settings))


def answer_with_memaid(col, card, button, profile=None, settings=DEFAULTS):
    made = decision(col, card, settings, profile)
    answer_without_memaid(
        col, card, button, lambda states, it: override(states, made.days, it, made.notes)
    )


def intervals(col, card, settings=DEFAULTS, profile=None):
    """Before the due day is chosen."""
    return decision(col, card, settings, profile).intervals.days[0].tolist()


def mover(col, settings=DEFAULTS, deck=None):
    profile = profile_for(col, settings)
    model, snapshot = profile.follow(col, settings), profile.follower.snapshot
    return Mover.read(col, model, profile.history(), snapshot, deck=deck and col.decks.id(deck))


def propose(col, profile, settings, scope):
    return profile.plan_reschedule(col, profile.follow(col, settings), scope)
