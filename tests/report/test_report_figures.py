"""The figures in the report's sentences, against what the collection holds."""

import re

import numpy as np
import pytest
from cards import add_review
from planning import profile_for

from memaid.report.cost import cost
from memaid.report.source import Source
from memaid.report.working import calibration, recall_over_time
from memaid.scheduler.errors import no_progress
from memaid.scheduler.evaluation.holdout import relative_gain


def source_of(col):
    profile = profile_for(col)
    return Source.read(col, profile.model, profile.history(), records=profile.records, deck=None)


def test_the_cost_is_that_of_the_persons_own_retention_and_agrees_with_the_chart(col):
    for _ in range(40):
        add_review(col, past=((1, 1), (1, 1), (1, 3)), interval=2)
    col.db.execute("update revlog set time = 60000")
    verdict, *_, table, chart, _ = cost(source_of(col), no_progress)
    (own,) = (row for row in table["rows"] if row[0] == "90% (yours)")
    assert [row[2] for row in table["rows"]].count(own[2]) == 1
    assert f"about {own[2]} reviews and {own[3]} minutes a day" in verdict["text"]
    (line,) = (line for line in chart["series"] if line["label"] == "90%")
    drawn = np.mean([point["y"] for point in line["points"]])
    assert float(own[2]) == pytest.approx(drawn, abs=0.06)
    assert float(own[3]) == pytest.approx(drawn, abs=0.06)  # an answer takes a minute


def test_recent_recall_leaves_out_older_reviews(col):
    add_review(col, past=((1, 1), (1, 1), (1, 1)), elapsed=100)
    add_review(col, past=((1, 3), (3, 1), (1, 2), (4, 4)), elapsed=1)
    text = recall_over_time(source_of(col), no_progress)[0]["text"]
    assert "you recalled 75.0% of 4 reviews; you desire 90%" in text


def test_predicted_and_achieved_recall_are_told_apart(col):
    for _ in range(45):
        add_review(col, past=((2, 3),) * 10)
    verdict, _, chart = calibration(source_of(col), no_progress)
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
