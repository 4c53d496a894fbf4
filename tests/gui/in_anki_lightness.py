"""Scenarios for test_lightness_in_anki. They need no numpy."""

import weakref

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


def change_decks(anki):
    from aqt.operations.card import set_card_deck

    anki.learnt()
    cards, deck = anki.col.find_cards(""), anki.col.decks.id("Elsewhere")
    set_card_deck(parent=anki.mw, card_ids=cards, deck_id=deck).run_in_background()
    anki.learnt()
    assert set(anki.session.learning.profile.history().answers.deck.tolist()) == {deck}


def close_a_preview(anki):
    from aqt.qt import QTimer

    anki.menu("Reschedule")
    dialog = weakref.ref(anki.window("RescheduleDialog"))
    anki.wait(dialog().confirm.isEnabled, "the preview")
    QTimer.singleShot(0, dialog().reject)  # only the event loop that closes it deletes it
    anki.wait(lambda: dialog() is None, "the window's memory", 20)


def use_little(anki):
    for scenario in (flag_and_undo, change_decks, close_a_preview):
        scenario(anki)
