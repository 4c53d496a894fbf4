"""Scenarios for test_lightness_in_anki. They need no numpy."""

from cards import add_review
from in_anki_reviewer import press


def study_at_once(anki):
    add_review(anki.col, "Quick")
    assert not anki.hooks
    anki.study("Quick")
    press(anki, 3)
    assert anki.messages() == []


def flag_and_undo(anki):
    for _ in range(2):
        add_review(anki.col, "Two")
    anki.study("Two")
    press(anki, 3)
    anki.learnt()
    learning = anki.session.learning
    samples, changes = learning.profile.follower.samples, learning.changes
    count = samples.count

    anki.key("Ctrl+1")
    anki.wait(lambda: anki.col.find_cards("deck:Two flag:1"), "the flag")
    anki.settle()
    assert learning.changes == changes

    for _ in ("the flag", "the answer"):
        anki.mw.undo()
        anki.learnt()
    assert learning.profile.follower.samples is samples
    assert samples.count == count - 1
