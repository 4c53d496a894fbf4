import json

import numpy as np
import pytest
from cards import add_review, all_cards, set_options
from planning import profile_for, source_of

from memaid.collection import fsrs_optimiser
from memaid.collection.fsrs_optimiser import optimise, optimise_on
from memaid.collection.searches import Scope
from memaid.report import page
from memaid.report.comparison import comparison
from memaid.report.cost import cost
from memaid.report.switch import switch
from memaid.scheduler.errors import no_progress
from memaid.scheduler.evaluation import fsrs
from memaid.scheduler.history.answers import History
from memaid.scheduler.networks.calibrated.likelihood import log_loss
from memaid.scheduler.settings import NETWORKS, Settings


def built(source):
    return {section.key: section.build(source, no_progress) for section in page.SECTIONS}


def blocks_of(kind, blocks):
    return [block for block in blocks if block["type"] == kind]


@pytest.mark.parametrize("count", [34, 35])
def test_no_comparison_is_made_with_an_fsrs_of_another_version(demo_col, monkeypatch, count):
    # No released Anki has one, so its optimiser's answer stands in.
    parameters = [*fsrs.DEFAULT_PARAMETERS, *[0.5] * (count - 21)]
    monkeypatch.setattr(fsrs_optimiser, "optimised_fsrs_parameters", lambda *_: parameters)
    source = source_of(demo_col)
    for section in (switch, comparison):
        text = str(section(source, no_progress))
        assert "another version" in text
        assert "%" not in text


def test_every_question_is_answered_and_nothing_changes(demo_col):
    set_options(demo_col, "Binary", desiredRetention=0.8)
    before = all_cards(demo_col), demo_col.decks.all_config(), demo_col.mod
    report = built(source_of(demo_col))
    assert (all_cards(demo_col), demo_col.decks.all_config(), demo_col.mod) == before
    assert all(
        blocks_of("verdict", blocks) for key, blocks in report.items() if key != "forgetting"
    )
    charted = [key for key, blocks in report.items() if blocks_of("chart", blocks)]
    assert charted == ["cost", "working", "calibration", "forgetting"]
    assert "predictions are on target" in report["calibration"][0]["text"]
    assert "minutes a day and" in report["switch"][0]["text"]
    assert "95% confidence" in report["comparison"][0]["text"]
    (costs,) = blocks_of("table", report["cost"])
    reviews, minutes = ([float(row[column]) for row in costs["rows"]] for column in (2, 3))
    assert reviews == sorted(set(reviews))
    assert minutes == sorted(set(minutes))


@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize("cards", [0, 3])
def test_little_or_no_history_gives_a_page_that_says_so(col, cards, kind):
    for _ in range(cards):
        add_review(col)
    report = built(source_of(col, Settings(network=kind)))
    assert "too little history" in report["switch"][0]["text"]
    assert ("no reviews yet" if not cards else "100.0% of 9 reviews") in report["working"][0][
        "text"
    ]
    assert ("nothing to forecast" if not cards else "reviews") in report["cost"][0]["text"]
    assert "NaN" not in json.dumps(report)


def test_the_trial_scores_only_answers_later_than_all_it_learned_from(demo_col):
    source = source_of(demo_col, scope=Scope(deck := demo_col.decks.id("Binary")))
    result, answers = source.holdout(no_progress), source.history.answers
    assert answers.id[result.is_earlier].max() < answers.id[result.rows].min()
    assert set(answers.deck[result.rows]) == {deck}


@pytest.mark.parametrize(
    ("skill", "words"), [(0.3, "MemAid predicts"), (-0.3, "FSRS predicts"), (0.0, "too close")]
)
def test_the_verdict_names_the_model_with_the_lower_loss(demo_col, skill, words):
    """MemAid's chances are made FSRS's own, nudged toward or away from what happened."""
    source = source_of(demo_col)
    holdout, history = source.holdout(no_progress), source.history
    optimised = fsrs.predict(
        optimise_on(History.of(history.answers[holdout.is_earlier]), 4), history
    )[holdout.rows]
    passed, noise = history.answers.passed[holdout.rows], np.random.default_rng(0).normal
    nudge = np.where(passed, -skill, skill) + noise(0, 0.01, len(passed))
    holdout.chances[:] = optimised ** np.exp(nudge)
    verdict, losses, _ = comparison(source, no_progress)
    assert words in verdict["text"]
    assert losses["rows"] == [
        ["MemAid, calibrated", f"{log_loss(holdout.chances, passed).mean():.4f}"],
        ["FSRS, optimised", f"{log_loss(optimised, passed).mean():.4f}"],
    ]


def test_fsrs_is_ankis_own(demo_col):
    history = profile_for(demo_col).history()
    parameters = optimise_on(history, 4)
    assert parameters != list(fsrs.DEFAULT_PARAMETERS)
    assert parameters == pytest.approx(optimise(demo_col), rel=0.02, abs=0.01)

    demo_col.set_config("fsrs", True)
    preset = demo_col.decks.get_config(1)
    demo_col.decks.update_config(preset | {"fsrsParams6": parameters})
    chances, answers, decay = fsrs.predict(parameters, history), history.answers, parameters[20]
    for row in history.last_rows[answers.is_test[history.last_rows]][::20]:
        stability = (
            demo_col.card_stats_data(int(answers.card[row])).revlog[1].memory_state.stability
        )
        ankis = (1 + (0.9 ** (-1 / decay) - 1) * answers.gap[row] / stability) ** -decay
        assert chances[row] == pytest.approx(ankis, abs=1e-4)


@pytest.mark.parametrize(("retention", "words"), [(0.99, "99% is out of reach"), (0.88, None)])
def test_the_report_says_when_a_retention_is_out_of_reach(demo_col, retention, words):
    settings = Settings(desired_retention=retention)
    profile_for(demo_col, settings, train=True)
    source = source_of(demo_col, settings, Scope(search="deck:Binary"))
    verdicts = blocks_of("verdict", cost(source, no_progress))
    assert [text["text"][:19] for text in verdicts[1:]] == ([words] if words else [])


def test_a_search_gives_the_report_of_the_cards_that_it_finds(demo_col):
    demo_col.tags.bulk_add(demo_col.find_notes("deck:Binary"), "exam::bits")
    by_tag = source_of(demo_col, scope=Scope(search="tag:exam"))
    by_deck = source_of(demo_col, scope=Scope(demo_col.decks.id("Binary")))
    assert by_tag.title == "tag:exam"
    assert by_tag.cards.id.tolist() == by_deck.cards.id.tolist()
    assert by_tag.answers.id.tolist() == by_deck.answers.id.tolist()
    assert 0 < len(by_tag.answers) < len(by_tag.history.answers)
