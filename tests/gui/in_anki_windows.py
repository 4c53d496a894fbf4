"""Scenarios that use MemAid's windows in real Anki."""

import csv
import json
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from cards import add_review, all_cards, answer_without_memaid, log_ids, set_options, study_date
from in_anki_reviewer import change_settings, press, shown_days, stored_ids
from in_anki_scope_box import enter, the_box

from harness.sync_server import Device

HOSTILE = "<img src=x onerror=window.pwned=1></script>"


def click(dialog, text):
    from aqt.qt import QPushButton

    (button,) = (b for b in dialog.findChildren(QPushButton) if b.text().replace("&", "") == text)
    button.click()


def opened(anki, menu, window):
    anki.menu(menu)
    return anki.window(window)


def confirm(anki, dialog):
    anki.wait(dialog.confirm.isEnabled, "something to confirm", 20)
    dialog.confirm.click()
    anki.learnt()


def settings_dialog(anki):
    from aqt.qt import QDate, Qt

    def preview():
        anki.learnt()
        return [
            int(row[2].text().removesuffix(" d").replace(",", "")) for row in dialog.preview.cells
        ]

    anki.learnt()
    anki.mw.addonManager.configAction("memaid_anki")()
    dialog = anki.window("SettingsDialog")
    grades = dialog.grades
    assert [label.text() for label in grades.users] == [
        "no button",
        "Again",
        "no button",
        "Hard",
        "Good",
        "Easy",
    ]
    for network in (0, 1):
        grades.network.setCurrentIndex(network)
        usual = preview()
        grades.factors[4].setValue(0.5)
        assert sum(preview()) < 0.7 * sum(usual)
        grades.factors[4].setValue(1)

    grades.network.setCurrentIndex(0)
    grades.retention.setValue(99)
    anki.learnt()
    assert "99% is out of reach" in dialog.preview.reach.text()
    grades.factors[3].setValue(0)
    click(dialog, "Save")
    assert dialog.isVisible()
    assert dialog.problem.text().startswith("Grade factors: the factor of grade 3")
    click(dialog, "Restore Defaults")
    assert not dialog.problem.isVisible()

    grades.buttons[1].setCurrentIndex(2)
    grades.factors[5].setValue(1.5)
    assert grades.users[3].text() == "no button"
    dialog.decks.decks.findItems("Binary", Qt.MatchFlag.MatchExactly)[0].setCheckState(
        Qt.CheckState.Checked
    )
    dialog.decks.ignore.setChecked(True)
    dialog.decks.before.setDate(QDate(2020, 1, 31))
    click(dialog, "Save")
    saved = anki.session.settings
    assert (saved.button_grades, saved.grade_factors[5]) == ((1, 2, 4, 5), 1.5)
    assert (saved.excluded_decks, saved.ignore_history_before) == (
        (anki.col.decks.id("Binary"),),
        date(2020, 1, 31),
    )
    off = study_date() + timedelta(2), study_date() + timedelta(300)
    change_settings(anki, days_off=(off,))
    anki.learnt()
    anki.study("Arithmetic")
    assert not 2 <= press(anki, 3).ivl <= 300

    anki.menu("Settings")
    click(dialog := anki.window("SettingsDialog"), "Reset Network")
    anki.learnt()
    assert "old one is kept" in anki.messages()[0]
    dialog.reject()


def assert_shown_whole(anki, dialog):
    """At its default size no tab scrolls, and at no size is an explanation cut off."""
    from aqt.qt import QLabel

    for is_small in (False, True):
        if is_small:
            dialog.resize(dialog.minimumSizeHint())
        for tab in range(dialog.tabs.count()):
            dialog.tabs.setCurrentIndex(tab)
            anki.pause(0.05)
            page = dialog.tabs.currentWidget()
            labels = [label for label in page.findChildren(QLabel) if label.wordWrap()]
            assert [it.text() for it in labels if it.height() < it.heightForWidth(it.width())] == []
            assert page.widget().width() <= page.viewport().width()
            assert is_small or not page.verticalScrollBar().isVisible()


def settings_keep_what_was_entered(anki):
    def dialog():
        anki.menu("Settings")
        return anki.window("SettingsDialog")

    anki.learnt()
    factors, decks = (0.4, 0.555, 0.7, 0.85, 1.0, 1.2), (404, anki.col.decks.id("Off"))
    plan = {
        "days_off": [["2099-08-01", "2099-08-14"]],
        "exams": [{"search": "tag:kidney", "date": "2099-06-01", "retention": 0.95}],
        "minutes_per_day": 20,
    }
    before = replace(anki.session.settings, grade_factors=factors, excluded_decks=decks)
    anki.session.save(before := before.overridden(plan))
    it = dialog()
    it.devices.after_sync.setChecked(True)
    click(it, "Save")
    assert anki.session.settings == replace(before, reschedule_after_sync=True)

    click(it := dialog(), "Restore Defaults")
    click(it, "Save")
    usual = replace(before, grade_factors=(0.4, 0.55, 0.7, 0.85, 1.0, 1.2))
    assert anki.session.settings == replace(usual, reschedule_after_sync=True)
    it = dialog()
    for tab in range(it.tabs.count()):
        it.tabs.setCurrentIndex(tab)
        click(it, "Restore Defaults")
    click(it, "Save")
    assert anki.session.settings == replace(usual, excluded_decks=())

    def preview():
        anki.learnt()
        return [cell.text() for row in it.preview.cells for cell in row]

    (it := dialog()).grades.retention.setValue(97)
    demanding = preview()
    it.reject()
    anki.col.set_config("fsrs", True)
    set_options(anki.col, "Exam", desiredRetention=0.97)
    anki.col.decks.select(anki.col.decks.id("Exam"))
    it = dialog()
    assert (it.grades.retention.value(), it.grades.retention.isEnabled()) == (97, False)
    assert "97% for “Exam”, 90% for “Off”" in it.grades.retention_source.text()
    assert_shown_whole(anki, it)
    assert preview() == demanding
    click(it, "Save")
    assert anki.session.settings.desired_retention == 0.9


def export_and_import(anki, folder, classic):
    anki.learnt()
    exported, damaged, samples = (
        Path(folder, name) for name in ("mine.json", "damaged.json", "samples.csv")
    )
    anki.menu("Export Network", file=exported)
    anki.menu("Export Samples", file=samples)
    anki.learnt()
    assert len(list(csv.DictReader(samples.read_text("utf-8").splitlines()))) == len(
        log_ids(anki.col)
    )

    damaged.write_text(exported.read_text("utf-8")[:5000])
    before = {path: path.read_bytes() for path in anki.session.learning.files.folder.iterdir()}
    anki.menu("Import Network", file=damaged)
    anki.learnt()
    assert anki.messages()[0].startswith("Nothing was imported. damaged.json is not valid JSON")
    assert {
        path: path.read_bytes() for path in anki.session.learning.files.folder.iterdir()
    } == before

    for path, kind in ((Path(classic), "classic"), (exported, "calibrated")):
        anki.menu("Import Network", file=path)
        anki.learnt()
        assert f"imported {kind} network" in anki.messages()[0]
        assert anki.session.settings.network == kind
        in_use = anki.session.model.networks[kind].weights["output"].tolist()
        assert in_use == json.loads(path.read_text("utf-8"))["weights"]["output"]
        assert len(list(anki.session.learning.files.folder.glob(f"{kind}-replaced-*"))) == 1


def finished_text(anki, window):
    return anki.wait(
        lambda: "cost" in (text := anki.text_of(window.web)) and "Working" not in text and text,
        "the report",
    )


def report(anki, words, charts):
    anki.learnt()
    anki.col.decks.id(HOSTILE)
    anki.menu("Report")
    window = anki.window("ReportWindow")
    assert words in finished_text(anki, window)
    assert anki.js(window.web, "Object.keys(Chart.instances).length") == charts
    enter(window.scope, "(dog")
    anki.wait(lambda: "Invalid search" in anki.text_of(window.web), "Anki's message")
    enter(window.scope, HOSTILE)
    anki.wait(lambda: "no reviews yet" in anki.text_of(window.web), "the deck's report")
    window.show_scope(anki.module("collection.searches").Scope())
    assert window.scope.currentText() == ""
    if charts > 1:
        anki.js(window.web, "document.querySelector('#cost button').click()")
        assert finished_text(anki, window).count("Cancelled") == 1
    assert anki.messages() == []


def acting_on_the_report(anki, costly):
    anki.learnt()
    anki.menu("Report")
    window = anki.window("ReportWindow")
    assert "<img src=x" in finished_text(anki, window)
    assert not anki.js(window.web, "window.pwned")
    window.new_cards.setValue(3)
    anki.wait(lambda: "new cards at 3 a day" in anki.text_of(window.web), "the new forecast")
    anki.js(window.web, "document.querySelector('#cards button').click()")
    browser = anki.window("Browser")
    anki.settle()
    anki.wait(lambda: anki.js(browser.editor.web, "typeof saveNow") == "function", "the editor")
    browser.table.select_all()
    assert list(browser.selected_cards()) == [costly]
    close_browser(anki)
    the_box(anki)
    assert anki.messages() == []


def open_browser(anki, cards):
    import aqt

    browser = aqt.dialogs.open("Browser", anki.mw, search=(f"cid:{','.join(map(str, cards))}",))
    anki.settle()
    anki.wait(lambda: anki.js(browser.editor.web, "typeof saveNow") == "function", "the editor")
    browser.table.select_all()
    return browser


def close_browser(anki):
    import aqt

    closed = []
    aqt.dialogs.closeAll(lambda: closed.append(True))
    anki.wait(lambda: closed, "the Browser to close")


def choose(menu, text):
    (action,) = (action for action in menu.actions() if action.text() == text)
    action.trigger()


def why_this_interval(anki):
    from aqt import gui_hooks
    from aqt.qt import QMenu, Qt

    card = add_review(anki.col, text=HOSTILE.replace("<", "&lt;"))
    anki.learnt()
    anki.study("Default")
    anki.show_answer()
    gui_hooks.reviewer_will_show_context_menu(anki.mw.reviewer, menu := QMenu())
    choose(menu, "MemAid: Why This Interval?")
    window = anki.window("CardWindow")
    text = anki.wait(lambda: anki.text_of(window.web), "the explanation")
    passes = (f"{n} days" for n in shown_days(anki)[1:])
    assert "\t".join(["On the day chosen", "<10m", *passes]) in text
    assert HOSTILE in text
    assert not anki.js(window.web, "window.pwned")
    window.reject()

    browser = open_browser(anki, [card])
    browser.table._on_column_toggled(True, "memaid_recall")
    model = browser.table._model
    chance = model.data(model.index(0, model.len_columns() - 1), Qt.ItemDataRole.DisplayRole)
    assert f"now is {chance}," in text
    choose(browser.form.menu_Cards, "MemAid: Why This Interval?")
    window = anki.window("CardWindow")
    assert anki.wait(lambda: anki.text_of(window.web), "the explanation") == text
    close_browser(anki)


def answers_given_elsewhere(anki, url, phone_path, stopped_url):
    from aqt.operations.scheduling import grade_now

    col, mw = anki.col, anki.mw
    cards = [
        add_review(col, past=((1, 1), (1, 3), (2, 3)), interval=60, elapsed=20) for _ in range(4)
    ]
    anki.learnt()
    change_settings(anki, desired_retention=0.97)
    desktop, phone = Device(col, url), Device(phone_path, url)
    desktop.full_sync(upload=True)
    phone.full_sync(upload=False)
    mw.pm.set_sync_key(desktop.auth.hkey)

    def sync(address):
        mw.pm.set_custom_sync_url(address)
        mw.on_sync_button_clicked()
        anki.learnt()
        anki.learnt()

    def answer_on_phone(card):
        answer_without_memaid(phone.col, card, 4)
        phone.sync()
        anki.pause(1.1)  # a card's stamp counts seconds
        return phone.col.get_card(card).due

    ankis_date = answer_on_phone(cards[0])
    grade_now(parent=mw, card_ids=[cards[1]], ease=3).run_in_background()
    assert stored_ids(anki) == log_ids(col)
    sync(url)
    assert stored_ids(anki) == log_ids(col)
    assert (len(log_ids(col)), col.get_card(cards[0]).due) == (18, ankis_date)

    change_settings(anki, reschedule_after_sync=True)
    before = all_cards(col)
    mw.pm.set_custom_sync_url(stopped_url)
    mw.on_sync_button_clicked()
    anki.window("MessageBox").accept()
    anki.learnt()
    assert all_cards(col) == before

    ankis_date = answer_on_phone(cards[2])
    sync(url)
    assert col.get_card(cards[2]).due < ankis_date
    assert all_cards(col)[3] == before[3]

    change_settings(anki, reschedule_after_sync=False)
    answer_on_phone(cards[3])
    dialog = opened(anki, "Plan", "PlanWindow")
    dialog.controls.reschedule.click()
    dialog.controls.elsewhere.click()
    anki.previewed(dialog, "Apply moves 1 card earlier")
    assert dialog.shown.preview.wishes.rescheduled.tolist() == [False, False, False, True]
    dialog.reject()
    phone.sync()
    assert all_cards(phone.col) == all_cards(col)
    phone.col.close()
