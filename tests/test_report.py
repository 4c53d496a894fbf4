import json

import numpy as np
import pytest
from cards import add_new, add_review, all_cards, set_options
from planning import DEFAULTS, decision, learner_for

from memaid.collection.fsrs_optimiser import optimise, optimise_on
from memaid.report import page
from memaid.report.card import explain
from memaid.report.comparison import judge
from memaid.report.source import Source
from memaid.report.trial import trial
from memaid.scheduler import fsrs
from memaid.scheduler.errors import no_progress
from memaid.scheduler.forecast import forecast
from memaid.scheduler.settings import NETWORKS, Settings


def source_of(col, settings=DEFAULTS, deck=None):
    learner = learner_for(col, settings)
    return Source.read(col, learner.knowledge, settings, learner.history, learner.choices, deck)


def built(source):
    return {section.key: section.build(source, no_progress) for section in page.SECTIONS}


def blocks_of(kind, blocks):
    return [block for block in blocks if block["type"] == kind]


def test_every_question_is_answered_and_nothing_changes(sample_col):
    set_options(sample_col, "Binary", desiredRetention=0.8)
    before = all_cards(sample_col), sample_col.decks.all_config(), sample_col.mod
    report = built(source_of(sample_col))
    assert (all_cards(sample_col), sample_col.decks.all_config(), sample_col.mod) == before
    assert all(blocks_of("verdict", blocks) for blocks in report.values())
    assert [len(blocks_of("chart", blocks)) for blocks in report.values()] == [1, 1, 0, 2, 1]
    assert "95% confidence" in report["comparison"][0]["text"]
    (costs,) = blocks_of("table", report["cost"])
    reviews, minutes = ([float(row[column]) for row in costs["rows"]] for column in (1, 2))
    assert reviews == sorted(set(reviews))
    assert minutes == sorted(set(minutes))


@pytest.mark.parametrize("kind", NETWORKS)
@pytest.mark.parametrize("cards", [0, 3])
def test_little_or_no_history_gives_a_page_that_says_so(col, cards, kind):
    for _ in range(cards):
        add_review(col)
    report = built(source_of(col, Settings(network=kind)))
    assert "too little history" in report["comparison"][0]["text"]
    assert ("no reviews yet" if not cards else "100.0% of 9 reviews") in report["working"][0][
        "text"
    ]
    assert ("nothing to forecast" if not cards else "reviews") in report["cost"][0]["text"]
    assert "NaN" not in json.dumps(report)


def test_the_trial_scores_only_answers_later_than_all_it_learned_from(sample_col):
    source = source_of(sample_col, deck=(deck := sample_col.decks.id("Binary")))
    result, answers = trial(source, no_progress), source.history.answers
    assert result.earlier.answers.id.max() < answers.id[result.rows].min()
    assert set(answers.deck[result.rows]) == {deck}


@pytest.mark.parametrize(
    ("gain", "words"),
    [(0.05, "MemAid predicts"), (-0.05, "FSRS predicts"), (0.0, "too close to call")],
)
def test_the_verdict_can_go_either_way(gain, words):
    noise, rows = np.random.default_rng(0).normal(0, 0.1, 1000), np.arange(1000)
    assert words in judge(0.4 - gain + noise, np.full(1000, 0.4), rows // 20, rows % 300)


def test_fsrs_is_ankis_own(sample_col):
    history = learner_for(sample_col).history
    parameters = optimise_on(history, 4)
    assert parameters != list(fsrs.DEFAULT_PARAMETERS)
    assert parameters == pytest.approx(optimise(sample_col), rel=0.02, abs=0.01)

    sample_col.set_config("fsrs", True)
    preset = sample_col.decks.get_config(1)
    sample_col.decks.update_config(preset | {"fsrsParams6": parameters})
    chances, answers, decay = fsrs.predict(parameters, history), history.answers, parameters[20]
    for row in history.last_rows[answers.is_test[history.last_rows]][::20]:
        stability = (
            sample_col.card_stats_data(int(answers.card[row])).revlog[1].memory_state.stability
        )
        ankis = (1 + (0.9 ** (-1 / decay) - 1) * answers.gap[row] / stability) ** -decay
        assert chances[row] == pytest.approx(ankis, abs=1e-4)


def test_the_forecast_obeys_the_grade_factors(sample_col):
    def reviews(settings):
        source = source_of(sample_col, settings)
        planner, network = source.knowledge.planner(settings), source.knowledge.calibrated
        return forecast(
            planner, network, source.history, source.cards, [0.9], new_cards_a_day=0, days=200
        ).reviews.sum()

    assert reviews(Settings(grade_factors=(0.2, 0.2, 0.3, 0.4, 0.5, 0.6))) > 1.3 * reviews(DEFAULTS)


@pytest.mark.parametrize("kind", NETWORKS)
def test_a_card_is_explained_down_to_its_buttons(col, kind):
    settings, expected = Settings(network=kind), ["chance of recalling", "does not hold", "is new"]
    for card, words in zip(
        [add_review(col), add_review(col, past=None), add_new(col)], expected, strict=True
    ):
        made = decision(col, card, settings)
        blocks = explain(made, learner_for(col).knowledge, settings)
        assert words in blocks[0]["text"]
        assert ["Interval in days", *map(str, made.days)] in blocks_of("table", blocks)[0]["rows"]
