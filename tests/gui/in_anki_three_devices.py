"""Two desktops and a phone on one account, under a seeded run of all that MemAid can do.

The desktops are two profiles of one real Anki. Each device studies a deck of its own, so that the
only writes that can collide are MemAid's.
"""

import random
from datetime import timedelta
from pathlib import Path

from cards import (
    STEADY,
    add_review,
    all_cards,
    answer_without_memaid,
    drop_queue,
    log_ids,
    study_date,
)
from in_anki_files import switch_profile
from in_anki_lifecycle import press_sync
from in_anki_phones import connect, media_file
from in_anki_scope_box import enter
from in_anki_windows import click

from harness.sync_server import Device

DESKTOPS = ("test", "second")
DECKS = (*DESKTOPS, "phone")
LISTS = ("days_off", "exams", "excluded_decks")
_OWN_EDITS = "select reps, lapses, type, queue = -1, flags from cards where id = ?"


class Run:
    """What the person did, and so what all three must hold in the end."""

    def __init__(self, anki, seed, url, stopped_url):
        self.anki = anki
        self.dice = random.Random(seed)
        self.url = url
        self.stopped_url = stopped_url
        self.folder = Path(anki.mw.pm.base)
        self.phone = Device(self.folder / "phone.anki2", url)
        self.cards = {}
        self.answers = set()
        self.settings = anki.session.settings.to_config()

    def own_card(self, col, deck):
        return self.dice.choice(col.find_cards(f"deck:{deck} -is:suspended"))

    def edited(self, col, card):
        self.cards[card] = col.db.first(_OWN_EDITS, card)
        self.answers |= set(log_ids(col))

    def saving(self, action):
        before = self.anki.session.settings.to_config()
        action()
        self.anki.learnt()
        for key, value in self.anki.session.settings.to_config().items():
            if key in LISTS:
                removed = [item for item in before[key] if item not in value]
                added = [item for item in value if item not in before[key]]
                kept = [item for item in self.settings[key] if item not in removed + added]
                self.settings[key] = kept + added
            elif value != before[key]:
                self.settings[key] = value


def answer_elsewhere(run, col, deck):
    drop_queue(col)
    for _ in range(3):
        answer_without_memaid(col, card := run.own_card(col, deck), run.dice.randint(1, 4))
        run.edited(col, card)


def suspend(run, col, deck):
    col.sched.suspend_cards([card := run.own_card(col, deck)])
    run.edited(col, card)


def study(run):
    anki = run.anki
    deck = anki.mw.pm.name
    for _ in range(2):
        anki.col.decks.select(anki.col.decks.id(deck))
        if any(anki.col.sched.counts()):
            card = anki.study(deck).id
            anki.show_answer()
            anki.answer(run.dice.randint(1, 4))
            run.edited(anki.col, card)
            if anki.mw.state == "review":
                anki.scheduled()  # Anki would go on waiting for it, also once the loader has gone
            anki.mw.moveToState("deckBrowser")
            anki.settle()


def in_settings(run, edit):
    run.anki.menu("Settings")
    dialog = run.anki.window("SettingsDialog")
    edit(dialog)
    run.saving(lambda: click(dialog, "Save"))


def setting(edit):
    def event(run):
        in_settings(run, lambda dialog: edit(dialog, run.dice))

    event.__name__ = edit.__name__
    return event


@setting
def switch(dialog, _dice):
    dialog.grades.enabled.toggle()


@setting
def network(dialog, _dice):
    dialog.grades.network.setCurrentIndex(1 - dialog.grades.network.currentIndex())


@setting
def retention(dialog, dice):
    dialog.grades.retention.setValue(dice.choice([80, 85, 95, 97]))


@setting
def skip_steps(dialog, _dice):
    dialog.grades.skip_steps.toggle()


@setting
def grades(dialog, dice):
    dialog.grades.buttons[0].setCurrentIndex(dice.choice([0, 2]))


@setting
def factors(dialog, dice):
    dialog.grades.factors[4].setValue(dice.choice([0.8, 1.1]))


@setting
def restore_defaults(dialog, dice):
    dialog.tabs.setCurrentIndex(dice.randrange(3))
    click(dialog, "Restore Defaults")


@setting
def phones(dialog, _dice):
    dialog.devices.phones.toggle()


@setting
def reschedule_after_sync(dialog, _dice):
    dialog.devices.after_sync.toggle()


@setting
def leave_a_deck(dialog, dice):
    item = dialog.decks.decks.item(dice.randrange(dialog.decks.decks.count()))
    item.setCheckState(type(item.checkState())(2 - item.checkState().value))


@setting
def ignore_history(dialog, _dice):
    dialog.decks.before.setDate(dialog.decks.before.date().addDays(-300))
    dialog.decks.ignore.toggle()


@setting
def reset_network(dialog, _dice):
    dialog.decks.reset.click()


def some_day(run):
    return study_date() + timedelta(run.dice.randint(1, 40))


def opened(run, menu, window):
    """The phone has work that is not synced yet, and a third of these syncs fail."""
    anki = run.anki
    press_sync(anki)
    if not anki.session.settings.enabled:
        switch(run)
    answer_elsewhere(run, run.phone.col, "phone")
    suspend(run, run.phone.col, "phone")
    if run.dice.random() < 0.5:
        run.phone.sync()
    if is_offline := run.dice.random() < 1 / 3:
        anki.wait(lambda: not anki.mw.media_syncer.is_syncing(), "the media")
        anki.mw.pm.set_custom_sync_url(run.stopped_url)
    anki.menu(menu)
    if is_offline:
        anki.window("MessageBox").accept()
        anki.mw.pm.set_custom_sync_url(run.url)
    dialog = anki.window(window)
    anki.learnt()
    return dialog


def confirm(run, dialog):
    run.anki.learnt()
    run.saving(dialog.confirm.click if dialog.confirm.isEnabled() else dialog.reject)


def in_plan(edit):
    def event(run):
        dialog = opened(run, "Plan", "PlanWindow")
        edit(dialog.controls, run)
        confirm(run, dialog)

    event.__name__ = edit.__name__
    return event


@in_plan
def reschedule(controls, _run):
    controls.reschedule.click()


@in_plan
def minutes(controls, run):
    controls.minutes.setValue(run.dice.randint(1, 4))


@in_plan
def days_off(controls, run):
    controls.days_off.add.click()
    controls.days_off.first.setDate(some_day(run))


@in_plan
def add_exam(controls, run):
    controls.exams.add.click()
    enter(controls.exams.cards, run.dice.choice(DECKS))
    controls.exams.day.setDate(some_day(run))


@in_plan
def add_search_exam(controls, run):
    controls.exams.add.click()
    enter(controls.exams.cards, f"deck:{run.dice.choice(DECKS)} front")
    controls.exams.name.setText("Finals")
    controls.exams.day.setDate(some_day(run))


@in_plan
def remove_exam(controls, _run):
    if controls.exams.remove.isVisible():
        controls.exams.remove.click()


def minutes_and_undo(run):
    dialog = opened(run, "Plan", "PlanWindow")
    dialog.controls.minutes.setValue(5)
    dialog.controls.reschedule.click()
    before = run.anki.session.settings
    run.anki.wait(dialog.confirm.isEnabled, "the preview")
    dialog.confirm.click()
    run.anki.learnt()
    run.anki.mw.undo()
    run.anki.learnt()
    assert run.anki.session.settings == before


def hand_back_a_deck(run):
    dialog = opened(run, "Hand Back to Anki", "HandBackDialog")
    index = dialog.deck.findText(run.dice.choice(DECKS))
    dialog.deck.setCurrentIndex(index)
    dialog.deck.activated.emit(index)
    confirm(run, dialog)


def hand_back_all(run):
    confirm(run, opened(run, "Hand Back to Anki", "HandBackDialog"))


def study_extra(run):
    dialog = opened(run, "Study Extra", "ExtraDialog")
    dialog.scope.clearEditText()
    dialog.lighten.setChecked(run.dice.random() < 0.3)
    dialog.minutes.setValue(run.dice.choice([4, 60]))
    run.anki.wait(lambda: "Choosing" not in dialog.summary.text(), "the choice")
    confirm(run, dialog)


def report(run):
    run.anki.menu("Report")
    run.anki.learnt()
    run.anki.window("ReportWindow").reject()


def export_and_import(run):
    for menu, name in (("Export Samples", "samples.csv"), ("Export Network", "network.json")):
        (run.folder / name).unlink(missing_ok=True)
        run.anki.menu(menu, file=run.folder / name)
        run.anki.learnt()
    run.saving(lambda: run.anki.menu("Import Network", file=run.folder / "network.json"))


def check_database(run):
    run.anki.col.fix_integrity()
    run.anki.mw.reset()


EVENTS = [
    *(switch, network, retention, grades, factors, restore_defaults, days_off, days_off),
    *(phones, phones, reschedule_after_sync, leave_a_deck, ignore_history, reset_network),
    *(reschedule, minutes, minutes_and_undo, add_exam, add_search_exam, remove_exam),
    *(hand_back_a_deck, hand_back_all, study_extra, study_extra, skip_steps),
    *(report, export_and_import, check_database, study, study, study),
]


def set_up(run):
    anki = run.anki
    anki.col.db.execute("update col set crt = crt - 1000 * 86400")
    switch_profile(anki, DESKTOPS[0])  # Anki counts its days once
    anki.col.set_config("fsrs", run.dice.random() < 0.5)
    for deck in DECKS:
        for _ in range(40):
            interval = run.dice.choice([5, 20, 100])
            past = run.dice.choice([STEADY, STEADY, None])
            add_review(anki.col, deck, past, interval, run.dice.randint(1, 2 * interval))
    anki.col.fix_integrity()  # it fills in each last review time, which takes a full sync
    anki.col.db.execute("update cards set mod = mod - 86400")
    Device(anki.col, run.url).full_sync(upload=True)
    connect(anki, run.url)
    run.phone.full_sync(upload=False)
    switch_profile(anki, DESKTOPS[1])
    Device(anki.col, run.url).full_sync(upload=False)
    connect(anki, run.url)
    press_sync(anki)


def visit_the_other_desktop(anki):
    switch_profile(anki, DESKTOPS[anki.mw.pm.name == DESKTOPS[0]])


def state_of(col):
    code = col.get_config("cardStateCustomizer", "")
    return all_cards(col), log_ids(col), col.get_config("memaid"), code


def random_events(anki, seed, url, stopped_url):
    anki.learnt()
    run = Run(anki, seed, url, stopped_url)
    dice = run.dice
    set_up(run)
    schema = anki.col.db.scalar("select scm from col")
    for step, event in enumerate(dice.sample(EVENTS, len(EVENTS))):
        print(anki.mw.pm.name, event.__name__)
        event(run)
        anki.learnt()
        assert not [text for text in anki.messages() if "error" in text or "Nothing was" in text]
        if dice.random() < 0.3:
            dice.choice([answer_elsewhere, suspend])(run, anki.col, anki.mw.pm.name)
        if dice.random() < 0.3:
            press_sync(anki)
        if dice.random() < 0.3:
            answer_elsewhere(run, run.phone.col, "phone")
            run.phone.sync()
        if step % 4 == 3:
            visit_the_other_desktop(anki)

    run.phone.sync()
    states = []
    while len(states) < 2 or states[-1] != states[-2]:
        assert len(states) < 6, "the desktops do not come to agree"
        visit_the_other_desktop(anki)
        for _ in range(2):  # what is rescheduled after a sync goes out with the next
            press_sync(anki)
        states.append(state_of(anki.col))
    run.phone.sync()
    assert state_of(run.phone.col) == states[-1]

    col = anki.col
    settings = anki.session.settings
    assert {card: col.db.first(_OWN_EDITS, card) for card in run.cards} == run.cards
    assert set(log_ids(col)) == run.answers
    assert settings == settings.overridden(run.settings)
    has_loader = bool(col.get_config("cardStateCustomizer", ""))
    assert has_loader == (settings.enabled and settings.phones)
    assert media_file(anki).exists() or not has_loader
    for checked in (col, run.phone.col):
        checked.fix_integrity()
        assert checked.db.scalar("select scm from col") == schema
    run.phone.col.close()
