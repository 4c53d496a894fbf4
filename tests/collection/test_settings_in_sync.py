"""Settings on two desktops and a phone, through Anki's own sync server."""

import random
import shutil
import time
from dataclasses import replace
from datetime import date
from pathlib import Path

import pytest
from anki._backend import RustBackend
from anki.collection import Collection
from cards import add_new, add_review, answer_without_memaid, set_options
from planning import DEFAULTS, answer_with_memaid

from memaid.collection.presets import find_first_retentions
from memaid.collection.saved_settings import load_settings, save_settings
from memaid.collection.settings_copy import copy_after_undo, reconcile_settings
from memaid.collection.settings_entries import merged, with_edits
from memaid.scheduler.settings import MOST_EXAMS, Exam

from harness.sync_server import Device

JUNE = Exam(1, date(2030, 6, 1), 0.95)
JULY = Exam(1, date(2030, 7, 1), 0.95)
KIDNEY = Exam(None, date(2030, 8, 1), 0.95, "tag:kidney", "Renal")


def restore_package(package, database):
    RustBackend().import_collection_package(
        col_path=str(database),
        backup_path=str(package),
        media_folder=str(database.with_name("media")),
        media_db=str(database.with_name("media.db")),
    )


class Desktop(Device):
    def __init__(self, path, url):
        super().__init__(path, url)
        self.copy = None
        self.lasting = {}

    @property
    def settings(self):
        return load_settings(self.col, DEFAULTS)

    def reconcile(self):
        time.sleep(0.003)  # a change in the sync's own millisecond would pass for synced
        self.copy = reconcile_settings(self.col, self.copy)

    def change(self, **changes):
        self.reconcile()
        self.lasting |= save_settings(self.col, replace(self.settings, **changes), DEFAULTS)
        self.reconcile()

    def apply(self, **changes):
        step = self.col.add_custom_undo_entry("Plan")
        save_settings(self.col, replace(self.settings, **changes), DEFAULTS, undoable=True)
        self.col.merge_undo_entries(step)
        self.reconcile()

    def after_operation(self):
        self.copy = copy_after_undo(self.col, self.copy, self.lasting)

    def undo(self):
        self.col.undo()
        self.after_operation()

    def redo(self):
        self.col.redo()
        self.after_operation()

    def sync(self):
        for _ in range(2):  # the second sends what was put back
            super().sync()
            self.reconcile()

    def download(self):
        self.full_sync(upload=False)
        self.reconcile()


@pytest.fixture
def devices(tmp_path, server):
    first = Desktop(tmp_path / "first.anki2", server)
    second = Desktop(tmp_path / "second.anki2", server)
    phone = Device(tmp_path / "phone.anki2", server)
    add_new(first.col)
    first.full_sync(upload=True)
    second.download()
    phone.full_sync(upload=False)
    yield first, second, phone
    for device in (first, second, phone):
        device.col.close()


def study(device):
    answer_without_memaid(device.col, device.col.find_cards("")[0], 1)


def test_a_phone_used_later_undoes_no_change_and_no_removal(devices):
    desktop, _, phone = devices
    desktop.change(exams=(JUNE,), phones=True)
    desktop.sync()
    phone.sync()
    desktop.change(exams=(), phones=False, network="classic")
    desktop.sync()
    study(phone)
    phone.sync()
    assert load_settings(phone.col, DEFAULTS).exams == (JUNE,)
    desktop.sync()
    phone.sync()
    assert load_settings(phone.col, DEFAULTS) == replace(DEFAULTS, network="classic")


@pytest.mark.parametrize("order", [(0, 1, 0), (1, 0, 1)])
@pytest.mark.parametrize("studies_after_the_first_sync", [False, True])
def test_two_desktops_keep_each_others_changes(devices, order, studies_after_the_first_sync):
    first, second, _ = devices
    first.change(exams=(JUNE,), excluded_decks=(5,), network="classic")
    second.change(exams=(JULY,), excluded_decks=(6,), desired_retention=0.8)
    devices[order[0]].sync()
    if studies_after_the_first_sync:  # then its config wins, and it never sees the other's
        study(devices[order[1]])
    for side in (*order[1:], order[1]):
        devices[side].sync()
    both = replace(DEFAULTS, exams=(JUNE, JULY), excluded_decks=(5, 6), network="classic")
    assert first.settings == second.settings == replace(both, desired_retention=0.8)


@pytest.mark.parametrize("is_redone", [False, True])
@pytest.mark.parametrize("then", ["sync", "restart", "phone"])
def test_undo_and_redo_of_settings_last_on_every_device(devices, is_redone, then):
    first, _, phone = devices
    first.change(exams=(JUNE,), minutes_per_day=30)
    for device in devices:
        device.sync()
    before = first.settings
    first.apply(exams=(KIDNEY,), minutes_per_day=20)
    after = first.settings
    assert after == replace(DEFAULTS, exams=(KIDNEY,), minutes_per_day=20)
    first.undo()
    assert first.settings == before
    if is_redone:
        first.redo()
    study(phone if then == "phone" else first)  # the config comes from whichever was used last
    phone.sync()
    if then == "restart":  # Anki's sync at opening comes before MemAid has loaded
        first.col.close()
        first.col.reopen()
    for device in devices * 2:
        device.sync()
    settings = [load_settings(device.col, DEFAULTS) for device in devices]
    assert settings == [after if is_redone else before] * 3


def test_undo_spares_settings_that_were_saved_later_with_no_undo_step(devices):
    first, second, _ = devices
    first.apply(exams=(KIDNEY,))
    first.change(desired_retention=0.8)
    first.undo()
    first.sync()
    second.sync()
    assert first.settings == second.settings == replace(DEFAULTS, desired_retention=0.8)


def test_what_a_sync_takes_away_is_not_taken_for_an_undo(devices):
    desktop, _, phone = devices
    desktop.apply(exams=(KIDNEY,))
    study(phone)
    phone.sync()
    Device.sync(desktop)
    assert not desktop.settings.exams
    desktop.after_operation()
    desktop.reconcile()
    assert desktop.settings.exams == (KIDNEY,)


def test_more_exams_together_than_are_allowed_stop_nothing_and_none_is_lost(devices):
    first, second, _ = devices
    for number, desktop in enumerate((first, second)):
        desktop.change(exams=tuple(replace(JUNE, deck=100 * number + k) for k in range(40)))
    first.sync()
    second.sync()
    assert len(second.settings.exams) == MOST_EXAMS
    second.change(exams=())
    assert len(second.settings.exams) == 80 - MOST_EXAMS


@pytest.mark.parametrize("had_another_account", [False, True])
def test_a_new_computers_settings_do_not_touch_the_collection_that_it_downloads(
    devices, tmp_path, server, had_another_account
):
    first = devices[0]
    first.change(exams=(JUNE,), desired_retention=0.85)
    first.sync()
    new = Desktop(tmp_path / "new.anki2", server)
    if had_another_account:
        Device(new.col, server, "two").full_sync(upload=True)
        study(first)
    new.change(desired_retention=0.8, network="classic")
    first.sync()
    new.download()
    new.sync()
    first.sync()
    assert (
        new.settings == first.settings == replace(DEFAULTS, exams=(JUNE,), desired_retention=0.85)
    )
    new.col.close()


@pytest.mark.parametrize("how", ["package", "file"])
def test_a_restored_backup_has_its_own_settings(devices, tmp_path, how):
    first, second, _ = devices
    first.change(exams=(JUNE,))
    first.sync()
    path = Path(first.col.path)
    backup = tmp_path / "backup.colpkg"
    first.col.export_collection_package(str(backup), include_media=False, legacy=False)
    shutil.copyfile(path, tmp_path / "by hand")
    first.col = Collection(str(path))
    first.change(exams=(JULY,), network="classic")
    first.sync()
    second.sync()
    first.col.close()
    if how == "package":
        restore_package(backup, path)
    else:
        shutil.copyfile(tmp_path / "by hand", path)
    first.col = Collection(str(path))
    first.reconcile()
    first.full_sync(upload=True)
    second.download()
    second.sync()
    first.sync()
    assert first.settings == second.settings == replace(DEFAULTS, exams=(JUNE,))


def test_a_full_sync_of_the_same_collection_loses_no_setting(devices):
    first, second, _ = devices
    first.change(exams=(JUNE,))
    first.sync()
    study(second)
    second.sync()
    assert not second.settings.exams
    second.col.set_schema_modified()
    second.full_sync(upload=True)
    first.download()
    first.sync()
    second.sync()
    assert first.settings.exams == second.settings.exams == (JUNE,)


def test_a_backup_that_is_looked_at_and_replaced_by_a_download_changes_nothing(devices, tmp_path):
    first = devices[0]
    path = Path(first.col.path)
    backup = tmp_path / "backup.colpkg"
    first.col.export_collection_package(str(backup), include_media=False, legacy=False)
    first.col = Collection(str(path))
    first.change(exams=(JUNE,))
    first.sync()
    first.col.close()
    restore_package(backup, path)
    first.col = Collection(str(path))
    first.reconcile()
    assert not first.settings.exams
    first.download()
    assert first.settings.exams == (JUNE,)


def test_a_window_that_was_open_during_a_sync_takes_nothing_back(col):
    save_settings(col, replace(DEFAULTS, exams=(JUNE,), phones=True), DEFAULTS)
    save_settings(col, replace(DEFAULTS, exams=(JULY,)), DEFAULTS, shown=DEFAULTS)
    assert load_settings(col, DEFAULTS) == replace(DEFAULTS, exams=(JUNE, JULY), phones=True)


def test_an_edit_by_an_earlier_release_merges_like_any_other(devices):
    first, second, _ = devices
    first.change(exams=(JUNE,), phones=True)
    first.sync()
    second.sync()
    first.change(network="classic")
    changed = {"phones": True, "desired_retention": 0.8}
    second.col.set_config("memaid", {"version": 1, "changed": changed, "at": int(time.time())})
    Device.sync(second)
    first.sync()
    assert first.settings == DEFAULTS.overridden(changed | {"network": "classic"})


@pytest.mark.parametrize("seed", range(3))
def test_after_any_run_of_changes_and_syncs_the_latest_of_each_stands(devices, seed):
    dice = random.Random(seed)
    retention = DEFAULTS.desired_retention
    decks = set()
    for step in range(60):
        device = dice.choice(devices)
        action = dice.choice(["sync", "study", "retention", "add", "remove"])
        if action == "sync":
            device.sync()
        elif action == "study" or not isinstance(device, Desktop):
            study(device)
        elif action == "retention":
            retention = 0.7 + step / 1000
            device.change(desired_retention=retention)
        elif action == "add":
            decks.add(step)
            device.change(excluded_decks=(*device.settings.excluded_decks, step))
        elif listed := device.settings.excluded_decks:
            decks.discard(listed[0])
            device.change(excluded_decks=listed[1:])
    for device in devices * 2:
        device.sync()
    wanted = replace(DEFAULTS, desired_retention=retention, excluded_decks=tuple(sorted(decks)))
    assert [load_settings(device.col, DEFAULTS) for device in devices] == [wanted] * 3


def test_an_edit_wins_over_what_it_replaced_even_under_a_slow_clock():
    theirs = with_edits({}, {"phones": True}, at=9000)
    ours = with_edits(theirs, {"phones": False}, at=1000)
    assert merged(ours, theirs) == merged(theirs, ours) == ours


def test_a_retention_raised_after_memaid_came_is_no_first_retention(col):
    col.set_config("fsrs", True)
    set_options(col, "Strict", desiredRetention=0.97)
    card = add_review(col, "Strict")
    assert find_first_retentions(col) == {str(col.decks.id("Strict")): 0.97}
    answer_with_memaid(col, card, 3)
    assert find_first_retentions(col) == {}
