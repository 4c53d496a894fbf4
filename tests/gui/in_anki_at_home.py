"""Scenarios for what MemAid adds to Anki's own windows."""

import threading
from dataclasses import replace
from datetime import date

from cards import all_cards
from in_anki_scope_box import enter, type_in
from in_anki_windows import HOSTILE, click

COLUMN = "memaid_recall"


def save(anki, **changes):
    anki.session.save(replace(anki.session.settings, **changes))
    anki.learnt()


def chances(anki, search="-is:new"):
    """Card by card, straight from the collection."""
    read, model = anki.module("collection.answering").read_card_history, anki.session.model
    found = {c: model.recall(*read(anki.col, c, model)[1:])[0] for c in anki.col.find_cards(search)}
    return {card: chance for card, chance in found.items() if chance == chance}


def listed(anki, browser, text):
    browser.search_for(anki.col.build_search_string(text))
    anki.wait(lambda: not anki.hooks._search._waiting, "the list")
    return list(browser.table._model._items)


def text_in(anki, web, element):
    return anki.js(web, f"document.getElementById('{element}')?.innerText ?? ''")


def first_start(anki):
    from aqt.qt import QFrame, QLabel

    panel = anki.wait(lambda: anki.mw.findChild(QFrame, "memaid_welcome"), "the welcome")
    answers = anki.col.db.scalar("select count() from revlog where ease")
    assert f"learned from your {answers:,} answers" in panel.findChild(QLabel).text()
    anki.study(anki.col.decks.name(anki.col.get_card(anki.col.find_cards("is:due")[0]).did))
    assert len(anki.show_answer()) == 4
    assert panel.isVisible()
    assert panel.height() < anki.mw.web.height() / 2
    assert not panel.geometry().intersects(anki.mw.bottomWeb.geometry())
    anki.mw.moveToState("deckBrowser")
    click(panel, "Settings")
    anki.window("SettingsDialog").reject()
    click(panel, "Close")
    assert not panel.isVisible()


def browser_search(anki):
    import aqt
    from anki.scheduler.v3 import CardAnswer
    from aqt.operations import CollectionOp
    from aqt.qt import Qt

    col, known = anki.col, chances(anki)
    everything, limit = set(col.find_cards("")), round(sorted(known.values())[len(known) // 2], 2)
    weak = {card for card, chance in known.items() if chance < limit}
    assert 0 < len(weak) < len(known) < len(everything)
    browser = aqt.dialogs.open("Browser", anki.mw)
    due = set(col.find_cards("is:due"))
    for text, expected in {
        f"memaid:recall<{limit}": weak,
        f"MemAid:Recall>={100 * limit:g}%": set(known) - weak,
        f"-memaid:recall<{limit}": everything - weak,
        f"(memaid:recall<{limit} or is:due) -is:new": weak | due,
        "memaid:recall<0": set(),
        "is:due": due,
    }.items():
        wrong = set(listed(anki, browser, text)) ^ expected
        assert not wrong, text
    assert anki.messages() == []
    assert listed(anki, browser, "memaid:recall<80") == []
    assert "memaid:recall<80%" in anki.messages()[0]

    table, model = browser.table, browser.table._model
    table._on_column_toggled(True, COLUMN)
    section = model.active_column_index(COLUMN)
    table._on_sort_column_changed(section, Qt.SortOrder.AscendingOrder)

    def shown():
        rows = range(0, model.len_rows(), 7)
        cells = (model.data(model.index(r, section), Qt.ItemDataRole.DisplayRole) for r in rows)
        return [int(cell[:-1]) if cell else 101 for cell in cells]

    order = listed(anki, browser, "deck:*")
    assert set(order) == everything
    assert shown() == sorted(shown()) and shown()[0] < 100 < shown()[-1]
    table._on_sort_column_changed(section, Qt.SortOrder.DescendingOrder)
    assert listed(anki, browser, "deck:*") == order[::-1]

    good = CardAnswer.GOOD
    CollectionOp(
        browser, lambda col: col._backend.grade_now(card_ids=order[:1], rating=good)
    ).run_in_background()
    anki.settle()
    assert order[0] not in listed(anki, browser, f"memaid:recall<{limit}")
    anki.mw.undo()
    anki.settle()
    assert order[0] in listed(anki, browser, f"memaid:recall<{limit}")

    free = threading.Event()  # the worker is busy, as in training
    anki.session.learning.worker.submit(free.wait)
    anki.session.after_operation()
    browser.search_for(f"-memaid:recall<{limit}")
    assert table.len() == 0
    free.set()
    anki.wait(lambda: set(model._items) == everything - weak, "the list to follow", 20)

    browser._switch.setChecked(True)
    anki.wait(table.is_notes_mode, "notes mode")
    notes = {col.get_card(card).nid for card in weak}
    assert set(listed(anki, browser, f"memaid:recall<{limit}")) == notes
    browser.close()
    anki.settle()


def study_extra(anki):
    def build(minutes, search="", lighten=False):
        anki.menu("Study Extra")
        dialog = anki.window("ExtraDialog")
        anki.wait(dialog.confirm.isEnabled, "the choice")
        type_in(dialog.scope, "(dog")
        assert not dialog.confirm.isEnabled()
        anki.wait(lambda: "Invalid search" in dialog.summary.text(), "Anki's message")
        enter(dialog.scope, search)
        dialog.lighten.setChecked(lighten)
        dialog.minutes.setValue(minutes)
        anki.wait(dialog.confirm.isEnabled, "the choice")
        summary = dialog.summary.text()
        dialog.confirm.click()
        anki.learnt()
        held = set(col.find_cards('"deck:MemAid Extra"'))
        assert summary.startswith(f"You get {len(held)} cards, for about {minutes} minutes.")
        return held

    col = anki.col
    known = chances(anki, "-is:new -is:suspended")
    col.sched.suspend_cards([min(known, key=known.get)])
    weakest = {}
    for card in sorted(known, key=known.get)[1:]:
        weakest.setdefault(col.get_card(card).nid, card)
    coming = set(col.find_cards("deck:Binary prop:due>0 prop:due<=7"))
    held = build(3)
    assert held == set(list(weakest.values())[: len(held)])
    before = all_cards(col)
    assert build(2, "binary", lighten=True) < coming
    assert sum(deck["dyn"] for deck in col.decks.all()) == 1
    col.undo()
    assert all_cards(col) == before
    col.undo()
    assert not col.decks.id_for_name("MemAid Extra")


def browser_and_first_start(anki):
    anki.learnt()
    first_start(anki)
    browser_search(anki)
    study_extra(anki)
    assert anki.messages() == []


def card_info(anki):
    from aqt.browser.card_info import CardInfoDialog

    col, known = anki.col, chances(anki, "is:due")
    weak, strong = min(known, key=known.get), max(known, key=known.get)
    dialog = CardInfoDialog(None, anki.mw, col.get_card(weak))

    def shows(card):
        wanted = f"{known[card]:.0%},"
        anki.wait(lambda: wanted in text_in(anki, dialog.web, "memaid-card"), wanted, 20)

    def shows_nothing():
        anki.wait(lambda: not text_in(anki, dialog.web, "memaid-card"), "it to go", 20)

    shows(weak)
    for nothing in (col.find_cards("is:new")[0], None):
        dialog.update_card(nothing)
        shows_nothing()
        dialog.update_card(strong)
        shows(strong)
    anki.js(dialog.web, "document.querySelector('.stats-table').className = 'renamed'")
    anki.js(dialog.web, "document.body.append('redrawn')")
    shows_nothing()
    dialog.reject()


def deck_options(anki, deck):
    from aqt.deckoptions import DeckOptionsDialog

    def opened():
        dialog = DeckOptionsDialog(anki.mw, anki.col.decks.get(deck))
        return dialog, anki.wait(lambda: text_in(anki, dialog.web, "memaid-options"), "a note", 20)

    dialog, text = opened()
    assert "MemAid schedules this deck" in text and "Reschedule cards on change" in text
    anki.js(dialog.web, "document.querySelector('.deck-options-page').className = 'renamed'")
    anki.js(dialog.web, "document.body.append('redrawn')")
    anki.wait(lambda: not text_in(anki, dialog.web, "memaid-options"), "it to go", 20)
    dialog.require_close()
    save(anki, excluded_decks=(deck,))
    dialog, text = opened()
    assert text.startswith("Anki schedules this deck")
    dialog.require_close()
    save(anki, excluded_decks=())


def overview(anki, deck):
    col, web = anki.col, anki.mw.web

    def line(shown, *, expected=True):
        anki.focus()
        col.decks.select(shown)
        anki.mw.moveToState("overview")
        anki.settle()
        if expected:
            anki.wait(lambda: text_in(anki, web, "memaid-line"), "the line", 20)
        return text_in(anki, web, "memaid-line")

    def follow_link():
        anki.js(web, "document.querySelector('#memaid-line a').click()")
        anki.window("PlanWindow").reject()

    def set_overdue(count):
        col.db.execute("update cards set due = ? where queue = 2", col.sched.today + 30)
        some = f"select id from cards where queue = 2 and did = {deck} limit {count}"
        col.db.execute(f"update cards set due = ? where id in ({some})", col.sched.today - 3)

    set_overdue(49)
    assert line(deck, expected=False) == ""
    set_overdue(60)
    assert line(deck) == "60 reviews are overdue.\u2002Open\xa0Plan"
    follow_link()
    set_overdue(5)

    child = col.decks.id(f"{col.decks.name(deck)}::{HOSTILE}")
    exam, today = anki.module("scheduler.settings").Exam, anki.session.model.today()
    past, coming = date.fromordinal(today - 1), date.fromordinal(today + 9)
    save(anki, exams=(exam(deck, past, 0.9), exam(child, coming, 0.9)))
    assert f"{HOSTILE} in 9 days" in line(deck)
    assert not anki.js(web, "window.pwned")
    save(anki, exams=(exam(deck, coming, 0.9),))
    assert "in 9 days" in line(child)  # it is empty, so this is the page of congratulations
    follow_link()
    save(anki, enabled=False)
    assert line(deck, expected=False) == ""


def pages_after_restart(anki):
    from aqt.qt import QFrame

    anki.learnt()
    assert not anki.mw.findChild(QFrame, "memaid_welcome")
    deck = anki.col.db.scalar("select did from cards where queue = 2 group by 1 order by -count()")
    card_info(anki)
    deck_options(anki, deck)
    overview(anki, deck)
    assert anki.messages() == []
