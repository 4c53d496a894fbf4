"""Scenarios for a desktop with MemAid, and for an Anki without it that plays the phone."""

import hashlib
import json
import sys
from pathlib import Path

from cards import add_review, all_cards, filtered_deck, log_ids
from in_anki_lifecycle import answer_on_phone, log_in, press_sync
from in_anki_reviewer import change_settings, label_of, press
from in_anki_windows import click

from harness.sync_server import Device

OWN_CODE = "customData.good.own = 1; // mine"
DECK = "Arithmetic"


def media_file(anki):
    return Path(anki.col.media.dir(), "_memaid.js")


def is_working(file):
    return file.exists() and "memaidPhone" in file.read_text("utf-8")


def connect(anki, url):
    anki.mw.pm.set_sync_key(anki.col.sync_login("one", "secret", url).hkey)
    anki.mw.pm.set_custom_sync_url(url)
    anki.mw.pm.profile["syncMedia"] = True


def sync(anki):
    """With no question asked, so a full sync would hold it up."""
    rest = anki.learnt if "memaid_anki" in sys.modules else anki.settle
    rest()  # or training could end after the file has gone, and the new one wait for the next sync
    anki.mw.on_sync_button_clicked()
    for _ in range(2):
        rest()
        anki.pause(0.6)
        anki.wait(lambda: not anki.mw.media_syncer.is_syncing(), "the media")
    assert not anki.col.schema_changed()


def phone_status(anki):
    anki.menu("Settings")
    dialog = anki.window("SettingsDialog")
    anki.learnt()
    text = dialog.devices.phone_status.text()
    dialog.reject()
    return text


def switch_on(anki, url):
    anki.learnt()
    anki.col.set_config("cardStateCustomizer", OWN_CODE)
    Device(anki.col, url).full_sync(upload=True)
    connect(anki, url)
    before = all_cards(anki.col)
    anki.menu("Settings")
    (dialog := anki.window("SettingsDialog")).devices.phones.setChecked(True)
    dialog.grades.skip_steps.setChecked(True)
    click(dialog, "Save")
    sync(anki)
    assert all_cards(anki.col) == before
    assert "No answer has come" in phone_status(anki)
    return buttons_due(anki)


def buttons_due(anki):
    session, cards = anki.session, anki.col.find_cards("is:review prop:due<3")
    return {card: session.decide(card, session.model).days for card in cards}


def first_download(anki, url):
    Device(anki.col, url).full_sync(upload=False)
    anki.mw.reset()
    connect(anki, url)
    sync(anki)
    assert media_file(anki).exists()
    skip_a_step_on_the_phone(anki)


def skip_a_step_on_the_phone(anki):
    """It leaves no answer behind."""
    new = anki.col.find_cards("is:new")[0]
    home = anki.col.get_card(new).did
    filtered = filtered_deck(anki.col, "Filtered", f"cid:{new}")
    anki.study("Filtered")
    labels = anki.show_answer()
    card = anki.answer(3)
    assert (labels[0], labels[2]) == ("<1m", label_of(anki, card.ivl))
    assert (card.queue, card.did, card.factor) == (2, home, 2500)
    anki.col.undo()
    anki.col.decks.remove([filtered])


def study_on_the_phone(anki, url, sync_after):
    """Returns each card's first button and the days stored for it."""
    given = {}
    anki.study(DECK)
    for turn, button in enumerate([3, 1, 3, 4, 3, 2]):
        card = anki.col.get_card(anki.mw.reviewer.card.id)
        if turn == 2:
            anki.show_answer()
            anki.answer(1)
            anki.scheduled()
            anki.mw.undo()
            anki.settle()
        label, stored = anki.show_answer()[button - 1], anki.answer(button)
        assert json.loads(stored.custom_data)["memaid"].startswith(f"{stored.reps}a")
        if stored.type == 2:
            assert label == label_of(anki, stored.ivl)
            if card.type == 2:
                given[card.id] = button, stored.ivl
    if sync_after:
        anki.mw.moveToState("deckBrowser")
        connect(anki, url)
        sync(anki)
    return given


def study_on_the_desktop(anki, url, sync_after):
    anki.learnt()
    anki.study("Binary")
    card = press(anki, 3)
    assert json.loads(card.custom_data) == {"own": 1, "memaid": card.reps}
    anki.mw.moveToState("deckBrowser")
    if sync_after:
        connect(anki, url)
        sync(anki)


def catch_up(anki, url):
    connect(anki, url)
    sync(anki)
    status = phone_status(anki) if "memaid_anki" in sys.modules else ""
    file = media_file(anki)
    code, digest = anki.col.get_config("cardStateCustomizer"), is_working(file) and hash_of(file)
    return {
        "cards": all_cards(anki.col),
        "log": log_ids(anki.col),
        "code": code,
        "file": digest,
        "has a file": file.exists(),
    }, status


def hash_of(file):
    return hashlib.sha256(file.read_bytes()).hexdigest()


def switch_off(anki, url):
    anki.learnt()
    change_settings(anki, phones=False)
    return catch_up(anki, url)


def study_with_ankis_intervals(anki):
    anki.study(DECK)
    ankis = scheduling_states_of(anki).easy.normal.review.scheduled_days
    anki.show_answer()
    assert anki.answer(4).ivl == ankis


def scheduling_states_of(anki):
    return anki.col._backend.get_scheduling_states(anki.mw.reviewer.card.id)


def a_tag_reaches_the_file(anki, card):
    from aqt.operations.tag import add_tags_to_notes

    exam = {"search": "tag:kidney", "date": "2099-06-01", "retention": 0.95}
    anki.mw.moveToState("deckBrowser")
    change_settings(anki, exams=anki.session.settings.overridden({"exams": [exam]}).exams)
    anki.wait(lambda: not anki.session.phones._timer.isActive(), "the last refresh")
    anki.learnt()
    before = hash_of(media_file(anki))
    notes = [anki.col.get_card(card).nid]
    tagging = add_tags_to_notes(parent=anki.mw, note_ids=notes, space_separated_tags="kidney")
    tagging.run_in_background()
    anki.wait(lambda: hash_of(media_file(anki)) != before, "the exam's new card", 30)


def the_offer_the_closing_sync_and_the_ways_out(anki, url, phone_path):
    from aqt import addons, gui_hooks

    def installed():
        anki.learnt()
        return is_working(media_file(anki)), bool(anki.col.get_config("cardStateCustomizer", ""))

    cards = [add_review(anki.col) for _ in range(4)]
    anki.learnt()
    log_in(anki, url)
    (phone := Device(phone_path, url)).full_sync(upload=False)
    phone.col.close()
    press_sync(anki)
    assert anki.messages() == []
    answer_on_phone(url, phone_path, cards[0])
    press_sync(anki)
    assert installed() == (False, False)
    click(anki.window("QMessageBox"), "Schedule There Too")
    assert installed() == (True, True)

    answer_on_phone(url, phone_path, cards[1])  # it studies first, and so brings back the old code
    press_sync(anki)
    assert installed() == (True, True)
    assert phone_status(anki).startswith("0 of 1 card lately answered elsewhere")
    assert "media sync" in phone_status(anki)

    anki.study("Default")
    before, as_it_starts = hash_of(media_file(anki)), []
    press(anki, 3)
    gui_hooks.sync_will_start.append(lambda: as_it_starts.append(hash_of(media_file(anki))))
    anki.mw.setEnabled(False)  # as Anki does before its sync at closing
    press_sync(anki)
    anki.mw.setEnabled(True)
    assert as_it_starts != [before]
    before = hash_of(media_file(anki))
    anki.study("Default")
    press(anki, 3)
    anki.wait(lambda: hash_of(media_file(anki)) != before, "the refresh in the background")
    a_tag_reaches_the_file(anki, cards[3])

    change_settings(anki, enabled=False)
    assert installed() == (False, False)
    change_settings(anki, enabled=True)
    assert installed() == (True, True)
    assert anki.messages() == []
    addons.askUser = lambda _text: True
    dialog = addons.AddonsDialog(anki.mw.addonManager)
    dialog.form.addonList.setCurrentRow(0)
    dialog.onDelete()
    anki.pause(2.5)
    assert "does nothing" in media_file(anki).read_text("utf-8")
    assert anki.col.get_config("cardStateCustomizer") == ""
    dialog._require_restart = False
    dialog.reject()
