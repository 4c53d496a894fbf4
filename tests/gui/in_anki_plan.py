"""A student before exams, and someone back from a month off. Runs inside Anki."""

import re
from datetime import timedelta
from pathlib import Path

from cards import (
    add_new,
    add_review,
    all_cards,
    answer_without_memaid,
    drop_queue,
    filtered_deck,
    set_options,
    study_date,
)
from in_anki_at_home import text_in
from in_anki_reviewer import change_settings
from in_anki_scope_box import enter, type_in
from in_anki_windows import HOSTILE, choose, close_browser, confirm, open_browser, opened

SHAKY = {"past": ((1, 1), (3, 3), (8, 1), (9, 3)), "interval": 60, "elapsed": 15}
WELL_KNOWN = {"past": ((3, 4), (30, 4), (200, 4)), "interval": 20, "elapsed": 30}
EXAM_IN = 20  # days


def plan(anki):
    return opened(anki, "Plan", "PlanWindow")


def waits(col):
    return dict(col.db.all("select id, max(due - ?, 0) from cards where type = 2", col.sched.today))


def state(anki):
    return all_cards(anki.col), anki.session.settings


def undo(anki, step):
    assert anki.col.undo_status().undo == step
    anki.mw.undo()
    anki.learnt()


def tag(col, cards, name):
    col.tags.bulk_add([col.get_card(card).nid for card in cards], name)


def offered(anki, deck):
    return anki.col.sched.deck_due_tree(anki.col.decks.id(deck)).new_count


def changed(anki):
    anki.mw.reset()
    anki.learnt()


def line(anki, pattern):
    """Waits until the deck list's line matches."""
    anki.focus()  # Anki redraws only the window in front
    try:
        anki.wait(lambda: re.fullmatch(pattern, said(anki)), pattern, 20)
    except RuntimeError as error:
        raise AssertionError(said(anki)) from error


def said(anki):
    return " ".join(text_in(anki, anki.mw.web, "memaid-plan").split())


def press_key(widget, name):
    from aqt.qt import Qt
    from PyQt6.QtTest import QTest

    QTest.keyClick(widget, Qt.Key[f"Key_{name}"])


def minutes_show_as_reviews_and_are_remembered(anki):
    from aqt.qt import QLabel
    from PyQt6.QtTest import QTest

    before = state(anki)
    assert said(anki) == ""
    window = plan(anki)
    anki.previewed(window, "With no limit")
    assert not window.confirm.isEnabled()
    QTest.keyClicks(window.controls.minutes, "10")
    anki.previewed(window, "It fits in 10 minutes a day")
    assert "about 120 reviews" in [it.text() for it in window.findChildren(QLabel)]  # of 5 s
    press_key(window.controls.minutes, "Return")
    assert window.isVisible()
    press_key(window.controls.minutes, "Escape")
    assert not window.isVisible()
    assert state(anki) == before

    window = plan(anki)
    assert window.controls.minutes.text() == "No limit"
    window.controls.minutes.setValue(10)
    confirm(anki, window)
    assert anki.session.settings.minutes_per_day == 10
    line(anki, "Today takes 1 of your 10 minutes. Open Plan")
    anki.press(anki.mw.web, "Open Plan")
    window = anki.window("PlanWindow")
    assert window.controls.minutes.value() == 10
    window.reject()
    undo(anki, "MemAid Plan")
    line(anki, "")
    anki.mw.redo()
    anki.learnt()


def searches_are_refused(anki, window):
    anki.previewed(window, "Choose the new exam's cards")
    for search, reason in (
        ("(dog", "Invalid search"),
        ("tag:kidney is:due", "cannot use is:due, because"),
        ("rated:7", "cannot use rated:7, because"),
        ("prop:ivl>3", "cannot use prop:ivl>3, because"),
    ):
        enter(window.controls.exams.cards, search)
        anki.previewed(window, reason)
        assert not window.confirm.isEnabled()


def an_exam_by_tag(anki, kidney):
    col = anki.col
    before = state(anki)
    window = plan(anki)
    exams = window.controls.exams
    exams.add.click()
    searches_are_refused(anki, window)
    enter(exams.cards, "tag:kidney")
    exams.name.setText(HOSTILE)
    exams.day.setDate(day := study_date() + timedelta(EXAM_IN))
    exams.retention.setValue(97)
    window.controls.days_off.add.click()
    window.controls.days_off.last.setDate(study_date() + timedelta(3))
    text = anki.previewed(window, f"{HOSTILE}, on {day:%a} {day.day} {day:%b}: you will recall")
    assert f"of its {len(kidney)} cards, up from" in text, text
    assert not anki.js(window.web, "window.pwned")
    assert "Schedule on Phones Too" not in text
    assert state(anki) == before
    confirm(anki, window)

    assert list(Path(anki.mw.pm.backupFolder()).glob("*.colpkg"))
    saved = anki.session.settings.to_config()
    assert saved["exams"] == [
        {"search": "tag:kidney", "name": HOSTILE, "date": str(day), "retention": 0.97}
    ]
    assert saved["days_off"] == [[str(study_date() + timedelta(days)) for days in (1, 3)]]
    moved = [old[0] for old, new in zip(before[0], all_cards(col), strict=True) if old != new]
    assert moved == kidney
    assert f"Apply moves {len(moved)} cards earlier" in text
    assert all(3 < waits(col)[card] < EXAM_IN for card in kidney)
    line(anki, rf"Today .*{re.escape(HOSTILE[-30:])} in {EXAM_IN} days: on track. Open Plan")
    assert not anki.js(anki.mw.web, "window.pwned")

    after = state(anki)
    undo(anki, "MemAid Plan")
    assert state(anki) == before
    anki.mw.redo()
    anki.learnt()
    assert state(anki) == after
    window = plan(anki)
    anki.previewed(window, "No card needs to move")
    assert not window.confirm.isEnabled()
    window.controls.exams.name.setText("Kidney")
    type_in(window.controls.exams.cards, "tag:kidn")  # while the preview of the name is on its way
    anki.wait(lambda: anki.session.learning.worker.is_idle, "that preview")
    assert not window.shown or window.shown.preview.wishes.settings.exams[0].search == "tag:kidn"
    enter(window.controls.exams.cards, "tag:kidney")
    confirm(anki, window)
    assert all_cards(col) == after[0]


def one_click_mends_the_plan(anki, later):
    from aqt.operations.tag import add_tags_to_notes

    col = anki.col
    line(anki, ".*on track. Open Plan")
    before = state(anki)
    notes = [col.get_card(card).nid for card in later]
    tagging = add_tags_to_notes(parent=anki.mw, note_ids=notes, space_separated_tags="kidney")
    tagging.run_in_background()
    line(anki, rf".*Kidney in {EXAM_IN} days: \d\d%, short of 97%. Mend the Plan · Open Plan")
    assert state(anki) == before
    anki.js(anki.mw.web, "for (const _ of 'ab') document.querySelector('#memaid-plan a').click()")
    line(anki, ".*on track. Open Plan")
    assert all(waits(col)[card] < EXAM_IN for card in later)
    anki.learnt()
    assert anki.messages() == []
    undo(anki, "MemAid Plan")
    assert state(anki) == before
    line(anki, ".*Mend the Plan · Open Plan")
    anki.mw.redo()
    anki.learnt()


def buttons_mend_what_is_in_the_way(anki, kidney):
    col = anki.col
    col.sched.suspend_cards(kidney[:3])
    set_options(col, "Unseen", new={"perDay": 2})
    add_new(col, "Unseen")
    tag(col, [add_new(col, "Unseen") for _ in range(60)], "kidney")
    for _ in range(30):
        add_review(col, "Late", elapsed=200)
    cram = filtered_deck(col, "Cram", "deck:Late")
    drop_queue(col)
    answer_without_memaid(col, col.find_cards("deck:Default is:due")[0], 3)  # as a phone does
    changed(anki)
    window = plan(anki)

    def mend(label, warning):
        anki.previewed(window, warning)
        anki.press(window.web, label)
        anki.wait(lambda: warning not in anki.previewed(window), f"{warning} to go", 20)

    mend("Unsuspend", "Kidney has 3 suspended cards")
    assert not col.find_cards("is:suspended")
    mend("Put Them First", "Anki would show other new cards before")
    assert col.get_card(col.find_cards("deck:Unseen", order="c.due")[0]).note().tags == ["kidney"]
    window.controls.minutes.setValue(1)
    mend("Empty", "in the filtered deck Cram")
    assert not col.decks.cids(cram)
    text = anki.previewed(window, "It does not fit in 1 minute a day")
    mend(re.search(r"Use \d+ Minutes", text)[0], "It would fit in about")
    needed = window.controls.minutes.value()
    assert f"Use {needed} Minutes" in text
    anki.previewed(window, f"It fits in {needed} minutes a day")
    mend("Schedule on Phones Too", "Answers on a phone")
    confirm(anki, window)
    assert (anki.session.settings.minutes_per_day, anki.session.settings.phones) == (needed, True)
    line(anki, r"Today .* That includes \d+ new cards\. Kidney .* on track\. .*")
    assert offered(anki, "Unseen") > 2  # above the deck's limit, for the exam
    assert col.undo_status().undo == "MemAid Plan"


def reschedule_is_suggested(anki):
    col = anki.col
    known = [add_review(col, "Known", **WELL_KNOWN) for _ in range(90)]
    changed(anki)
    window = plan(anki)
    anki.previewed(window, "you know most of them well enough to wait")
    anki.press(window.web, "Tick Reschedule")
    anki.wait(window.controls.reschedule.isChecked, "the tick")
    assert "Tick Reschedule" not in anki.previewed(window)
    enter(window.controls.scope, "Known")
    confirm(anki, window)
    assert min(waits(col)[card] for card in known) > 60
    undo(anki, "MemAid Plan")
    return known


def from_the_browser(anki, known):
    def chosen(item):
        choose(browser.form.menu_Cards, item)
        window = anki.window("PlanWindow")
        return window, anki.previewed(window)

    col = anki.col
    tag(col, known[:7], "lung")
    browser = open_browser(anki, known[:3])
    window, _ = chosen("MemAid: Reschedule")
    preview = window.shown.preview
    assert preview.situation.cards.id[preview.wishes.rescheduled].tolist() == known[:3]
    window.reject()

    browser.search_for("tag:lung")
    browser.table.select_all()
    window, text = chosen("MemAid: Add Exam")
    assert re.search("tag:lung, on .* of its 7 cards", text)
    window.reject()
    browser.search_for("tag:lung is:due")
    browser.table.select_all()
    window, text = chosen("MemAid: Add Exam")
    assert re.search("7 selected cards, on .* of its 7 cards", text)
    confirm(anki, window)
    assert sorted(col.find_cards(anki.session.settings.exams[-1].search)) == known[:7]
    close_browser(anki)


def from_a_decks_gear(anki):
    from aqt import gui_hooks
    from aqt.qt import QMenu

    deck = anki.col.decks.id("Known")
    before = anki.session.settings.exams
    gui_hooks.deck_browser_will_show_options_menu(menu := QMenu(), deck)
    choose(menu, "MemAid: Report")
    report = anki.window("ReportWindow")
    assert report.scope.currentText() == "Known"
    report.reject()
    choose(menu, "MemAid: Plan")
    window = anki.window("PlanWindow")
    window.controls.exams.add.click()
    confirm(anki, window)
    assert [it.deck for it in anki.session.settings.exams if it not in before] == [deck]

    anki.col.decks.select(deck)
    anki.mw.moveToState("overview")
    anki.wait(lambda: "Exam in 30 days" in text_in(anki, anki.mw.web, "memaid-line"), "its line")
    window = plan(anki)
    window.controls.exams.remove.click()  # the deck's own is selected
    confirm(anki, window)
    assert anki.session.settings.exams == before
    anki.focus()
    anki.wait(lambda: "Exam" not in text_in(anki, anki.mw.web, "memaid-line"), "it to go", 20)


def a_term(anki):
    col = anki.col
    for _ in range(12):
        add_review(col)
    shaky = [add_review(col, "Organs", **SHAKY) for _ in range(30)]
    kidney, later = shaky[:15], shaky[15:]
    tag(col, kidney, "kidney")
    changed(anki)
    minutes_show_as_reviews_and_are_remembered(anki)
    an_exam_by_tag(anki, kidney)
    one_click_mends_the_plan(anki, later)
    buttons_mend_what_is_in_the_way(anki, kidney)
    from_the_browser(anki, reschedule_is_suggested(anki))
    from_a_decks_gear(anki)
    assert anki.messages() == []


def hand_back(anki):
    def dialog():
        return opened(anki, "Hand Back to Anki", "HandBackDialog")

    binary = anki.col.decks.id("Binary")
    before = state(anki)
    window = dialog()
    window.deck.setCurrentIndex(window.deck.findData(binary))
    window.deck.activated.emit(window.deck.currentIndex())
    anki.previewed(window, "will move")
    confirm(anki, window)
    assert anki.session.settings.excluded_decks == (binary,)
    window = dialog()
    anki.previewed(window, "is spread over 14 days")
    confirm(anki, window)
    assert not anki.session.settings.enabled
    anki.menu("Plan")
    assert "switched off" in anki.messages()[0]
    window = dialog()
    anki.previewed(window, "No card needs to move")
    window.reject()
    undo(anki, "MemAid Hand Back")
    assert anki.session.settings == before[1].overridden({"excluded_decks": [binary]})
    undo(anki, "MemAid Hand Back")
    assert state(anki) == before

    change_settings(anki, enabled=False)  # as someone may do first, who wants to stop
    window = dialog()
    anki.previewed(window, "will move")
    confirm(anki, window)
    assert all_cards(anki.col) != before[0]
    undo(anki, "MemAid Hand Back")


def a_retention_in_one_click(anki):
    def in_preset():
        return round(anki.col.decks.all_config()[0]["desiredRetention"], 2)

    anki.col.set_config("fsrs", True)
    cards = all_cards(anki.col)
    window = plan(anki)
    anki.previewed(window, "Cards known in a year")
    anki.press(window.web, "Use 80%")
    anki.wait(lambda: "80% (yours" in anki.previewed(window), "the table to follow")
    anki.press(window.web, "Use 85%")
    anki.wait(lambda: "85% (yours" in anki.previewed(window), "the table to follow")
    window.reject()
    assert (in_preset(), anki.session.settings.desired_retention) == (0.85, 0.85)
    assert all_cards(anki.col) == cards
    undo(anki, "MemAid Desired Retention")
    assert (in_preset(), anki.session.settings.desired_retention) == (0.9, 0.9)


def new_cards_follow_the_day(anki):
    col = anki.col
    for _ in range(60):
        add_new(col, "Unseen")
    change_settings(anki, minutes_per_day=5)
    line(anki, r"Today .* That includes \d new cards\. Open Plan")
    count = offered(anki, "Unseen")
    assert f"includes {count} new cards" in said(anki)
    assert f"\n{count}\n" in anki.js(anki.mw.web, "document.body.innerText").replace("\t", "\n")
    anki.study("Unseen")
    for _ in range(count):
        anki.show_answer()
        anki.answer(4)
    anki.mw.moveToState("deckBrowser")
    anki.learnt()
    assert offered(anki, "Unseen") == 0  # though it took far less time than planned
    undo(anki, "Answer Card")
    assert offered(anki, "Unseen") >= 1
    assert col.undo_status().redo == "Answer Card"

    anki.study("Unseen")
    today = col.sched.today
    col.crt -= 86_400  # the next day begins during study
    col.db.execute("update revlog set id = id - 86400000")
    preferences = col.get_preferences()
    preferences.scheduling.rollover = 5  # which makes Anki look at the date again
    col.set_preferences(preferences)
    assert col.sched.today == today + 1
    for _ in range(2):
        anki.show_answer()
        anki.answer(4)
        anki.learnt()
    assert anki.module("collection.todays_limits").has_our_limits(col)
    assert offered(anki, "Unseen") > 0
    col.db.execute("update revlog set time = 200000")  # and the minutes run out
    anki.mw.reset()
    anki.learnt()
    anki.show_answer()
    anki.answer(4)
    assert offered(anki, "Unseen") == 0
    assert col.undo_status().undo == "Answer Card"
    anki.mw.moveToState("deckBrowser")
    change_settings(anki, enabled=False)
    anki.focus()
    anki.wait(lambda: offered(anki, "Unseen") > 15, "the deck's own limit")


def minutes_set_the_new_cards(anki):
    anki.learnt()
    change_settings(anki, minutes_per_day=5)
    a_retention_in_one_click(anki)
    new_cards_follow_the_day(anki)
    assert anki.messages() == []


def a_month_off(anki, minutes):
    """Returns the days until each card is due after Apply."""
    col = anki.col
    anki.learnt()
    before = all_cards(col)
    overdue = len(col.find_cards("is:review is:due"))
    window = plan(anki)
    window.controls.minutes.setValue(minutes)
    window.controls.reschedule.click()
    text = anki.previewed(window, "You will be caught up on")
    confirm(anki, window)
    moved = sum(old != new for old, new in zip(before, all_cards(col), strict=True))
    assert f"Apply moves {moved:,} cards" in text
    assert 0 < len(col.find_cards("is:review is:due")) < 10 * minutes < overdue / 3
    planned = waits(col)

    window = plan(anki)
    anki.previewed(window, "No card needs to move")
    window.controls.reschedule.click()
    anki.previewed(window, "No card needs to move")
    assert not window.confirm.isEnabled()
    window.reject()
    hand_back(anki)
    undo(anki, "MemAid Plan")
    assert all_cards(col) == before
    return planned
