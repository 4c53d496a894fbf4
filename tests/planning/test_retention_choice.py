"""The retention that Plan and the report advise, and where one click sets it."""

import json

import pytest
from cards import add_new, let_days_pass, set_options
from planning import in_days, planner, source_of, with_config

from memaid.collection.presets import preset_of
from memaid.collection.retention import changes_for, set_in_decks, set_in_presets
from memaid.collection.searches import Scope
from memaid.report.advice import advice
from memaid.report.retention_choice import retention_choice
from memaid.scheduler.errors import no_progress
from memaid.scheduler.planning.retention_choice import RetentionChoice


def endless_new_cards(col):
    card = col.get_card(add_new(col, "Binary"))
    rest = "nid, did, ord, mod, usn, type, queue, due, ivl, factor, reps, lapses, left, odue, odid"
    col.db.execute(
        "with recursive n(k) as (select 1 union all select k + 1 from n where k < 8000)"
        f" insert into cards select id + k, {rest}, flags, data from cards, n where id = {card.id}"
    )


def choose(col, **config):
    it = planner(col, settings := with_config(**config))
    choice = RetentionChoice.of(it.situation, it.wishes(settings))
    return choice, retention_choice(it.situation, choice, settings.minutes_per_day)


def test_with_endless_new_cards_it_lowers_but_never_under_80_percent_nor_before_an_exam(demo_col):
    endless_new_cards(demo_col)
    choice, blocks = choose(demo_col, minutes_per_day=10)
    assert blocks[0]["text"] == "Lower your desired retention from 90% to 80%."
    new_cards = [year.new_cards for year in choice.years]
    assert new_cards == sorted(new_cards, reverse=True)
    assert all(9 < year.minutes <= 10.5 for year in choice.years)
    assert [it and it[1] for it in blocks[2]["buttons"]][1:3] == ["retention:0.85", None]
    assert (
        choose(demo_col, minutes_per_day=10, desired_retention=0.7)[0].recommended.retention == 0.8
    )
    exam = {"search": "deck:Arithmetic", "date": in_days(21), "retention": 0.9}
    settings = with_config(minutes_per_day=10, exams=[exam])
    _, blocks = choose(demo_col, **settings.to_config())
    assert blocks[0]["text"].startswith("Keep your desired retention at 90% until your exam on")
    assert advice(source_of(demo_col, settings), no_progress)[:4] == blocks
    unseen = demo_col.find_cards("deck:Arithmetic is:new")[:60]
    later = {"search": Scope.of_cards(unseen).search, "date": in_days(30), "retention": 0.97}
    choice, _ = choose(demo_col, minutes_per_day=10, exams=[later])
    assert choice.best.retention == 0.8 < choice.recommended.retention


def test_once_new_cards_run_out_a_higher_retention_keeps_more_but_must_be_worth_its_time(demo_col):
    choice, blocks = choose(demo_col, minutes_per_day=20, desired_retention=0.8)
    assert choice.recommended.retention < 0.95  # which takes thrice the time for a few cards
    assert "run out in" in blocks[1]["text"]
    known = [year.known for year in choice.years]
    assert known == sorted(known)
    assert 0.8 < known[0] / demo_col.card_count() < known[-1] / demo_col.card_count() < 1


def test_it_advises_no_retention_at_which_one_would_fall_behind(demo_col):
    choice, blocks = choose(demo_col, minutes_per_day=3, desired_retention=0.99)
    assert choice.recommended.keeps_up
    assert blocks[2]["rows"][-1][-1] == "you fall behind"


def test_the_report_goes_by_the_habit_and_classic_has_nothing_to_choose(demo_col):
    let_days_pass(demo_col, 20)
    said = json.dumps(advice(source_of(demo_col, with_config(network="classic")), no_progress))
    assert "has no desired retention" in said
    assert "You have been studying" in said
    assert "First catch up on" in said


@pytest.mark.parametrize("fsrs", [False, True])
def test_it_is_set_in_every_deck_that_memaid_schedules_and_in_no_other(col, fsrs):
    col.set_config("fsrs", fsrs)
    set_options(col, "Own preset", desiredRetention=0.95)
    set_options(col, "Anki's own", desiredRetention=0.93)
    col.decks.update_dict(col.decks.get(col.decks.id("Own preset")) | {"desiredRetention": 97})
    left = [col.decks.id("Anki's"), col.decks.id("Anki's own")]
    settings = with_config(desired_retention=0.8, excluded_decks=left)
    before = col.decks.all_config()
    changes = changes_for(col, settings, 0.8)
    replaced = set_in_presets(col, changes.presets)
    set_in_decks(col, changes.decks, col.add_custom_undo_entry("Step"))
    decks = [1, col.decks.id("Own preset"), *left]
    retentions = [preset_of(col, deck, settings).retention for deck in decks]
    assert retentions == ([0.8, 0.8, 0.9, 0.93] if fsrs else [0.8] * 4)
    assert list(replaced.values()) == [pytest.approx(0.95)] * fsrs
    assert (col.decks.all_config() == before) != fsrs
