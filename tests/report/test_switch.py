"""The coming year under MemAid and under FSRS."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from cards import add_review, set_options, study_date
from planning import source_of

from memaid.collection.fsrs_presets import read_preset_parameters
from memaid.collection.searches import Scope
from memaid.report.switch import findings, switch
from memaid.scheduler.errors import CancelledError, no_progress
from memaid.scheduler.evaluation.equal_knowledge import TimeRatio, time_ratio
from memaid.scheduler.evaluation.fsrs import DEFAULT_PARAMETERS
from memaid.scheduler.history.card_state import CardState
from memaid.scheduler.history.trends import Trends
from memaid.scheduler.settings import Exam, Settings
from memaid.scheduler.simulation.course import Course
from memaid.scheduler.simulation.forecast import forecast
from memaid.scheduler.simulation.fsrs_tracker import FsrsTracker
from memaid.scheduler.simulation.running_trends import RunningTrends
from memaid.scheduler.simulation.switch import NAMES, Played, Year, play_both


def played(source, days=40):
    model = source.model
    course = Course.of(
        source.cards,
        model.settings,
        today=model.today(),
        days=days,
        new_cards_a_day=0,
        limits=source.situation.decks,
    )
    parameters = dict.fromkeys(source.cards.preset.tolist(), DEFAULT_PARAMETERS)
    return play_both(model.policy, model.predictor, source.history, course, parameters=parameters)


def test_where_both_give_the_same_intervals_they_come_to_the_same(col):
    """So they have the same luck and answer times, and the same maximum interval."""
    for _ in range(20):
        add_review(col, "Daily", past=((1, 3),) * 4, interval=1)
    set_options(col, "Daily", rev={"maxIvl": 1})
    by_player = played(source_of(col), days=10)
    for it in by_player.values():
        assert vars(it.under["MemAid"]) == pytest.approx(vars(it.under["FSRS"]))
        assert it.under["FSRS"].reviews == pytest.approx(20)
    assert by_player["MemAid"].under != by_player["FSRS"].under


def test_the_network_notices_that_recall_has_gone_up(col):
    """Daily reviews follow a spell of long waits. The forecast's trends stay as they were."""
    for _ in range(30):
        add_review(col, "Daily", past=((200, 1), (200, 3), (200, 1), (200, 3)), interval=1)
    set_options(col, "Daily", rev={"maxIvl": 1})
    source = source_of(col)
    model = source.model
    unchanging = forecast(
        model.policy,
        model.predictor,
        source.history,
        source.cards,
        today=model.today(),
        retentions=[0.9],
        new_cards_a_day=0,
        days=10,
    )
    year = played(source, days=10)["MemAid"].under["MemAid"]
    assert 30 - year.known < 0.6 * (30 - unchanging.remembered[0])


def test_a_scheduler_that_only_works_harder_gains_nothing_at_equal_knowledge(demo_col):
    hurried = Settings(grade_factors=(0.2, 0.2, 0.3, 0.4, 0.5, 0.6))
    for it in played(source_of(demo_col, hurried, Scope(search="deck:Binary")), days=90).values():
        ours, theirs = (it.under[name] for name in NAMES)
        assert ours.minutes > 1.3 * theirs.minutes
        assert ours.known > theirs.known
        assert 0.75 < it.at_equal_knowledge.ratio < 1.2
        assert 0 < it.at_equal_knowledge.margin < 0.05


def test_both_keep_to_the_limit_but_equal_knowledge_goes_without(col):
    for _ in range(60):
        add_review(col, "Big", elapsed=60)
    free = played(source_of(col))
    set_options(col, "Big", rev={"perDay": 1})
    for player, it in played(source_of(col)).items():
        assert it.is_limited
        assert not free[player].is_limited
        assert [year.reviews for year in it.under.values()] == pytest.approx([1, 1])
        assert it.at_equal_knowledge.ratio == pytest.approx(free[player].at_equal_knowledge.ratio)


def test_it_works_with_classic_no_times_a_backlog_an_exam_and_days_off(col):
    for _ in range(40):
        add_review(col, elapsed=90)
    add_review(col, past=None)
    col.db.execute("update revlog set time = 0")
    col.decks.save(col.decks.get(1) | {"newLimit": 1})
    today = study_date()
    exam = Exam(deck=1, date=today + timedelta(20), retention=0.99)
    away = ((today + timedelta(30), today + timedelta(400)),)
    settings = Settings(network="classic", days_off=away)
    plain, examined = (
        switch(source_of(col, it).with_new_cards(2), no_progress)
        for it in (settings, replace(settings, exams=(exam,)))
    )
    assert "reviews a day" in plain[0]["text"]
    assert "minutes" not in plain[0]["text"]
    assert "only 120 reviews" in str(plain)
    assert "no more than 1 a day" in str(plain)
    assert "Exams are left out" in str(examined)
    assert examined[:2] == plain[:2]


def test_it_can_be_cancelled_while_it_simulates(demo_col):
    def cancel(share):
        if share > 0.26:
            raise CancelledError

    with pytest.raises(CancelledError):
        switch(source_of(demo_col), cancel)


def test_a_preset_keeps_its_own_parameters_only_where_they_do_better(demo_col):
    """Binary's cards are never forgotten, which parameters for all decks cannot know."""
    binary = "select id from cards where did = ?", demo_col.decks.id("Binary")
    demo_col.db.execute(f"update revlog set ease = 3 where cid in ({binary[0]})", binary[1])
    lasting = [100.0] * 4 + list(DEFAULT_PARAMETERS[4:])
    for deck in ("Binary", "Arithmetic::Squares"):
        set_options(demo_col, deck, fsrsParams6=lasting)
    best = source_of(demo_col).fsrs_settings(no_progress)
    default, own, beaten = (best.parameters[preset] for preset in sorted(best.parameters))
    assert own == pytest.approx(lasting)
    assert beaten == default != pytest.approx(DEFAULT_PARAMETERS)
    assert best.own_presets == 1


def test_fsrs_starts_from_the_memories_that_anki_gives_the_cards(col):
    col.set_config("fsrs", True)
    older = [1.5 * number for number in DEFAULT_PARAMETERS[:4]] + [5.0, 1.0, 1.0, 0.02]
    older += [1.6, 0.14, 1.0, 2.1, 0.08, 0.32, 1.5, 0.23, 2.9, 0.5, 0.6]
    set_options(col, "5", fsrsParams5=older)
    set_options(col, "4.5", fsrsWeights=older[:17])
    for deck in ("Default", "5", "4.5"):
        add_review(col, deck, past=((1, 3), (3, 1), (2, 2), (8, 4)))
        starts_late = add_review(col, deck, past=((70, 3), (150, 3)))
        col.db.execute("delete from revlog where cid = ? and type = 0", starts_late)
    source = source_of(col)
    cards = source.cards
    presets = read_preset_parameters(col)
    model = FsrsTracker.of(
        np.array([presets[preset] for preset in cards.preset]),
        source.history,
        cards,
        today=source.model.today(),
        passing=source.model.policy.grading.passing,
    ).model
    ankis = [col.compute_memory_state(card) for card in cards.id.tolist()]
    assert model.stability == pytest.approx([it.stability for it in ankis], rel=1e-3)
    assert model.difficulty == pytest.approx([it.difficulty for it in ankis], rel=1e-3)


def test_each_runs_trends_follow_its_own_reviews(demo_history):
    real = Trends.of(demo_history.answers)
    today = real.last_day + 1
    decks = np.unique(demo_history.answers.deck)[:2]
    trends = RunningTrends(real, decks, runs=2, today=today, weight=50)
    state = CardState.unseen(4).with_columns(first=np.zeros(4, bool), gap=np.ones(4, int))
    before = real.at(state.with_columns(day=np.full(4, today), deck=np.tile(decks, 2)))
    for _ in range(100):
        trends.take_in(np.array([2]), np.array([0.6]))
    now = trends.at(state.with_columns(deck=trends.numbered_decks))
    assert now.overall == pytest.approx([*before.overall[:2], 0.6, 0.6], abs=1e-3)
    assert now.in_deck == pytest.approx([*before.in_deck[:2], 0.6, before.in_deck[3]], abs=1e-3)
    assert now.grade_shares[:2] == pytest.approx(before.grade_shares[:2])
    assert now.grade_shares[2, :3].sum() == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize(
    ("minutes", "forgotten", "ratio", "lead"),
    [(4, 0.2, 0.8, 1), (6, 0.2, 1.2, -1), (9, 0.05, 0.9, 1), (11, 0.05, 1.1, 0), (2, 0.5, 0.8, 0)],
)
def test_equal_knowledge_lies_between_the_retentions_tried(minutes, forgotten, ratio, lead):
    """The other scheduler forgets 1 / minutes, and was tried at 10 and 2.5 minutes."""
    cards = np.ones(60)
    found = time_ratio(
        minutes=np.outer([minutes, 2.5, 10], cards),
        forgotten=np.outer([forgotten, 0.4, 0.1], cards),
    )
    assert (found.ratio, found.lead) == (pytest.approx(ratio), lead)


def test_the_margin_covers_what_chance_does():
    random = np.random.default_rng(0)
    found = [
        time_ratio(
            minutes=random.exponential([[5], [2.5], [10]], (3, 300)),
            forgotten=random.exponential([[0.2], [0.4], [0.1]], (3, 300)),
        )
        for _ in range(100)
    ]
    assert 1 <= sum(it.lead != 0 for it in found) <= 10


def outcome(ratio, *, is_limited=False, fsrs_knows=1000):
    under = {"MemAid": Year(20, 100, 1000), "FSRS": Year(21, 100, fsrs_knows)}
    return Played(under, is_limited, TimeRatio(ratio, 0.02))


@pytest.mark.parametrize(
    ("ratios", "words"),
    [
        ((0.9, 0.95), "MemAid wins. For the same knowledge, MemAid takes 5–10% less time"),
        ((1.1, 1.05), "FSRS wins. For the same knowledge, MemAid takes 5–10% more time"),
        (
            (0.9, 1.05),
            "disagree. For the same knowledge, MemAid takes 10% less time according to M",
        ),
        ((1.0, 1.05), "FSRS may be ahead, but only one model says so"),
        ((0.97, 1.03), "Neither is clearly ahead"),
    ],
)
def test_a_scheduler_wins_only_with_both_players_and_beyond_chance(ratios, words):
    (text,) = findings(dict(zip(NAMES, map(outcome, ratios), strict=True)))
    assert words in text


def test_a_win_without_the_limit_does_not_hide_a_loss_within_it():
    within, lifted = findings(dict.fromkeys(NAMES, outcome(0.9, is_limited=True, fsrs_knows=1100)))
    assert "FSRS comes out ahead" in within
    assert "MemAid wins" in lifted
