"""Scenarios about installing, profiles and `user_files`, in real Anki. They need no numpy."""

import sys
import threading
from pathlib import Path

from cards import add_review, all_cards, log_ids
from in_anki_reviewer import change_settings, press, stored_ids


def study_and_hold_nothing_open(anki):
    anki.learnt()
    add_review(anki.col)
    anki.study("Default")
    press(anki, 3)
    assert stored_ids(anki) == log_ids(anki.col)
    if sys.platform == "linux":
        held = [str(link.resolve()) for link in Path("/proc/self/fd").iterdir()]
        assert anki.mw.addonManager.addonsFolder() not in "".join(
            [*held, Path("/proc/self/maps").read_text()]
        )
    assert anki.messages() == []
    return sys.modules["numpy"].__file__


def study_without_memaid(anki, reason=None):
    if reason:
        (message,) = anki.wait(anki.messages, "the explanation")
        assert reason in message
    add_review(anki.col, "Plain")
    anki.study("Plain")
    ankis = anki.mw.reviewer.get_scheduling_states().good.normal.review.scheduled_days
    anki.show_answer()
    assert anki.answer(3).ivl == ankis
    assert anki.messages() == []
    assert anki.col.fix_integrity()[1]


def weights(anki):
    anki.learnt()
    return anki.session.model.predictor.weights["bias"].ravel().tolist()


def first_start_then_update(anki, addon):
    assert (
        weights(anki)
        != anki.module("scheduler.networks.network_file")
        .shipped("calibrated")
        .weights["bias"]
        .ravel()
        .tolist()
    )
    cards = all_cards(anki.col)
    study_and_hold_nothing_open(anki)
    change_settings(anki, desired_retention=0.85)
    learned = weights(anki)
    assert anki.mw.addonManager.install(addon).compatible
    return cards, learned


def restart_then_uninstall(anki):
    learned = weights(anki)
    assert anki.session.settings.desired_retention == 0.85
    store = anki.module("learning.store").SampleStore(
        anki.session.learning.files.folder / "samples.sqlite"
    )
    assert len(store.records()) == 1
    assert anki.messages() == []
    anki.mw.addonManager.deleteAddon("memaid_anki")
    return learned


def what_the_profile_holds(anki):
    anki.learnt()
    assert anki.messages() == []
    return anki.session.settings.desired_retention, len(anki.session.learning.profile.records)


def switch_profile(anki, name, rename_from=None):
    mw, closed = anki.mw, []
    mw.unloadProfile(lambda: closed.append(True))
    anki.wait(lambda: closed, "the profile to close")
    if rename_from:
        mw.pm.load(rename_from)
        mw.pm.rename(name)
    anki.pause(0.2)
    mw.pm.load(name)
    mw.loadProfile()
    anki.wait_for_start()
    anki.learnt()


def profiles_stay_apart(anki):
    from aqt.qt import QFrame

    anki.learnt()
    first, first_log = anki.session.learning.files.folder, log_ids(anki.col)
    settings = anki.session.settings.overridden({"button_grades": {"hard": 2}})
    anki.session.save(settings)
    anki.wait(anki.mw.findChild(QFrame, "memaid_training").isVisible, "training")

    switch_profile(anki, "second")
    assert anki.session.learning.files.folder != first
    assert anki.session.settings.button_grades == (1, 3, 4, 5)
    assert stored_ids(anki) == []
    assert (
        weights(anki)
        == anki.module("scheduler.networks.network_file")
        .shipped("calibrated")
        .weights["bias"]
        .ravel()
        .tolist()
    )
    study_and_hold_nothing_open(anki)

    switch_profile(anki, "renamed", rename_from="test")
    assert (anki.session.learning.files.folder, anki.session.settings) == (first, settings)
    assert stored_ids(anki) == first_log


def training_shows_progress_and_can_be_cancelled(anki):
    from aqt.qt import QFrame, QPushButton

    before = weights(anki)
    anki.session.save(anki.session.settings.overridden({"button_grades": {"hard": 2}}))
    banner = anki.mw.findChild(QFrame, "memaid_training")
    anki.wait(banner.isVisible, "training")
    banner.findChild(QPushButton).click()
    assert weights(anki) == before
    assert not banner.isVisible()
    study_and_hold_nothing_open(anki)


def study_despite_faults(anki, expected):
    anki.learnt()
    add_review(anki.col)
    add_review(anki.col)
    anki.study("Default")
    press(anki, 3)
    press(anki, 3)
    anki.learnt()
    messages = anki.messages()
    assert len(messages) == len(expected)
    assert all(any(words in text for text in messages) for words in expected)


def study_while_the_worker_is_held(anki):
    """However long MemAid's work takes, no answer waits for it."""
    anki.learnt()
    release, threads = threading.Event(), set()
    profile = anki.module("learning.profile").Profile
    follow = profile.follow

    def held_follow(*arguments, **options):
        threads.add(threading.current_thread())
        release.wait(100)
        return follow(*arguments, **options)

    profile.follow = held_follow
    for _ in range(3):
        add_review(anki.col)
        anki.study("Default")
        press(anki, 3)
    assert not anki.session.learning.worker.is_idle
    release.set()
    assert stored_ids(anki) == log_ids(anki.col)
    assert len(threads) == 1
    assert threading.main_thread() not in threads
