"""A student before an exam, and someone back from a month off. Runs inside Anki."""

import re
from pathlib import Path

from cards import all_cards, answer_without_memaid, drop_queue, let_days_pass
from in_anki_reviewer import change_settings


def previewed(anki, dialog, words):
    anki.learnt()
    return anki.wait(lambda: words in (text := anki.text_of(dialog.web)) and text, words)


def opened(anki, menu, window):
    anki.menu(menu)
    return anki.window(window)


def confirm(anki, dialog):
    dialog.confirm.click()
    anki.learnt()


def overview(anki, deck):
    anki.col.decks.select(anki.col.decks.id(deck))
    anki.mw.moveToState("overview")
    anki.learnt()


def an_exam(anki):
    anki.learnt()
    overview(anki, "Arithmetic")
    before = all_cards(anki.col)
    dialog = opened(anki, "Exams", "ExamsDialog")
    dialog.retention.setValue(97)
    text = previewed(anki, dialog, "As things stand, expect to recall")
    assert "more minutes a day" in text
    assert not dialog.phones.isVisible()
    assert all_cards(anki.col) == before
    confirm(anki, dialog)
    assert list(Path(anki.mw.pm.backupFolder()).glob("*.colpkg"))
    (exam,) = anki.session.settings.exams
    assert (exam.deck, exam.retention) == (anki.col.decks.id("Arithmetic"), 0.97)
    assert all_cards(anki.col) != before
    anki.focus()  # Anki redraws only the window in front
    shown = "document.body.innerText.includes('Exam in 30 days')"
    anki.wait(lambda: anki.js(anki.mw.web, shown), "the overview's line")

    anki.mw.undo()
    anki.learnt()
    assert all_cards(anki.col) == before
    overview(anki, "Binary")
    drop_queue(anki.col)
    answer_without_memaid(anki.col, anki.col.find_cards("is:review")[0], 3)  # as a phone does
    anki.mw.reset()
    dialog = opened(anki, "Exams", "ExamsDialog")
    previewed(anki, dialog, "only if MemAid schedules on phones too")
    assert dialog.phones.isVisible()
    dialog.phones.click()
    previewed(anki, dialog, "here and on phones")
    confirm(anki, dialog)
    assert anki.session.settings.phones
    (second,) = set(anki.session.settings.exams) - {exam}

    overview(anki, "Arithmetic::Squares")
    dialog = opened(anki, "Exams", "ExamsDialog")
    assert (dialog.retention.value(), dialog.deck.isEnabled()) == (97, False)
    dialog.remove.click()
    anki.learnt()
    assert anki.session.settings.exams == (second,)


def a_month_off(anki):
    col = anki.col
    anki.learnt()
    let_days_pass(col, 30)
    anki.session.after_operation()
    anki.learnt()
    before = all_cards(col)
    dialog = opened(anki, "Postpone", "PostponeDialog")
    dialog.amount.setValue(40)
    assert re.search("about (3[5-9]|40) reviews a day", previewed(anki, dialog, "are repeats"))
    confirm(anki, dialog)
    assert 35 <= (due := len(col.find_cards("is:review is:due"))) <= 40

    dialog = opened(anki, "Advance", "AdvanceDialog")
    previewed(anki, dialog, "50 of ")
    confirm(anki, dialog)
    assert len(col.find_cards("is:review is:due")) == due + 50

    dialog = opened(anki, "Hand Back to Anki", "HandBackDialog")
    dialog.deck.setCurrentIndex(dialog.deck.findData(col.decks.id("Binary")))
    dialog.deck.activated.emit(dialog.deck.currentIndex())
    previewed(anki, dialog, "will move")
    confirm(anki, dialog)
    assert anki.session.settings.excluded_decks == (col.decks.id("Binary"),)
    change_settings(anki, enabled=False)  # as someone may do first, who wants to stop
    dialog = opened(anki, "Hand Back to Anki", "HandBackDialog")
    previewed(anki, dialog, "is spread over 14 days")
    confirm(anki, dialog)
    dialog = opened(anki, "Hand Back to Anki", "HandBackDialog")
    previewed(anki, dialog, "No card needs to move")
    dialog.reject()
    for step in ("Hand Back", "Hand Back", "Advance", "Postpone"):
        assert col.undo_status().undo == f"MemAid {step}"
        anki.mw.undo()
        anki.learnt()
    assert all_cards(col) == before
