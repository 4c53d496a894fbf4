"""Why This Interval?, on real cards: its figures are the rule's, and its reason is the true one."""

import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from cards import (
    add_new,
    add_review,
    answer_without_memaid,
    filtered_deck,
    let_days_pass,
    set_options,
    study_date,
)
from planning import DEFAULTS, answer_with_memaid, in_days, profile_for, with_config

from memaid.collection.answering import decide, read_card_history
from memaid.collection.states import step_labels
from memaid.report.card import explain
from memaid.scheduler.grades import GOOD
from memaid.scheduler.settings import NETWORKS, Settings

WEAK = ((1, 1), (1, 1), (2, 1), (1, 3), (2, 1), (1, 3), (2, 1), (1, 3))
STRONG = ((4, 4), (30, 4))


def explained(col, card, settings=DEFAULTS, *, level=1.0):
    """The decision, all sentences, and the table's rows by title."""
    model = profile_for(col, settings).model
    networks = {kind: replace(network, level=level) for kind, network in model.networks.items()}
    model = replace(model, networks=networks)
    made = decide(col, card, model)
    blocks = explain(made, model, step_labels(col, card))
    (table,) = (block for block in blocks if block["type"] == "table")
    text = " ".join(block.get("text", "") for block in blocks)
    return made, text, {title: cells for title, *cells in table["rows"]}


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_card_is_explained_by_a_sentence_and_then_its_steps(col, kind):
    lapsed = add_review(col)
    answer_without_memaid(col, lapsed, 1)
    set_options(col, "Capped", rev={"maxIvl": 21})
    usual = "usual interval after one of 20" if kind == "calibrated" else "classic network"
    early = "only 5 of its 20 days" if kind == "calibrated" else "classic network"
    for card, reason, standing in [
        (add_review(col), usual, "Its current interval is 20 days"),
        (add_review(col, elapsed=5), early, "5 days after its last answer"),
        (add_review(col, elapsed=0), "a repeat adds nothing", "answered it today"),
        (add_review(col, "Capped"), "maximum interval is 21 days", "20 days"),
        (add_review(col, past=None), usual, "does not hold"),
        (lapsed, "forgot this card at an interval of 20 days", "before the lapse"),
        (add_new(col), "Good gives <10m, because that is the card's next learning", "is new"),
    ]:
        made, text, rows = explained(col, card, Settings(network=kind))
        assert reason in text
        assert standing in text
        given, due = rows["On the day chosen"], rows["Due on"]
        assert (given[0][0], due[0]) == ("<", "–")  # Again is a step
        assert given[3].startswith(f"{made.days[3]} day")
        assert due[3] == str(study_date() + timedelta(made.days[3]))


@pytest.mark.parametrize("past", [WEAK, STRONG])
def test_the_chance_on_the_day_chosen_is_what_memaid_predicts_after_the_answer(col, past):
    card = add_review(col, past=past)
    made, text, rows = explained(col, card)
    model = profile_for(col).model
    answer_with_memaid(col, card, 3)
    _, history, now = read_card_history(col, card, model)
    due = now.as_left.on(model.today() + made.days[GOOD])
    (recall,) = model.recall(history, replace(now, state=due))
    assert f"Good gives {made.days[GOOD]} days. Your chance of recall on that day will be" in text
    assert f"will be {recall:.0%}." in text
    assert rows["Your chance of recall on that day"][GOOD] == f"{recall:.0%}"


def test_the_rows_lead_from_the_usual_interval_to_the_buttons(col):
    settings = Settings(desired_retention=0.85, grade_factors=(0.4, 0.55, 0.7, 0.85, 0.8, 1.2))
    made, _, rows = explained(col, add_review(col, interval=200), settings, level=0.8)
    good = {title: cells[GOOD] for title, cells in rows.items()}
    tilted = float(good["Long intervals cut, short ones stretched"])
    assert tilted < float(good["Adjusted to that chance"])
    levelled = float(good["Adjusted to your recall of all cards"])
    assert levelled == pytest.approx(0.8 * tilted, abs=1)
    assert float(good["Adjusted to your desired retention of 85%"]) > 1.3 * levelled
    factored = float(good["With your grade factors"])
    assert factored == pytest.approx(
        0.8 * float(good["Least and most growth, buttons apart"]), abs=1
    )
    assert factored == int(good["In whole days, within the limits"]) == made.intervals.days[0, GOOD]


LOW_GOOD = Settings(grade_factors=(0.4, 0.55, 0.7, 0.85, 0.4, 1.2))


@pytest.mark.parametrize(
    ("card", "settings", "level", "words"),
    [
        ({"past": WEAK}, DEFAULTS, 0.8, "less, mainly because you are likely to forget it sooner"),
        ({"past": STRONG}, DEFAULTS, 1, "more, mainly because you are likely to remember it"),
        ({}, DEFAULTS, 0.2, "less, mainly because you forget your cards as a whole"),
        ({}, Settings(desired_retention=0.97), 1, "less, mainly because your desired retention"),
        ({}, Settings(desired_retention=0.7), 1, "more, mainly because your desired retention"),
        ({}, LOW_GOOD, 1, "less, mainly because you have lowered Good's grade factor"),
        # The card's own step is the largest here, but the bound takes most of it back.
        ({"past": WEAK}, LOW_GOOD, 1, "mainly because you have lowered Good's grade factor"),
        ({"past": WEAK, "elapsed": 19}, DEFAULTS, 1, "mainly because you are likely to forget it"),
        ({"past": WEAK}, DEFAULTS, 1, "mainly because you are likely to forget it sooner"),
        ({"past": STRONG, "interval": 1500}, DEFAULTS, 1, "lets long intervals grow slowly"),
        # It would be on its lower bound without the tilt too, so its own weakness is the reason.
        ({"past": WEAK, "interval": 1500}, DEFAULTS, 1, "mainly because you are likely to forget"),
        ({"interval": 100, "elapsed": 0}, Settings(desired_retention=0.95), 1, "does not keep its"),
    ],
)
def test_the_reason_is_what_moved_the_card_most(col, card, settings, level, words):
    assert words in explained(col, add_review(col, **card), settings, level=level)[1]


def test_slow_growth_comes_with_a_way_to_change_it_that_works(col):
    card = add_review(col, interval=100)
    made, text, _ = explained(col, card, level=0.65)
    promised = int(re.search(r"At 85% this card would get about (\d+) days", text)[1])
    relaxed, _, _ = explained(col, card, Settings(desired_retention=0.85), level=0.65)
    assert made.days[GOOD] < promised == relaxed.intervals.days[0, GOOD]


def test_a_card_that_falls_short_of_the_aim_is_no_reason_for_longer_intervals(col):
    _, text, _ = explained(col, add_review(col, past=WEAK, interval=200))
    assert "gets less" in text
    assert "For longer intervals" not in text


def test_time_survived_since_a_lapse_is_named(col):
    answer_without_memaid(col, card := add_review(col, interval=3), 1)
    let_days_pass(col, 56)
    _, text, _ = explained(col, card)
    assert "at an interval of 3 days, but it has lasted 56 days since" in text
    assert "mainly because MemAid limits the first interval after a lapse" in text


def test_exams_and_days_off_are_named_where_they_move_the_card(col):
    card = add_review(col, "Kidney")
    own = int(explained(col, card)[0].intervals.days[0, GOOD])
    off = [str(study_date() + timedelta(own + days)) for days in (-10, 10)]
    made, text, _ = explained(col, card, DEFAULTS.overridden({"days_off": [off]}))
    assert f"Your days off then move it from {own} to {made.days[GOOD]} days." in text

    date = str(study_date() + timedelta(25))
    exam = {"deck": col.decks.id("Kidney"), "date": date, "retention": 0.99}
    made, text, rows = explained(col, card, DEFAULTS.overridden({"exams": [exam]}))
    assert f"It comes back before an exam. With its own {own} days" in text
    assert int(rows["In whole days, within the limits"][GOOD]) == own
    assert np.all(np.array(rows["Brought before the exam"][GOOD:], int) < 25)


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_step_that_is_skipped_or_kept_comes_with_the_reason(col, kind):
    def why(card, **config):
        return explained(col, card, with_config(network=kind, skip_steps=True, **config))

    made, text, rows = why(card := add_new(col))
    assert text.startswith(f"Good gives {made.days[GOOD]} day")
    assert re.search(r"skips its next step \(10m\).* tomorrow would be 9\d.*meets your", text)
    assert rows["Due on"][:3] == ["–", "–", str(in_days(made.days[GOOD]))]
    _, text, rows = why(card, desired_retention=0.99)
    assert re.match("Good gives <10m.* not skipped.* below your desired retention of 99%", text)
    assert rows["Due on"][GOOD] == "–"
    exam = {"deck": 1, "date": in_days(3), "retention": 0.99}
    assert "not skipped. An exam is near" in why(card, exams=[exam])[1]
    set_options(col, "Capped", new={"delays": [1, 3 * 1440]}, rev={"maxIvl": 2})
    _, text, _ = why(add_new(col, "Capped"), desired_retention=0.7)
    assert "less than its longest step of 3 days" in text

    answer_without_memaid(col, on_last_step := add_new(col), 3)
    filtered_deck(col, "Preview", f"cid:{card}", reschedule=False)
    assert "only previews" in why(card)[1]
    assert "skip" not in why(card)[1] + why(on_last_step)[1] + why(add_review(col))[1]
