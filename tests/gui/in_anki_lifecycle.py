"""Scenarios in which Anki closes, replaces or syncs its collection under MemAid."""

import json
import random
from pathlib import Path

from cards import add_review, all_cards, answer_without_memaid, log_row, set_options
from in_anki_files import switch_profile
from in_anki_reviewer import change_settings, press, shown_days
from in_anki_windows import close_browser, confirm, open_browser, opened

from harness.sync_server import Device

FORGETFUL = {"past": ((1, 1), (1, 3), (2, 3)), "interval": 60, "elapsed": 2}


def still_schedules(anki):
    anki.learnt()
    add_review(anki.col, "Check")
    anki.study("Check")
    assert "memaid" in press(anki, 3).custom_data
    assert anki.messages() == []


def reopened(anki, action):
    before = anki.col
    action()
    anki.wait(lambda: anki.col and anki.col is not before, "the other collection")
    anki.wait_for_start()


def backup(anki):
    anki.mw.create_backup_now()
    return str(max(Path(anki.mw.pm.backupFolder()).glob("*.colpkg")))


def import_package(anki):
    from aqt.import_export.importing import ColpkgImporter

    reopened(anki, lambda: ColpkgImporter._import(anki.mw, backup(anki)))


def fail_to_import_package(anki):
    from aqt.import_export import importing

    (path := Path(anki.mw.pm.base, "damaged.colpkg")).write_text("not a package")
    importing.showWarning = lambda _text: None  # it would wait for a click
    reopened(anki, lambda: importing.ColpkgImporter._import(anki.mw, str(path)))


def restore_backup(anki):
    path, mw = backup(anki), anki.mw
    reopened(anki, lambda: mw.unloadProfile(lambda: mw._start_restore_backup(path)))
    mw.restoring_backup = False  # Anki would not sync again until it restarts


def export_package(anki):
    anki.col.export_collection_package(
        str(Path(anki.mw.pm.base, "out.colpkg")), include_media=False, legacy=False
    )
    anki.pause(0.05)
    anki.mw.reopen()


def quit_and_keep_editing(anki):
    import aqt

    class Editor:
        """A window whose user declines to close it."""

        def closeWithCallback(self, _closed):  # noqa: N802
            pass

    aqt.dialogs.register_dialog("Unsaved", Editor, Editor())
    anki.mw.close()
    anki.pause(0.1)
    aqt.dialogs.markClosed("Unsaved")


def reopen_profile(anki):
    switch_profile(anki, "test")


def check_database(anki):
    anki.col.fix_integrity()
    anki.mw.reset()


def undo(anki):
    anki.mw.undo()


def open_report(anki):
    anki.menu("Report")


def start_training(anki):
    grade = 1 - anki.session.settings.button_grades[0]
    anki.session.save(anki.session.settings.overridden({"button_grades": {"again": grade}}))


def browse(anki):
    open_browser(anki, anki.col.find_cards("")[:3])
    close_browser(anki)


def press_sync(anki):
    """Where a full sync is due, the server gets this collection."""
    from aqt import sync

    sync.ask_user_dialog = lambda _text, callback, **_options: callback(0)
    anki.mw.on_sync_button_clicked()
    anki.learnt()
    anki.learnt()


def log_in(anki, url):
    desktop = Device(anki.col, url)
    desktop.full_sync(upload=True)
    anki.mw.pm.set_sync_key(desktop.auth.hkey)
    anki.mw.pm.set_custom_sync_url(url)


def download_collection(anki):
    from aqt import sync

    done = []
    anki.mw.closeAllWindows(lambda: sync.full_download(anki.mw, None, lambda: done.append(True)))
    anki.wait(lambda: done, "the download")


def random_events(anki, seed, url):
    from aqt import gui_hooks

    def hook_counts():
        return {name: hook.count() for name, hook in hooks.items()}

    anki.learnt()
    log_in(anki, url)
    names = ("card_will_show", "sync_did_finish", "collection_did_load", "reviewer_did_answer_card")
    hooks = {name: getattr(gui_hooks, name) for name in names}
    before, dice = hook_counts(), random.Random(seed)
    events = [import_package, fail_to_import_package, restore_backup, export_package, undo, browse]
    events += [quit_and_keep_editing, reopen_profile, check_database, press_sync]
    events += [download_collection, press_sync]
    for event in dice.sample(events, len(events)):
        busy_with = dice.choice([open_report, start_training, None])
        print(event.__name__, "during", busy_with and busy_with.__name__)
        if busy_with:
            busy_with(anki)
            anki.pause(dice.uniform(0.2, 0.4))
        event(anki)
        still_schedules(anki)
    assert hook_counts() == before


def a_hook_that_fails_stays_and_stops_nothing(anki):
    hooks = anki.module("gui.hooks")
    anki.learnt()
    working, hooks.mention_rivals = hooks.mention_rivals, lambda _session: 1 / 0
    add_review(anki.col)
    anki.study("Default")
    assert "ZeroDivisionError" in anki.messages()[0]
    hooks.mention_rivals = working
    still_schedules(anki)


def options_saved_while_a_card_shows(anki):
    from anki.decks import UpdateDeckConfigs
    from aqt.operations.deck import update_deck_configs

    set_options(anki.col, "Own")
    card = add_review(anki.col, "Own", interval=60)
    log_row(anki.col, card, -365, 3, 77, 60, 1)  # it must not be taken for the answer's own row
    anki.learnt()
    anki.study("Own")
    anki.show_answer()
    assert shown_days(anki)[2] > 60
    deck = anki.col.decks.id("Own")
    options = anki.col.decks.get_deck_configs_for_update(deck)
    (preset,) = (it.config for it in options.all_config if it.config.name == "Own")
    preset.config.maximum_review_interval = 20
    request = UpdateDeckConfigs(target_deck_id=deck, configs=[preset])
    update_deck_configs(parent=anki.mw, input=request).run_in_background()
    anki.learnt()
    anki.show_answer()
    anki.key("3")
    anki.wait(lambda: anki.col.get_card(card).reps == 5, "the answer")
    assert anki.col.get_card(card).ivl <= 20
    assert anki.messages() == []


def deleted_while_running(anki):
    still_schedules(anki)
    anki.mw.addonManager.deleteAddon("memaid_anki")
    add_review(anki.col)
    anki.study("Default")
    anki.show_answer()
    assert anki.answer(3).custom_data == ""
    anki.pause(0.3)
    assert anki.messages() == []
    anki.menu("Report")
    assert "has been deleted" in anki.messages()[0]


def installed_twice(anki):
    anki.learnt()
    (message,) = anki.messages()
    assert "installed twice" in message
    still_schedules(anki)
    anki.menu("Settings")  # which fails if there are two menus
    anki.window("SettingsDialog").reject()


def old_scheduler(anki):
    from aqt import deckbrowser

    (message,) = anki.wait(anki.messages, "the word about upgrading")
    assert "Press Update" in message
    deckbrowser.showInfo = lambda _text: None
    anki.col.set_schema_modified()  # or Anki asks first
    anki.mw.deckBrowser._confirm_upgrade()
    still_schedules(anki)


def first_start_with_fsrs_at_97(anki, card):
    anki.learnt()
    anki.study("Strict")
    assert press(anki, 3).ivl > 100
    set_options(anki.col, "Strict", desiredRetention=0.99)
    assert anki.session.decide(card, anki.session.model).days[2] < 100


def config_edited_then_updated(anki, addon):
    anki.learnt()
    path = Path(anki.mw.addonManager.addonsFolder("memaid_anki"), "config.json")
    path.write_text(json.dumps({"desired_retention": 0.8}), encoding="utf-8-sig")
    anki.mw.addonManager.install(addon)


def default_retention(anki):
    still_schedules(anki)
    return anki.session.settings.desired_retention


def link_up(anki, url, phone_path):
    """Returns three cards that MemAid will want sooner than Anki does."""
    cards = [add_review(anki.col, **FORGETFUL) for _ in range(3)]
    anki.learnt()
    change_settings(anki, desired_retention=0.97, reschedule_after_sync=True)
    log_in(anki, url)
    phone = Device(phone_path, url)
    phone.full_sync(upload=False)
    phone.col.close()
    return cards


def answer_on_phone(url, phone_path, card):
    """Returns a due day far too late."""

    def far_off(states, card):
        card.timer_started -= 5
        states.good.normal.review.scheduled_days = 5000

    phone = Device(phone_path, url)
    phone.sync()
    answer_without_memaid(phone.col, card, 3, far_off)
    phone.sync()
    due = phone.col.get_card(card).due
    phone.col.close()
    return due


def sync_as_the_profile_opens_and_closes(anki, url, phone_path, cards, late):
    """Automatic sync stays off here, so the Sync button is pressed at the same two moments."""
    from aqt import gui_hooks

    anki.learnt()
    anki.learnt()
    assert anki.col.get_card(cards[0]).due < late  # that sync was over before MemAid loaded

    answer_on_phone(url, phone_path, cards[1])
    closed = []
    anki.mw.unloadProfile(lambda: closed.append(True))
    anki.wait(lambda: closed, "the profile to close")
    anki.mw.loadProfile()
    press_sync(anki)
    assert anki.col.get_card(cards[1]).reps == 5
    assert anki.col.get_card(cards[1]).due < late

    answer_on_phone(url, phone_path, cards[2])
    as_it_closes = []
    gui_hooks.sync_did_finish.append(lambda: as_it_closes.append(anki.col.get_card(cards[2])))
    gui_hooks.profile_will_close()
    anki.mw.setEnabled(False)
    anki.mw.on_sync_button_clicked()
    (card,) = anki.wait(lambda: as_it_closes, "the sync")
    assert card.reps == 5
    assert card.due < late
    anki.mw.setEnabled(True)
    anki.settle()


def plan_syncs_as_anki_does(anki, url, stopped_url):
    from aqt import gui_hooks

    add_review(anki.col, past=((1, 1), (1, 3), (2, 3)), interval=300, elapsed=1)
    anki.learnt()
    log_in(anki, url)
    seen = []
    gui_hooks.sync_will_start.append(lambda: seen.append("start"))
    gui_hooks.sync_did_finish.append(lambda: seen.append("finish"))
    opened(anki, "Plan", "PlanWindow").reject()
    assert seen == ["start", "finish"]

    anki.wait(lambda: not anki.mw.media_syncer.is_syncing(), "the media")
    anki.mw.pm.set_custom_sync_url(stopped_url)
    before = all_cards(anki.col)
    anki.menu("Plan")
    anki.window("MessageBox").accept()
    dialog = anki.window("PlanWindow")
    dialog.controls.reschedule.click()
    confirm(anki, dialog)
    assert all_cards(anki.col) != before
