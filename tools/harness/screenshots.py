"""Takes the manual's screenshots in real Anki, on the demo's generated collection."""

from __future__ import annotations

import argparse
import shutil
import tempfile
from pathlib import Path

from memaid.cli.demo_collection import create_demo_collection
from memaid.cli.package import build

from harness.anki_driver import Driver
from harness.real_anki import RealAnki


def tour(anki: Driver, folder: str, dark: bool, deck: str) -> None:
    from aqt.theme import Theme

    anki.mw.set_theme(Theme.DARK if dark else Theme.LIGHT)
    anki.mw.resize(640, 340)
    anki.learnt()
    anki.hooks._welcome.close()
    anki.study(deck)
    while anki.mw.reviewer.card.lapses != 1 or anki.mw.reviewer.card.ivl < 10:
        anki.show_answer()
        anki.answer(3)
    anki.show_answer()
    anki.screenshot(f"{folder}/reviewer.png")

    window = anki.session.show_window(anki.module("gui.report.card_window").CardWindow)
    window.explain(anki.mw.reviewer.card.id, None)
    window.resize(800, 980)
    anki.screenshot(f"{folder}/card.png", window)
    window.reject()

    anki.menu("Settings")
    window = anki.window("SettingsDialog")
    anki.learnt()
    for tab, name in enumerate(("settings", "settings-devices", "settings-decks")):
        window.tabs.setCurrentIndex(tab)
        anki.screenshot(f"{folder}/{name}.png", window)
    window.reject()

    report(anki, folder)
    plan(anki, folder, deck)
    for menu, name, file in (
        ("Study Extra", "ExtraDialog", "study-extra"),
        ("Hand Back to Anki", "HandBackDialog", "hand-back"),
    ):
        anki.menu(menu)
        window = anki.window(name)
        anki.learnt()
        anki.screenshot(f"{folder}/{file}.png", window)
        window.reject()


def plan(anki: Driver, folder: str, deck: str) -> None:
    col = anki.col
    col.tags.bulk_add(sorted(col.find_notes(f'"deck:{deck}"'))[::3], "midterm")
    anki.mw.moveToState("deckBrowser")
    anki.menu("Plan")
    window = anki.window("PlanWindow")
    controls = window.controls
    controls.minutes.setValue(15)
    window.add_exam(anki.module("collection.searches").Scope(search="tag:midterm"))
    controls.exams.name.setText("Midterm")
    controls.exams.day.setDate(controls.exams.day.minimumDate().addDays(20))
    controls.days_off.add.click()
    controls.days_off.first.setDate(first := controls.days_off.first.date().addDays(7))
    controls.days_off.last.setDate(first.addDays(2))
    controls.exams.name.setFocus()
    anki.previewed(window, "Cards known in a year")
    anki.screenshot(f"{folder}/plan.png", window)
    anki.js(window.web, "document.querySelectorAll('.verdict')[1].scrollIntoView()")
    anki.screenshot(f"{folder}/plan-retention.png", window)
    window.confirm.click()
    anki.learnt()
    anki.mw.resize(640, 460)
    anki.focus()
    anki.learnt()
    anki.screenshot(f"{folder}/deck-list.png")


def report(anki: Driver, folder: str) -> None:
    anki.menu("Report")
    window = anki.window("ReportWindow")
    anki.wait(
        lambda: "cost" in (text := anki.text_of(window.web)) and "Working" not in text, "the report"
    )
    window.resize(860, 780)
    anki.screenshot(f"{folder}/report.png", window)
    anki.js(window.web, "document.querySelectorAll('details').forEach(fold => fold.open = true)")
    window.resize(860, anki.js(window.web, "document.body.scrollHeight") + 60)
    anki.pause(1.5)  # so tall a page is slow to paint
    anki.screenshot(f"{folder}/report-whole.png", window)
    window.reject()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--scale", default="1", help="2 for a high-DPI screen")
    parser.add_argument("--collection", type=Path, help="use a copy of this one")
    parser.add_argument("--deck", default="Arithmetic", help="the deck to study")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        build(addon := Path(scratch, "memaid.ankiaddon"), {})
        anki = RealAnki.installed(Path(scratch, "base"), addon)
        anki.variables = {"QT_SCALE_FACTOR": options.scale}
        if options.collection:
            shutil.copyfile(options.collection, anki.collection)
        else:
            create_demo_collection(anki.collection)
        anki.run(tour, options.folder.resolve(), options.dark, options.deck)


if __name__ == "__main__":
    main()
