"""Asks the real scheduler about a real collection, without the interface."""

import json
from datetime import timedelta
from pathlib import Path

import numpy as np
from cards import answer_without_memaid, study_date

from memaid.collection.answering import decide
from memaid.collection.cards import HOME_DUE
from memaid.collection.hand_back import hand_back, whole_history_settings
from memaid.collection.moving import move_cards
from memaid.collection.searches import Scope
from memaid.collection.states import override
from memaid.collection.todays_limits import changed_limits, set_todays_limits
from memaid.learning.planner import Rescheduling
from memaid.learning.profile import Profile
from memaid.learning.profile_files import ProfileFiles
from memaid.report.plan_line import plan_line
from memaid.report.source import Source
from memaid.scheduler.planning.proposal import Proposal
from memaid.scheduler.planning.sharing import TodaysCards
from memaid.scheduler.planning.status import Status
from memaid.scheduler.settings import Settings

DEFAULTS = Settings()
EVERYTHING = Scope()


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

    def as_in_reviewer(states, it):
        override(states, made.days, it, made.notes, skip_steps=made.skips_steps)

    answer_without_memaid(col, card, button, as_in_reviewer)


def intervals(col, card, settings=DEFAULTS, profile=None):
    """Before the due day is chosen."""
    return decision(col, card, settings, profile).intervals.days[0].tolist()


def planner(col, settings=DEFAULTS, profile=None):
    profile = profile or profile_for(col, settings)
    profile.follow(col, settings)
    return profile.planner(col, profile.model_for_tomorrow())


def source_of(col, settings=DEFAULTS, scope=EVERYTHING, profile=None):
    profile = profile or profile_for(col, settings)
    it = planner(col, settings, profile)
    return Source.read(it, profile.history(), records=profile.records, scope=scope)


def keep_limits(col, settings, most=None):
    """Sets today's limits as the add-on does. Returns the deck list's line."""
    it = planner(col, settings)
    status = Status.of(it.situation, it.wishes(settings))
    todays = TodaysCards.of(it.situation, status.mended, most=most)
    set_todays_limits(col, changed_limits(col, todays.limits), col.sched.today)
    return plan_line(it, status, todays)


def propose(col, settings=DEFAULTS, reschedule=None, profile=None):
    """`reschedule` is a `Scope`, or None to leave it unticked."""
    it = planner(col, settings, profile)
    return it.proposal(it.plan(settings, reschedule and Rescheduling(reschedule)))


def apply_plan(col, settings=DEFAULTS, reschedule=None, profile=None):
    """Returns the number of cards moved."""
    return move_cards(col, propose(col, settings, reschedule, profile)).moved


def bring_forward(col, cards, settings=DEFAULTS):
    """To today, as an exam may."""
    situation = planner(col, settings).situation
    due = np.where(np.isin(situation.cards.id, cards), situation.today, situation.cards.due)
    delay = situation.cards.delay * (due == situation.cards.due)
    return move_cards(col, Proposal(situation.cards, situation.pasts, due, delay)).moved


def way_back(col, trial, settings=DEFAULTS, deck=None, period=1):
    profile = profile_for(col, settings := whole_history_settings(settings))
    return hand_back(
        col,
        settings,
        profile.history(),
        profile.follower.snapshot,
        today=profile.model.today(),
        deck=deck and col.decks.id(deck),
        trial=trial,
        period=period,
    )


def waits(col):
    """Days until each review card is due, with 0 for an overdue one."""
    query = f"select id, max({HOME_DUE} - ?, 0) from cards where type = 2"
    return dict(col.db.all(query, col.sched.today))


def with_config(**config):
    return DEFAULTS.overridden(json.loads(json.dumps(config, default=str)))


def in_days(days):
    return study_date() + timedelta(days)
