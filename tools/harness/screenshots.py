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
    for tab, name in enumerate(("settings", "settings-days", "settings-decks")):
        window.tabs.setCurrentIndex(tab)
        anki.screenshot(f"{folder}/{name}.png", window)
    window.reject()

    report(anki, folder)

    moves(anki, folder)


def moves(anki: Driver, folder: str) -> None:
    for menu in ("Reschedule", "Postpone", "Advance", "Exams", "Hand Back to Anki"):
        anki.menu(menu)
        name = menu.removesuffix(" to Anki").replace(" ", "")
        window = anki.window(f"{name}Dialog")
        anki.learnt()
        anki.screenshot(f"{folder}/{name.lower()}.png", window)
        window.reject()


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
