"""The chances of recall that the Browser and Study Extra go by."""

from dataclasses import replace

import numpy as np
import pytest
from cards import add_review

from memaid.collection.cards import read_scheduled_cards
from memaid.learning.log_follower import LogFollower
from memaid.learning.recall_cache import RecallCache, Recalls
from memaid.learning.recall_search import recall_terms, weakest_first, with_ids
from memaid.learning.trainer import Trainer
from memaid.scheduler.errors import InputError
from memaid.scheduler.history.cards import CardsToday
from memaid.scheduler.settings import Settings

THREE = Recalls(*np.array([[1, 2, 3], [7, 7, 8], [1, 1, 1], [4, 4, 4]]), np.array([0.95, 0.5, 0.8]))


def inputs(col, follower=None):
    follower = follower or LogFollower()
    follower.follow(col, Settings())
    model = Trainer().model(follower.samples)
    return read_scheduled_cards(col, model), follower, model


def assert_true(cache, cards, follower, model):
    history = follower.samples.history()
    afresh = model.recall(history, CardsToday.of(cards, history, model.today()))
    assert cache.recalls(cards, follower, model).chance == pytest.approx(
        afresh[~np.isnan(afresh)], abs=1e-5
    )


@pytest.mark.parametrize(
    "change",
    [
        "update revlog set ease = 1 where id = (select max(id) from revlog where ease = 3)",
        "update revlog set ease = 1 where cid in (select cid from revlog order by id limit 20)",
        "delete from revlog where id in (select id from revlog order by id desc limit 30)",
        "update cards set did = 1 where id % 2",
        "update cards set type = 0 where id % 3",
        "delete from revlog",
    ],
)
def test_cached_chances_follow_the_collection(demo_col, change):
    cache, follower = RecallCache(), LogFollower()
    cards, follower, model = inputs(demo_col, follower)
    cache.recalls(cards, follower, model)
    demo_col.db.execute(change)
    cards, follower, later = inputs(demo_col, follower)
    assert_true(cache, cards, follower, replace(later, networks=model.networks))


def test_one_cards_earlier_answer_reaches_other_cards_through_the_trends(col):
    early = add_review(col, elapsed=40)
    later = add_review(col, elapsed=5)
    cache = RecallCache()
    cards, follower, model = inputs(col)
    before = cache.recalls(cards, follower, model)
    samples = follower.samples
    col.db.execute("update revlog set ease = 1 where cid = ?", early)
    cards, follower, changed = inputs(col, follower)
    assert follower.samples is samples, "a fresh reading would replay every card anyway"
    model = replace(changed, networks=model.networks)
    after = cache.recalls(cards, follower, model)
    assert abs(after.chance - before.chance)[after.card == later] > 1e-3
    assert_true(cache, cards, follower, model)


def test_cached_chances_follow_the_network(demo_col):
    cache = RecallCache()
    cards, follower, model = inputs(demo_col)
    cache.recalls(cards, follower, model)
    weights = {name: 0.9 * array for name, array in model.predictor.weights.items()}
    networks = {"calibrated": replace(model.predictor, weights=weights)}
    assert_true(cache, cards, follower, replace(model, networks=networks))


@pytest.mark.parametrize(
    ("search", "expected"),
    [
        ("memaid:recall<0.8", "cid:2"),
        ("memaid:recall<=80%", "cid:2,3"),
        ('-("memaid:recall>.8" OR memaid:"recall>=0,8") dog', "-(cid:1 OR cid:1,3) dog"),
        ("memaid:recall>1", "cid:0"),
        ('"see memaid:recall<0.8" front:memaid:recall<0.8 not-memaid:x', None),
        (r'"a \" memaid:recall<0.8" memaid\:recall', None),
    ],
)
def test_only_memaid_s_terms_are_replaced(search, expected):
    assert with_ids(search, recall_terms(search), THREE, notes=False) == (expected or search)


@pytest.mark.parametrize("term", ["recall", "recall<80", "recall<101%", "recall=0.8", "recal<0.8"])
def test_a_malformed_term_is_named(term):
    with pytest.raises(InputError, match=f"“memaid:{term}”"):
        recall_terms(f"dog memaid:{term}")


def test_a_field_named_memaid_can_still_be_searched():
    assert recall_terms("memaid:dog", has_memaid_field=True) == []


def test_a_note_goes_by_its_weakest_card():
    search = "memaid:recall>0.6"
    assert with_ids(search, recall_terms(search), THREE, notes=True) == "nid:8"
    assert weakest_first([9, 8, 7], THREE, notes=True) == [7, 8, 9]
