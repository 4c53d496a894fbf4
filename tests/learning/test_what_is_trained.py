from cards import add_review
from planning import profile_for

from memaid.scheduler.settings import Settings


def test_chances_of_recall_are_learned_while_classic_gives_the_intervals(col):
    for _ in range(10):
        add_review(col)
    profile = profile_for(col, Settings(network="classic"), train=True)
    assert profile.model.predictor.record.answers == len(profile.history().answers) == 40
