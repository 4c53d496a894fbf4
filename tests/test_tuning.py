"""The parts of `tools/tune`, on inputs whose answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from memaid.scheduler.intervals.rule import RULE
from memaid.scheduler.networks.network_file import shipped

from tune import people
from tune.buttons import Believability, DueCards
from tune.learners import Learner
from tune.scoring import Score, Trial
from tune.search import search
from tune.study import Course, Habit, Result, study, time_at

BELIEVABLE = Believability(on_a_limit=0.1, sound_growth=1.2, at_95=0.6, at_85=1.3)


class EveryFiftyDays:
    """The scheduler, and a memory that loses a point every five days."""

    def __init__(self, cards):
        self.last = np.zeros(cards)

    def recall(self, cards, day):
        return 1 - (day - self.last[cards]) / 500

    def answer(self, cards, day, button, given=None):
        self.last[cards] = day

    def days(self, cards, day, button):
        return 0 * cards + 50


def test_a_study_counts_knowledge_time_and_recall():
    start, both = np.zeros(200, np.int64), EveryFiftyDays(200)
    habit = Habit(first=np.full(4, 0.25), passes=np.array([0, 1, 0]), lapse_cost=3)
    result, _ = study(Course(start, start, 0, 1025), habit, both, both, seed=0)
    assert result == pytest.approx((0.05, 200 * 20 * (0.9 + 3 * 0.1), 0.9), rel=0.02)


def test_the_rival_is_read_off_its_best_settings():
    sweep = [Result(0.01, 400, 0), Result(0.04, 200, 0), Result(0.16, 100, 0), Result(0.2, 150, 0)]
    assert [time_at(it, sweep) for it in (0.0025, 0.02, 0.64)] == pytest.approx(
        [800, 282.8, 50], 1e-3
    )


class MoreTiltIsBetter:
    def __init__(self, *, believable_until):
        self.limit = believable_until

    def group_of(self, trial):
        return "a model", people.RETENTIONS[trial.person]

    def scores(self, rules, trials):
        return [{self.group_of(it): Score(rule.tilt**-0.1, 0) for it in trials} for rule in rules]

    def believability(self, rules):
        return [BELIEVABLE._replace(at_95=0.68 * rule.tilt / self.limit) for rule in rules]


def test_the_search_goes_as_far_as_the_buttons_allow():
    scorer = MoreTiltIsBetter(believable_until=2 * RULE.tilt)
    *_, found = search(scorer, [Trial(0, 0, 0), Trial(0, 1, 0)], start=RULE, generations=40, seed=0)
    assert found.tilt == pytest.approx(2 * RULE.tilt, rel=0.1)


def test_people_made_from_a_log_tell_a_bad_rule_from_the_present_one(demo_history, monkeypatch):
    monkeypatch.setattr(people, "MADE_UP", {"uneven": people.MADE_UP["uneven"]})
    smaller = {"_CARDS": 200, "_YEARS": (1,), "_TRIAL_RUNS": 1, "_FSRS_SEEDS": 1}
    for name, value in (smaller | {"RETENTIONS": (0.9,)}).items():
        monkeypatch.setattr(people, name, value)
    learner = Learner.of(demo_history, shipped("calibrated"))
    bad = replace(RULE, tilt=-0.6, softness=0.01)
    made = people.people_of(demo_history, learner, shipped("calibrated"), seed=0)
    assert [person.model for person in made] == ["own network", "own FSRS", "uneven"]
    for person in made:
        time, miss = person.score(RULE, seed=0)
        assert time < person.score(bad, seed=0)[0]
        assert abs(miss) < 0.05
    cards = DueCards.of(demo_history, learner)
    deaf = replace(RULE, retention_power=0, bounds_power=0, lower_bound_power=0)
    assert cards.believability(RULE).at_85 > 1.2 > cards.believability(deaf).at_85
