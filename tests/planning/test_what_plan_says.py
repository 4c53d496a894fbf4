"""Plan's sentences and warnings, the deck list's line, and `memaid plan`."""

import csv
import json
from dataclasses import replace

import pytest
from cards import add_new, add_review, filtered_deck, let_days_pass, set_options
from planning import (
    EVERYTHING,
    answer_with_memaid,
    apply_plan,
    in_days,
    keep_limits,
    planner,
    profile_for,
    waits,
    with_config,
)

from memaid.cli.main import main
from memaid.collection.deck_limits import set_limits
from memaid.learning.planner import Rescheduling
from memaid.report import plan_warnings
from memaid.report.mends import SetLimits
from memaid.report.plan import Preview, answer, details
from memaid.scheduler.planning.plan import as_things_stand


def preview(col, rescheduling=None, **config):
    it = planner(col, settings := with_config(**config))
    wishes = it.wishes(settings, rescheduling)
    return Preview(
        it, wishes, it.plan(settings, rescheduling), as_things_stand(it.situation, wishes)
    )


def said(it):
    return " ".join(block["text"] for block in answer(it) + details(it) if "text" in block)


def mends(it, kind):
    found = plan_warnings.obstacles(it, has_other_device=False)
    return [(obstacle.text, obstacle.mend) for obstacle in found if isinstance(obstacle.mend, kind)]


def exam(days, retention=0.95, **cards):
    return [(cards or {"deck": 1}) | {"date": in_days(days), "retention": retention}]


def test_it_says_whether_it_fits_when_one_is_caught_up_and_the_recall_at_an_exam(demo_col):
    let_days_pass(demo_col, 20)
    exams = exam(10, search="deck:Arithmetic", name="<Sums>")
    ample, tight = (preview(demo_col, minutes_per_day=it, exams=exams) for it in (20, 3))
    day = in_days(ample.plan.caught_up)
    assert said(ample).startswith("It fits in 20 minutes a day.")
    assert f"You will be caught up on {day:%a} {day.day} " in said(ample)
    assert f"you will recall about {ample.plan.exams[0].recall:.0%} of its" in said(ample)
    assert "It does not fit in 3 minutes" in said(tight)
    assert f"your minutes reach {tight.plan.exams[0].recall:.0%}" in said(tight)
    assert tight.plan.exams[0].recall < 0.93 < 0.945 < ample.plan.exams[0].recall


def test_it_suggests_reschedule_only_where_that_clears_most_of_a_backlog(col):
    for _ in range(60):
        add_review(col, past=((3, 4), (30, 4), (200, 4)), interval=20, elapsed=30)
    ((text, _),) = mends(preview(col), plan_warnings.TickReschedule)
    assert "60 overdue cards" in text
    assert text.endswith("leaves 0.")
    assert not mends(preview(col, Rescheduling()), plan_warnings.TickReschedule)
    for _ in range(70):
        add_review(col, elapsed=300)
    assert not mends(preview(col), plan_warnings.TickReschedule)


def test_reschedule_leaves_as_many_due_as_its_suggestion_said(col):
    for elapsed in range(21, 621, 5):
        add_review(col, past=((3, 4), (30, 4), (200, 4)), interval=20, elapsed=elapsed)
    ((text, _),) = mends(preview(col), plan_warnings.TickReschedule)
    apply_plan(col, reschedule=EVERYTHING)
    left = len(col.find_cards("is:due"))
    assert left > 0
    assert text.endswith(f"leaves {left}.")


def test_it_warns_of_an_exams_suspended_and_unseen_cards_and_of_the_limit_on_them(col):
    col.sched.suspend_cards(suspended := [add_review(col) for _ in range(3)])
    col.sched.suspend_cards([add_review(col, "Other")])
    for _ in range(120):
        add_new(col, "Default::Part")
    it = preview(col, exams=exam(6))
    ((_, mend),) = mends(it, plan_warnings.Unsuspend)
    assert mend.cards == suspended
    assert it.plan.new_cards[:6].tolist() == [30, 30, 30, 30, 0, 0]
    ((text, mend),) = mends(it, SetLimits)
    assert "at most 20 new cards a day in Default, and the plan needs 30" in text
    set_limits(col, mend.key, mend.limits)
    assert col.sched.deck_due_tree(1).new_count == 30
    assert not mends(preview(col, exams=exam(6)), SetLimits)
    col.undo()
    assert col.sched.deck_due_tree(1).new_count == 20
    tight = preview(col, exams=exam(6), minutes_per_day=1)
    assert "no time to start" in str(plan_warnings.obstacles(tight, has_other_device=False))
    assert tight.plan.exams[0].lacks_time


def test_unseen_cards_that_exams_share_are_counted_once(col):
    def warnings():
        exams = exam(6) + exam(9, search="deck:Default")
        return str(plan_warnings.obstacles(preview(col, exams=exams), has_other_device=False))

    for _ in range(12):
        add_new(col)
    assert "starts 12 unseen cards for your exams, up to 3 a day." in warnings()
    line = keep_limits(col, with_config(exams=exam(6)))
    assert line.sentences[1] == "That includes 3 unseen cards to start for exams."


def test_it_warns_of_a_review_limit_in_a_parent_deck(col):
    for deck in ("Top::A", "Top::B") * 20:
        add_review(col, deck)
    set_options(col, "Top", rev={"perDay": 25})
    ((text, mend),) = mends(preview(col), SetLimits)
    assert "at most 25 reviews a day in Top, and the plan needs 40" in text
    assert list(mend.limits) == [col.decks.id("Top")]
    assert not mends(preview(col, minutes_per_day=1), SetLimits)


def test_38_it_offers_to_empty_a_filtered_deck_that_holds_the_backlog(col):
    for _ in range(40):
        add_review(col, elapsed=60)
    deck = filtered_deck(col, "Catch up", "is:due")
    ((text, mend),) = mends(preview(col, minutes_per_day=1), plan_warnings.EmptyFilteredDecks)
    assert "28 cards in the filtered deck Catch up" in text
    assert mend.decks == [deck]
    apply_plan(col, with_config(minutes_per_day=1))
    col.sched.empty_filtered_deck(deck)
    assert len(col.find_cards("is:due")) == 12


def test_the_line_gives_todays_work_and_tells_of_cards_tagged_since(col):
    shaky = ((1, 1), (3, 3), (8, 1), (9, 3))
    cards = [add_review(col) for _ in range(36)]
    cards += [add_review(col, past=shaky, interval=60, elapsed=15) for _ in range(30)]
    settings = with_config(minutes_per_day=5, exams=exam(20, 0.9, search="tag:k", name="Kidney"))
    for card in cards[:12]:
        answer_with_memaid(col, card, 3)
    today = "Today takes 3 of your 5 minutes, with 2 minutes to go."
    empty = "Kidney in 20 days: it has no cards to study."
    assert keep_limits(col, settings) == ([today, empty], False)
    col.tags.bulk_add([col.get_card(card).nid for card in cards[36:]], "k")
    (_, kidney), needs_mending = keep_limits(col, settings)
    assert needs_mending
    assert kidney.startswith("Kidney in 20 days: ")
    assert kidney.endswith("%, short of 90%.")
    apply_plan(col, settings)
    assert keep_limits(col, settings) == ([today, "Kidney in 20 days: on track."], False)
    col.tags.bulk_add([col.get_card(add_new(col)).nid for _ in range(10)], "k")
    kidney = keep_limits(col, settings).sentences[-1]
    assert kidney == "Kidney in 20 days: on track."
    kidney = keep_limits(col, replace(settings, minutes_per_day=None)).sentences[-1]
    assert kidney == "Kidney in 20 days: on track if you start its 10 unseen cards."


def test_the_line_tells_of_an_empty_day_a_day_off_and_a_day_that_runs_over(col):
    def line(**config):
        return keep_limits(col, with_config(minutes_per_day=2, **config))

    off = [[in_days(0), in_days(0)]]
    add_review(col, interval=60, elapsed=30)
    assert line() == (["Nothing is due today."], False)
    assert line(days_off=off) == (["Today is a day off."], False)
    for _ in range(60):
        add_review(col)
    assert line() == (["Today takes 5 minutes, more than your 2."], True)
    assert line(days_off=off) == (["Today is a day off.", "Too much is due tomorrow."], True)


def test_the_line_keeps_an_exam_whose_tag_was_renamed_and_drops_one_whose_deck_is_gone(col):
    col.tags.bulk_add([col.get_card(add_review(col, interval=60, elapsed=1)).nid], "k")
    exams = exam(5, 0.8, search="tag:k") + exam(9, deck=col.decks.id("Gone"))
    col.tags.rename("k", "renal")
    col.decks.remove([col.decks.id("Gone")])
    said = keep_limits(col, with_config(exams=exams)).sentences
    assert said[1:] == ["tag:k in 5 days: it has no cards to study."]
    warned = [text for text, _ in mends(preview(col, exams=exams), type(None))]
    assert warned == ["tag:k has no cards. Any that match it later will count."]


def test_it_does_not_say_that_it_fits_while_days_run_over(col):
    for _ in range(60):
        add_review(col, "Anki's", interval=20, elapsed=15)
    it = preview(col, minutes_per_day=2, excluded_decks=[col.decks.id("Anki's")])
    assert said(it).startswith("1 day will take more than 2 minutes.")
    assert mends(it, type(None))[0][0].startswith(f"You have 5 minutes to do {it.on(5)}.")
    set_options(col, "Anki's", rev={"maxIvl": 16})
    assert said(preview(col, minutes_per_day=1)).startswith("It does not fit")


def test_days_off_before_an_exam_are_named_as_the_cause_and_not_the_minutes(col):
    for _ in range(30):
        add_review(col, past=((1, 1), (1, 3)), interval=2)
    off = [[in_days(2), in_days(19)]]
    text = said(preview(col, minutes_per_day=1440, exams=exam(20, 0.99), days_off=off))
    assert text.startswith("It fits")
    assert "because of your days off before it" in text


def test_the_review_limit_counts_an_exams_new_cards_unless_anki_lets_them_pass(col):
    set_options(col, "Default", rev={"perDay": 40}, new={"perDay": 50})
    for _ in range(30):
        add_review(col)
        add_new(col)
    sitting = exam(1)
    ((_, mend),) = mends(preview(col, exams=sitting), SetLimits)
    assert col.sched.counts()[0] == 10
    set_limits(col, mend.key, mend.limits)
    assert col.sched.counts()[0] == 30
    col.undo()
    col.set_config("newCardsIgnoreReviewLimit", True)
    assert col.sched.deck_due_tree(1).new_count == 30
    assert not mends(preview(col, exams=sitting), SetLimits)


@pytest.mark.parametrize("cause", ["days_off", "exams"])
def test_it_offers_to_send_back_cards_that_were_moved_for_something_now_taken_out(col, cause):
    cards = [add_review(col, interval=60, elapsed=9) for _ in range(20)]
    add_review(col, "Other", ((3, 4), (30, 4), (200, 4)), interval=30, elapsed=1)
    apply_plan(col, reschedule=EVERYTHING)
    own = [waits(col)[card] for card in cards]
    config = {"days_off": [[in_days(3), in_days(90)]], "exams": exam(3, 0.99)}
    saved = with_config(**{cause: config[cause]})
    apply_plan(col, saved)
    assert not {waits(col)[card] for card in cards} & set(own)
    it = planner(col, saved)

    def offers(settings):
        wishes = it.wishes(settings)
        shown = Preview(it, wishes, it.plan(settings), as_things_stand(it.situation, wishes))
        return mends(shown, plan_warnings.TickReschedule)

    assert not offers(saved)
    ((_, mend),) = offers(with_config())
    assert sorted(col.find_cards(mend.scope.search)) == cards
    apply_plan(col, reschedule=mend.scope)
    assert {waits(col)[card] for card in cards} <= set(own)


def printed(col, tmp_path, capsys, *flags, **config):
    (path := tmp_path / "config.json").write_text(json.dumps(config, default=str))
    col.close()
    status = main(["plan", col.path, "--config", str(path), *flags])
    col.reopen()
    out, error = capsys.readouterr()
    return error if status else list(csv.DictReader(out.splitlines()))


def test_the_command_gives_the_windows_plan(demo_col, tmp_path, capsys):
    col, config = demo_col, {"minutes_per_day": 6, "exams": exam(20, search="deck:Binary")}
    before = waits(col)
    rows = printed(col, tmp_path, capsys, "--reschedule", **config)
    days = printed(col, tmp_path, capsys, "--days", **config)
    assert waits(col) == before
    profile = profile_for(col, settings := with_config(**config), train=True)
    assert apply_plan(col, settings, EVERYTHING, profile) > 400
    assert {int(row["card_id"]): int(row["days"]) for row in rows} == waits(col)
    assert [row["date"] for row in days] == [str(in_days(day)) for day in range(60)]
    assert 5.5 < max(float(row["minutes"]) for row in days) <= 6.6


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"exams": exam(9, search="is:due")}, "cannot use is:due"),
        ({"exams": exam(9, search="a", deck=1)}, "not both"),
        ({"exams": exam(9, search=" ")}, "each must be like"),
        ({"minutes_per_day": 0}, "from 1 to 1440"),
        ({"enabled": False}, "switched off"),
    ],
)
def test_the_command_names_what_is_wrong(col, tmp_path, capsys, config, words):
    assert words in printed(col, tmp_path, capsys, **config)


def test_an_empty_collection_has_a_plan(col, tmp_path, capsys):
    config = {"minutes_per_day": 5, "exams": exam(9), "days_off": [[in_days(0), in_days(30)]]}
    assert printed(col, tmp_path, capsys, "--reschedule", **config) == []
    assert "a review counts as 10 seconds" in said(it := preview(col, **config))
    assert "has no cards" in str(plan_warnings.obstacles(it, has_other_device=False))
