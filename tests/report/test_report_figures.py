"""The figures in the report's sentences, against what the collection holds."""

import re

import numpy as np
import pytest
from cards import add_new, add_review
from planning import source_of

from memaid.report.calibration import calibration
from memaid.report.cost import cost
from memaid.report.working import recall_over_time
from memaid.scheduler.errors import no_progress
from memaid.scheduler.evaluation.holdout import relative_gain


def test_the_cost_is_that_of_the_persons_own_retention_and_agrees_with_the_chart(col):
    for _ in range(40):
        add_review(col, past=((1, 1), (1, 1), (1, 3)), interval=2, elapsed=1)
    col.db.execute("update revlog set time = 60000")
    verdict, _, table, *_, chart, _ = cost(source_of(col).with_new_cards(0), no_progress)
    (own,) = (row for row in table["rows"] if row[0] == "90% (yours)")
    assert [row[2] for row in table["rows"]].count(own[2]) == 1
    assert f"about {own[2]} reviews and {own[3]} minutes a day" in verdict["text"]
    (line,) = (line for line in chart["series"] if line["label"] == "90%")
    drawn = np.mean([point["y"] for point in line["points"]])
    assert float(own[2]) == pytest.approx(drawn, abs=0.06)
    assert float(own[3]) == pytest.approx(drawn, abs=0.06)  # an answer takes a minute


def test_a_backlog_is_named_apart_and_kept_out_of_the_headline_and_chart(col):
    for _ in range(60):
        add_review(col, elapsed=80)
    add_review(col, elapsed=1)
    col.sched.suspend_cards([add_review(col, elapsed=80)])
    verdict, _, backlog, *_, chart, _ = cost(source_of(col).with_new_cards(0), no_progress)
    assert "after a backlog of 60 cards" in verdict["text"]
    headline, catching_up = (
        float(re.search(r"about ([\d.]+) reviews", block["text"])[1])
        for block in (verdict, backlog)
    )
    (line,) = (line for line in chart["series"] if line["label"] == "90%")
    drawn = [point["y"] for point in line["points"]]
    assert headline == pytest.approx(np.mean(drawn), abs=0.06)
    assert max(drawn) < 60 / 7
    assert catching_up >= 60 / 28


def test_new_cards_a_day_go_on_when_the_unseen_run_out(col):
    add_review(col)
    add_new(col)
    source = source_of(col)
    none, two = (source.with_new_cards(a_day).outlook(no_progress) for a_day in (0, 2))
    assert (none.year.cards, two.year.cards, two.cards_to_add) == (1, 1 + 2 * 364, 2 * 364 - 1)
    assert two.reviews[two.mine] > 2 > none.reviews[none.mine]


def test_recent_recall_is_that_of_the_last_30_days_with_study(col):
    add_review(col, past=((1, 1),) * 3, elapsed=400)
    add_review(col, past=((5, 1),) * 3 + ((5, 3),) * 27, elapsed=40)
    text = recall_over_time(source_of(col), no_progress)[0]["text"]
    assert "last 30 days of study you recalled 90.0% of 30 reviews; you desire 90%" in text


def test_predicted_and_achieved_recall_are_told_apart(col):
    for _ in range(45):
        add_review(col, past=((2, 3),) * 10)
    verdict, *_, chart = calibration(source_of(col), no_progress)
    predicted, achieved = map(float, re.findall(r"([\d.]+)%", verdict["text"]))
    assert predicted < achieved == 100
    assert all(point["x"] < point["y"] == 1 for point in chart["series"][0]["points"])


@pytest.mark.parametrize(("shared", "apart"), [("day", "card"), ("card", "day")])
def test_answers_that_go_right_or_wrong_together_are_no_extra_evidence(shared, apart):
    ours = np.random.default_rng(0).uniform(0.2, 0.4, 30)

    def margin(copies):
        group = np.repeat(np.arange(len(ours)), copies)
        clusters = {shared: group, apart: np.arange(len(group))}
        return relative_gain(ours=ours[group], theirs=np.full(len(group), 0.3), **clusters)[1]

    assert margin(1) == pytest.approx(1.96 * ours.std(ddof=1) / 0.3 / np.sqrt(len(ours)))
    assert margin(20) == pytest.approx(margin(1))
