"""Scenarios in which settings meet another collection, release or device. They run inside Anki."""

from pathlib import Path

from cards import add_review, answer_without_memaid
from in_anki_lifecycle import backup, log_in, press_sync, reopened
from in_anki_phones import connect, media_file
from in_anki_reviewer import change_settings
from in_anki_windows import click, confirm, opened

from harness.sync_server import Device


def a_new_computer(anki, url, package):
    """Returns the settings after a setting was saved here and a collection came."""
    from aqt import sync
    from aqt.import_export.importing import ColpkgImporter

    anki.learnt()
    change_settings(anki, desired_retention=0.8)
    if package:
        reopened(anki, lambda: ColpkgImporter._import(anki.mw, package))
        anki.learnt()
    else:
        anki.mw.pm.set_sync_key(anki.col.sync_login("one", "secret", url).hkey)
        anki.mw.pm.set_custom_sync_url(url)
        sync.confirm_full_download = sync.full_download
        press_sync(anki)
        press_sync(anki)
    assert anki.messages() == []
    return anki.session.settings.to_config()


def a_restored_backup(anki):
    mw = anki.mw
    add_review(anki.col)
    anki.learnt()
    change_settings(anki, desired_retention=0.8)
    then = anki.session.settings
    path = backup(anki)
    change_settings(anki, desired_retention=0.95, network="classic")
    reopened(anki, lambda: mw.unloadProfile(lambda: mw._start_restore_backup(path)))
    anki.learnt()
    assert anki.session.settings == then


def a_phone_brings_back_old_settings_and_the_loader(anki, url, phone_path):
    card = add_review(anki.col)
    anki.learnt()
    change_settings(anki, phones=True)
    log_in(anki, url)
    phone = Device(phone_path, url)
    phone.full_sync(upload=False)
    change_settings(anki, phones=False)
    press_sync(anki)
    answer_without_memaid(phone.col, card, 3)
    phone.sync()
    loader = phone.col.get_config("cardStateCustomizer")
    assert "_memaid.js" in loader

    press_sync(anki)  # one press must reach the server
    phone.sync()
    assert phone.col.get_config("cardStateCustomizer") == ""
    assert phone.col.get_config("memaid")["changed"] == {}
    phone.col.close()

    # As on a desktop that never had phones on, after release 0.2.0 deleted the file.
    anki.session.preferences.remember(phones_used=False)
    media_file(anki).unlink()
    anki.col.set_config("cardStateCustomizer", loader)
    press_sync(anki)
    assert anki.col.get_config("cardStateCustomizer") == ""
    assert "does nothing" in media_file(anki).read_text("utf-8")
    undo_takes_settings_back_for_good(anki, card)


def save_undoably(anki, **changes):
    from aqt.operations import CollectionOp

    session = anki.session
    shown = session.settings

    def save(col):
        step = col.add_custom_undo_entry("Settings")
        session.stored_settings.save_undoably(shown.overridden(changes), shown)
        return col.merge_undo_entries(step)

    CollectionOp(anki.mw, save).success(lambda _: session.after_saving()).run_in_background()
    anki.learnt()


def undo_takes_settings_back_for_good(anki, card):
    def follows(step, settings):
        written = media_file(anki).read_bytes()
        step()
        anki.wait(lambda: media_file(anki).read_bytes() != written, "the file for phones", 30)
        anki.learnt()
        assert anki.session.settings == anki.session.learning.profile.model.settings == settings

    change_settings(anki, phones=True)
    anki.learnt()
    before = anki.session.settings
    changes = {"exams": [{"search": f"cid:{card}", "date": "2099-06-01", "retention": 0.95}]}
    after = before.overridden(changes)
    follows(lambda: save_undoably(anki, **changes), after)
    follows(anki.mw.undo, before)
    assert "exams" not in anki.mw.pm.profile["memaid"]["settings_copy"]["entries"]
    follows(anki.mw.redo, after)
    change_settings(anki, desired_retention=0.8)
    anki.learnt()
    follows(anki.mw.undo, kept := before.overridden({"desired_retention": 0.8}))
    press_sync(anki)
    assert anki.session.settings == kept


def a_sync_that_fails_is_told_once(anki, url, stopped_url):
    add_review(anki.col)
    anki.learnt()
    change_settings(anki, phones=True)
    connect(anki, url)
    anki.mw.pm.set_custom_sync_url(stopped_url)
    add_review(anki.col)  # so that the file for phones changes after the sync
    anki.mw.on_sync_button_clicked()
    anki.window("MessageBox").accept()
    anki.learnt()
    anki.pause(1)
    assert not anki.mw.app.activeModalWidget()


def study_extra_syncs_first(anki, url, phone_path):
    answered, left = (add_review(anki.col, elapsed=10) for _ in range(2))
    anki.learnt()
    log_in(anki, url)
    phone = Device(phone_path, url)
    phone.full_sync(upload=False)
    answer_without_memaid(phone.col, answered, 3)
    phone.sync()
    phone.col.close()
    dialog = opened(anki, "Study Extra", "ExtraDialog")
    anki.wait(dialog.confirm.isEnabled, "the choice")
    confirm(anki, dialog)
    assert anki.col.find_cards("deck:filtered") == [left]


def a_window_outlives_the_progress_window(anki):
    anki.learnt()
    progress = anki.mw.progress.start(immediate=True)
    anki.wait(progress.isVisible, "the progress window")
    anki.mw.app.setActiveWindow(progress)
    dialog = anki.session.show_window(anki.module("gui.settings.dialog").SettingsDialog)
    assert dialog.parent() is anki.mw
    anki.mw.progress.finish()
    dialog.reject()


def settings_from_a_newer_release(anki):
    add_review(anki.col)
    anki.learnt()
    change_settings(anki, phones=True)
    phones = anki.col.get_config("cardStateCustomizer"), media_file(anki).read_bytes()
    anki.col.set_config("memaid", newer := {"version": 2, "changed": {"phones": "always"}})
    anki.mw.reset()
    anki.learnt()
    (message,) = anki.messages()
    assert "until you update MemAid" in message
    anki.menu("Hand Back to Anki")
    assert anki.messages() == [message]
    dialog = opened(anki, "Settings", "SettingsDialog")
    dialog.grades.enabled.setChecked(True)
    click(dialog, "Save")
    assert anki.messages() == [f"Nothing was saved. {message}"]
    dialog.reject()
    assert anki.col.get_config("memaid") == newer
    assert (anki.col.get_config("cardStateCustomizer"), media_file(anki).read_bytes()) == phones


def every_window_on_an_empty_profile(anki, folder):
    anki.learnt()
    for menu, window, words in (
        ("Plan", "PlanWindow", "No card needs to move"),
        ("Hand Back to Anki", "HandBackDialog", "no cards here"),
    ):
        dialog = opened(anki, menu, window)
        anki.previewed(dialog, words)
        assert not dialog.confirm.isEnabled()
        dialog.reject()
    dialog = opened(anki, "Study Extra", "ExtraDialog")
    anki.wait(lambda: "no card to take" in dialog.summary.text(), "the summary")
    dialog.reject()
    dialog = opened(anki, "Report", "ReportWindow")
    anki.previewed(dialog, "too little history")
    dialog.reject()
    dialog = opened(anki, "Settings", "SettingsDialog")
    anki.learnt()
    click(dialog, "Save")
    for menu in ("Export Samples", "Export Network"):
        anki.menu(menu, file=Path(folder, f"{menu}.json"))
        anki.learnt()
    assert anki.messages() == []
    anki.menu("Import Network", file=Path(folder, "Export Network.json"))
    anki.learnt()
    assert "now uses the imported" in anki.messages()[0]
    assert anki.col.get_config("memaid", None) is None
