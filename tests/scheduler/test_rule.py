"""What each of the rule's steps is for. Unlike the worked cases, these outlive a retuning."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from cards import add_review, let_days_pass
from planning import DEFAULTS, answer_with_memaid, decision, profile_for

from memaid.cli.package import ROOT
from memaid.scheduler.grades import GOOD
from memaid.scheduler.history.card_state import CardState
from memaid.scheduler.history.cards import Cards
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.intervals.calibrated_policy import CalibratedPolicy
from memaid.scheduler.intervals.pace import pace_of
from memaid.scheduler.intervals.rule import RULE
from memaid.scheduler.networks.network_file import shipped, write_network
from memaid.scheduler.settings import Settings

POLICY = CalibratedPolicy(shipped("calibrated"), DEFAULTS, Trends())


def answered(policy, interval, *, recall, retention=0.9, pace=100, early=0):
    days = np.array([interval])
    state = CardState.unseen(1).with_columns(in_review=days > 0, interval=days, gap=days - early)
    cards = Cards.unseen(days, retention).with_columns(pace=np.array([pace]))
    return policy.follow_rule(state, cards, lambda usual: np.full(usual.shape, recall))


def test_the_manuals_worked_card_is_the_rules():
    page = (ROOT / "docs/intervals.md").read_text(encoding="utf-8")
    rows = np.array(re.findall(r"^\|[^|]+" + r"\| ([\d.]+) " * 4 + r"\|$", page, re.M), float)
    policy = replace(POLICY, network=replace(POLICY.network, level=0.9))
    card = partial(answered, policy, 40, recall=rows[1])
    steps = [column[0] for name, column in vars(card().working).items() if name != "bounded"]
    assert rows[:8] == pytest.approx(np.array(steps), abs=0.051)
    changes = {}, {"retention": 0.85}, {"retention": 0.95}, {"early": 30}
    changes += ({"recall": [0.7, 0.72, 0.75, 0.8]},)
    assert rows[8:].tolist() == [card(**change).intervals.days[0].tolist() for change in changes]


def test_the_tilt_stretches_short_intervals_and_cuts_long_ones():
    short, long = (answered(POLICY, interval, recall=0.9).working for interval in (1, 500))
    assert short.tilted[0, GOOD] > 1.1 * short.corrected[0, GOOD]
    assert long.tilted[0, GOOD] < 0.9 * long.corrected[0, GOOD]


def test_a_better_chance_of_recall_gives_a_longer_interval():
    chances = (0.6, 0.85, 0.9, 0.95, 0.99)
    good = [answered(POLICY, 50, recall=recall).intervals.days[0, GOOD] for recall in chances]
    assert good == sorted(set(good))


def test_training_fits_the_level(demo_col):
    untrained = profile_for(demo_col).model.predictor.level
    assert untrained == 1
    assert abs(profile_for(demo_col, train=True).model.predictor.level - 1) > 0.03


def test_a_level_from_another_rule_is_fitted_again_at_once_and_only_once(demo_col):
    trained = profile_for(demo_col, train=True).model.predictor
    (path,) = Path(demo_col.path).with_suffix(".memaid").glob("*calibrated*.json")
    write_network(path, replace(trained, level=2 * trained.level, level_rule=0), DEFAULTS)
    refitted = profile_for(demo_col, train=True).model.predictor
    assert refitted.level == pytest.approx(trained.level, rel=0.12)
    assert (refitted.checksum, refitted.record) == (trained.checksum, trained.record)
    assert profile_for(demo_col, train=True).model.predictor.level == refitted.level


def test_a_stored_pace_means_what_it_did_when_it_was_released():
    retentions = np.array([0.7, 0.8, 0.85, 0.9, 0.95, 0.99])
    assert pace_of(retentions).tolist() == [228, 162, 131, 100, 65, 26]
    assert pace_of(retentions[3:5], good_factor=0.8).tolist() == [80, 52]


@pytest.mark.parametrize("number", ["bounds_power", "retention_power", "recall_power"])
@pytest.mark.parametrize("times", [0.6, 1.4])
@pytest.mark.parametrize("retention", [0.8, 0.95])
def test_after_a_retuning_an_on_time_good_still_lengthens(number, times, retention):
    (noted,) = POLICY.pace(np.array([retention]))
    retuned = replace(POLICY, rule=replace(RULE, **{number: times * getattr(RULE, number)}))
    outcome = answered(retuned, 100, recall=0.5, retention=retention, pace=noted)
    assert outcome.intervals.days[0, GOOD] > 100


def test_a_real_cards_note_holds_that_pace(col):
    card, strict = add_review(col), Settings(desired_retention=0.95)
    answer_with_memaid(col, card, 3, settings=strict)
    let_days_pass(col, interval := col.get_card(card).ivl)
    made = decision(col, card, strict)
    assert made.card.pace.tolist() == [65]
    assert made.outcome.limits.earned.tolist() == [interval]
