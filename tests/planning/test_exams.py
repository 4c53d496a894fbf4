"""Pitfall 34: cards were scheduled past an exam."""

import csv
import json
from collections import Counter
from datetime import timedelta

import numpy as np
import pytest
from cards import add_new, add_review, all_cards, let_days_pass, set_options, study_date
from planning import DEFAULTS, answer_with_memaid, decision, intervals, mover, profile_for, propose

from memaid.cli.main import main
from memaid.collection.moving import move_cards
from memaid.collection.reschedule import Scope
from memaid.report.moves import exam_findings, reschedule_findings
from memaid.scheduler.grades import GOOD
from memaid.scheduler.history.cards import CardsToday
from memaid.scheduler.settings import NETWORKS, Settings

TODAY = study_date()
LONG_KNOWN = ((3, 4), (30, 4), (200, 4), (700, 4))


def with_exam(col, days, retention=0.97, deck="Default", **config):
    exam = {
        "deck": col.decks.id(deck),
        "date": str(TODAY + timedelta(days)),
        "retention": retention,
    }
    return DEFAULTS.overridden({"exams": [exam], **config})


def waits(col):
    rows = col.db.all("select id, due from cards where type = 2")
    return {card: due - col.sched.today for card, due in rows}


@pytest.mark.parametrize("network", NETWORKS)
def test_the_buttons_bring_a_card_back_before_it_and_stay_in_order(col, network):
    card, elsewhere = (
        add_review(col, "Default::Part", interval=40),
        add_review(col, "Other", interval=40),
    )
    plain, settings = Settings(network=network), with_exam(col, 20, 0.99, network=network)
    assert decision(col, card, plain).days[GOOD] > 20
    days = decision(col, card, settings).days
    assert days[1:] == sorted(days[1:])
    assert 6 <= days[GOOD] < 20
    assert intervals(col, elsewhere, settings) == intervals(col, elsewhere, plain)


def test_a_safe_card_is_left_alone(col):
    card = add_review(col, past=LONG_KNOWN, interval=900)
    assert intervals(col, card, with_exam(col, 20, 0.9)) == intervals(col, card)


@pytest.mark.parametrize("days", [-30, 0, 3])
def test_it_has_no_effect_after_its_date_and_asks_no_card_twice_in_the_last_week(col, days):
    card = add_review(col)
    assert decision(col, card, with_exam(col, days, 0.99)).days == decision(col, card).days


def test_a_card_keeps_the_interval_that_it_earned(col):
    card = add_review(col, interval=40)
    earned = intervals(col, card)[GOOD]
    answer_with_memaid(col, card, 3, settings=with_exam(col, 20, 0.99))
    stored = col.get_card(card)
    assert stored.ivl < 20 < 45 < earned == json.loads(stored.custom_data)["memE"][1]
    let_days_pass(col, stored.ivl)
    assert intervals(col, card)[GOOD] >= earned


def test_the_plan_spreads_cards_around_days_off_with_no_pile_on_the_eve(demo_col):
    col, off = demo_col, [str(TODAY + timedelta(days)) for days in (25, 26)]
    settings = with_exam(col, 30, deck="Arithmetic", days_off=[off])
    before, cards, it = waits(col), all_cards(col), mover(col, settings, "Arithmetic")
    move_cards(col, it.for_exams(), 1)
    after = waits(col)
    moved = {card for card in before if before[card] != after[card]}
    in_deck = set(col.find_cards("deck:Arithmetic"))
    assert len(moved) > 100
    assert moved < {card for card in in_deck if before.get(card, 0) >= 30}
    assert {after[card] for card in moved} <= set(range(30)) - {25, 26}
    load = Counter(after[card] for card in in_deck & set(after))
    assert load[29] <= 1.2 * np.mean([load[day] for day in (23, 24, 27, 28)])
    assert not len(mover(col, settings, "Arithmetic").for_exams().moves(1))
    col.undo()
    assert all_cards(col) == cards


def test_reschedule_follows_it_and_takes_it_back_once_it_is_removed(col):
    card, settings = add_review(col, interval=40), with_exam(col, 20, 0.99)
    answer_with_memaid(col, card, 3)
    for in_force, is_before in ((settings, True), (DEFAULTS, False)):
        move_cards(col, propose(col, profile_for(col, in_force), in_force, Scope()), 1)
        assert (waits(col)[card] < 20) == is_before


@pytest.mark.parametrize("network", NETWORKS)
def test_reschedule_takes_no_card_past_it_that_would_fall_short_and_says_what_it_does(
    demo_col, network
):
    col = demo_col
    let_days_pass(col, 30)
    for _ in range(5):  # too early by far, and safe
        add_review(col, "Arithmetic", past=LONG_KNOWN, interval=3, elapsed=2)
    settings = with_exam(col, 7, 0.95, "Arithmetic", network=network)
    profile = profile_for(col, settings)
    before = waits(col)
    proposal = propose(col, profile, settings, Scope())
    text = str(reschedule_findings(proposal, 14, settings.exams))
    move_cards(col, proposal, 14)

    after = waits(col)
    covered = set(col.find_cards("deck:Arithmetic is:review"))
    passing = sorted(card for card in covered if before[card] < 7 <= after[card])
    cards, history = proposal.cards[np.isin(proposal.cards.id, passing)], profile.history()
    on_the_day = CardsToday.of(cards, history, TODAY.toordinal() + 7)
    assert (profile.model.recall(history, on_the_day) >= 0.95).all()
    assert f"{len(passing)} cards due before the exam" in text

    backlog = set(proposal.cards.id[proposal.targets.backlog].tolist())
    assert f"covers {len(backlog & covered)} cards of the backlog" in text
    assert {after[card] for card in backlog & covered} <= set(range(7))
    assert max(after[card] for card in backlog - covered) == 13
    load = Counter(after.values())
    assert max(load[day] for day in range(7)) <= 1.1 * min(load[day] for day in range(7))
    assert not len(propose(col, profile, settings, Scope()).moves(14))


@pytest.mark.parametrize(("retention", "stays"), [(0.99, True), (0.7, False)])
def test_reschedule_lets_only_a_safe_card_go_past_it(col, retention, stays):
    card = add_review(col, interval=2, elapsed=1)  # too lately answered for the buttons to cut it
    settings = with_exam(col, 5, retention)
    move_cards(col, propose(col, profile_for(col, settings), settings, Scope()), 14)
    assert (waits(col)[card] < 5) == stays


def test_the_rest_of_a_backlog_makes_way_for_an_exams(col):
    for deck in ["Course", "Default"] * 14:
        add_review(col, deck, elapsed=400)
    settings = with_exam(col, 7, deck="Course")
    move_cards(col, propose(col, profile_for(col, settings), settings, Scope()), 14)
    assert Counter(waits(col).values()) == dict.fromkeys(range(14), 2)


def test_reschedule_says_when_days_off_keep_a_backlog_from_it(col):
    add_review(col, elapsed=400)
    settings = with_exam(col, 2, days_off=[[str(TODAY), str(TODAY + timedelta(1))]])
    proposal = propose(col, profile_for(col, settings), settings, Scope())
    assert "1 card of the backlog cannot" in str(reschedule_findings(proposal, 14, settings.exams))


def test_the_preview_says_where_answers_follow_it(col):
    add_review(col)
    assert "on a phone do so only if" in str(findings(col, with_exam(col, 9), "Default"))
    assert "here and on phones" in str(findings(col, with_exam(col, 9, phones=True), "Default"))


def test_a_near_exam_is_levelled_with_the_overdue_cards_counted_and_the_limit_named(col):
    for elapsed in [25] * 20 + [9] * 60:
        add_review(col, elapsed=elapsed)
    set_options(col, "Default", rev={"perDay": 15})
    settings = with_exam(col, 4, 0.99)
    assert "allow 15 reviews a day. Raise that to 2" in str(findings(col, settings, "Default"))
    move_cards(col, mover(col, settings).for_exams(), 1)
    load = Counter(max(wait, 0) for wait in waits(col).values())
    assert [load[day] for day in range(4)] == pytest.approx([20] * 4, abs=1)


def test_the_command_line_follows_it(col, tmp_path, capsys):
    add_review(col, interval=40)
    (config := tmp_path / "exam.json").write_text(json.dumps(with_exam(col, 20, 0.99).to_config()))
    col.close()
    main(["intervals", col.path, "--config", str(config)])
    col.reopen()
    (row,) = csv.DictReader(capsys.readouterr().out.splitlines())
    assert 6 <= int(row["good"]) < 20


def findings(col, settings, deck):
    it = mover(col, settings, deck)
    return exam_findings(it, it.for_exams(), settings.exams[0])


def test_the_preview_shows_more_recall_for_more_time(demo_col):
    blocks = findings(demo_col, with_exam(demo_col, 30, deck="Arithmetic"), "Arithmetic")
    (rows,) = (block["rows"] for block in blocks if "rows" in block)
    now, plan = (np.array([float(cell.rstrip("%")) for cell in row[1:]]) for row in rows)
    assert (plan > now).all()


@pytest.mark.parametrize(("days", "warning"), [(2, "20 unseen cards of 60 will not"), (3, None)])
def test_it_warns_of_unseen_cards_that_will_not_be_started(col, days, warning):
    for _ in range(60):  # at Anki's 20 a day
        add_new(col)
    text = str(findings(col, with_exam(col, days), "Default"))
    assert warning in text if warning else "unseen" not in text
