from datetime import timedelta

import pytest
from cards import add_new, answer_without_memaid, let_days_pass, set_options, study_date
from planning import DEFAULTS, profile_for

from memaid.collection.answering import decide
from memaid.collection.cards import read_cards
from memaid.collection.states import override
from memaid.scheduler.settings import NETWORKS, Settings
from memaid.scheduler.simulation.forecast import forecast
from memaid.scheduler.simulation.preview import good_run


def year_ahead(col, settings=DEFAULTS, days=200, new_cards_a_day=0, most_cards=2000):
    profile = profile_for(col, settings)
    model, cards = profile.model, read_cards(col, settings, profile.model.today())
    return forecast(
        model.policy,
        model.predictor,
        profile.history(),
        cards,
        today=model.today(),
        retentions=[0.9],
        new_cards_a_day=new_cards_a_day,
        days=days,
        most_cards=most_cards,
    )


def test_the_forecast_obeys_the_grade_factors(demo_col):
    halved = Settings(grade_factors=(0.2, 0.2, 0.3, 0.4, 0.5, 0.6))
    assert year_ahead(demo_col, halved).reviews.sum() > 1.3 * year_ahead(demo_col).reviews.sum()


@pytest.mark.parametrize("most_cards", [2000, 400])
def test_the_forecast_starts_from_the_cards_that_are_due(demo_col, most_cards):
    let_days_pass(demo_col, 60)
    year, due = (
        year_ahead(demo_col, days=1, most_cards=most_cards),
        len(demo_col.find_cards("is:due")),
    )
    assert year.reviews[0, 0] == pytest.approx(due, rel=0.1 * (most_cards < 2000))
    assert 6 < 60 * year.minutes[0, 0] / due < 10  # its answers take about seven seconds
    assert 0.8 < year.remembered[0] / year.cards < 1


def test_the_forecast_puts_nothing_on_days_off_and_plans_around_them(demo_col):
    off = study_date() + timedelta(30), study_date() + timedelta(49)
    usual, away = (
        year_ahead(demo_col, settings, 60, 5).reviews[0]
        for settings in (DEFAULTS, Settings(days_off=(off,)))
    )
    assert not away[30:50].any()
    assert away[:30].sum() > 1.1 * usual[:30].sum()


def test_the_forecast_follows_easy_days(demo_col):
    for deck in ("Arithmetic::Products", "Arithmetic::Squares", "Binary"):
        set_options(demo_col, deck, easyDaysPercentages=[1, 1, 1, 1, 1, 1, 0])
    reviews = year_ahead(demo_col, days=364).reviews[0, 182:].reshape(-1, 7).sum(axis=0)
    assert reviews[6 - study_date().weekday()] < 0.5 * reviews.mean()


@pytest.mark.parametrize("skip_steps", [False, True])
@pytest.mark.parametrize("kind", NETWORKS)
def test_the_preview_shows_what_a_real_card_gets(col, kind, skip_steps):
    settings, card = Settings(network=kind, skip_steps=skip_steps), add_new(col)
    model = profile_for(col, settings).model
    run = good_run(model.policy, model.predictor, today=model.today(), retention=0.9, days=4)
    if not skip_steps:
        answer_without_memaid(col, card, 3)
    for expected in run.days.tolist():
        col.db.execute("update revlog set time = 0")
        assert decide(col, card, model).intervals.days[0].tolist() == expected
        answer_without_memaid(
            col, card, 3, lambda s, it, days=expected: override(s, days, it, skip_steps=skip_steps)
        )
        let_days_pass(col, expected[2])
