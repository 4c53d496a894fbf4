"""Scenarios for test_lightness_in_anki. They need no numpy."""

import tempfile
import time
import weakref
from pathlib import Path

from cards import add_review
from in_anki_reviewer import press
from in_anki_windows import close_browser, open_browser, opened


def study_at_once(anki):
    add_review(anki.col, "Quick")
    assert not anki.hooks
    anki.study("Quick")
    assert "memaidPhone" in anki.js(anki.mw.web, "document.head.innerHTML"), "it is not silenced"
    press(anki, 3)
    assert anki.messages() == []


def flag_and_undo(anki):
    for _ in range(2):
        add_review(anki.col, "Two")
    anki.study("Two")
    press(anki, 3)
    anki.learnt()
    learning = anki.session.learning
    samples = learning.profile.follower.samples
    revision = learning.profile.follower.revision
    count, models = samples.count, []
    learning.run(lambda _profile, model: models.append(model), print)
    anki.learnt()
    assert models[0].trends.last_day == models[0].today(), "a forecast would miss today's answers"

    anki.key("Ctrl+1")
    anki.wait(lambda: anki.col.find_cards("deck:Two flag:1"), "the flag")
    anki.settle()
    assert learning.is_current(revision)

    for _ in ("the flag", "the answer"):
        anki.mw.undo()
        anki.learnt()
    assert learning.profile.follower.samples is samples
    assert samples.count == count - 1
    assert not learning.is_current(revision)


def change_decks(anki):
    from aqt.operations.card import set_card_deck

    cards, deck = anki.col.find_cards(""), anki.col.decks.id("Elsewhere")
    set_card_deck(parent=anki.mw, card_ids=cards, deck_id=deck).run_in_background()
    anki.learnt()
    assert set(anki.session.learning.profile.history().answers.deck.tolist()) == {deck}


def learn_behind_the_browser(anki):
    browser = open_browser(anki, anki.col.find_cards("is:review")[:20])
    browser.table._on_column_toggled(True, "memaid_recall")
    table = browser.table._model

    def shown():
        return [table.get_cell(table.index(row, table.len_columns() - 1)).text for row in range(20)]

    before = shown()
    anki.mw.progress.start()  # as in a sync, when reading a row would freeze Anki
    anki.session.save(anki.session.settings.overridden({"button_grades": {"hard": 2}}))
    anki.wait(lambda: anki.session.learning.worker.is_idle, "the training")
    anki.pause(2.3)
    assert shown() == before
    anki.mw.progress.finish()
    anki.wait(lambda: shown() != before, "the Browser's column", 20)
    close_browser(anki)


def close_the_report_behind_settings(anki):
    from aqt.qt import QTimer

    anki.menu("Report")
    report = anki.window("ReportWindow")
    anki.wait(lambda: report.activateWindow() or report.isActiveWindow(), "the focus")
    anki.menu("Settings")
    settings = anki.window("SettingsDialog")
    QTimer.singleShot(0, report.reject)
    anki.pause(0.2)
    assert settings.isVisible()
    settings.reject()


def start_with_no_saved_trends(anki):
    worker, session = anki.session.new_worker(), anki.session
    with tempfile.TemporaryDirectory() as folder:
        files = type(session.learning.files)(Path(folder), print)
        learning = type(session.learning)(worker, files, lambda: session.settings)
        worker.submit(lambda: time.sleep(0.3))
        learning.resume_training()
        assert learning.model_now().trends.has_answers
        worker.stop(30)


def close_a_preview(anki):
    from aqt.qt import QTimer

    for menu, window in (("Plan", "PlanWindow"), ("Hand Back to Anki", "HandBackDialog")):
        dialog = weakref.ref(opened(anki, menu, window))
        anki.previewed(dialog())
        QTimer.singleShot(0, dialog().reject)  # only the event loop that closes it deletes it
        anki.wait(lambda: dialog() is None, f"the memory of {menu}", 20)  # noqa: B023


def use_little(anki):
    for scenario in (
        flag_and_undo,
        change_decks,
        close_a_preview,
        learn_behind_the_browser,
        close_the_report_behind_settings,
        start_with_no_saved_trends,
    ):
        scenario(anki)
