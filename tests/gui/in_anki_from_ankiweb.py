"""Scenarios for the add-on as AnkiWeb delivers it: in a folder named after its number."""

import io
import sys
from pathlib import Path

from in_anki_at_home import text_in
from in_anki_phones import media_file
from in_anki_reviewer import press
from in_anki_windows import click, finished_text

from harness.anki_driver import Driver

FOLDER = "1234567890"
DECK = "Arithmetic"


def install(manager, addon):
    """What Anki's `download_and_install_addon` does once it has the file."""
    from_ankiweb = {
        "package": FOLDER,
        "name": "The listing's title",
        "mod": 1_800_000_000,
        "min_point_version": 250700,
        "max_point_version": 260900,
        "branch_index": 0,
    }
    assert manager.install(io.BytesIO(Path(addon).read_bytes()), manifest=from_ankiweb).compatible


def use_every_part_then_update(anki, addon):
    """Returns the version that Anki shows, numpy's place, and a due card's intervals."""
    from aqt.deckoptions import DeckOptionsDialog

    anki, manager = Driver(anki.mw, FOLDER), anki.mw.addonManager
    assert manager.allAddons() == [FOLDER]
    anki.learnt()

    anki.menu("Report")
    report = anki.window("ReportWindow")
    assert "95% confidence" in finished_text(anki, report)
    assert anki.js(report.web, "Object.keys(Chart.instances).length") > 0
    assert anki.js(report.web, "getComputedStyle(document.body).getPropertyValue('--paper')")
    report.reject()

    options = DeckOptionsDialog(anki.mw, anki.col.decks.by_name(DECK))
    assert "MemAid schedules" in anki.wait(
        lambda: text_in(anki, options.web, "memaid-options"), "the note in deck options", 20
    )
    options.require_close()

    anki.study(DECK)
    press(anki, 3)
    anki.mw.moveToState("deckBrowser")

    manager.configAction(FOLDER)()
    (settings := anki.window("SettingsDialog")).devices.phones.setChecked(True)
    click(settings, "Save")
    anki.wait(media_file(anki).exists, "the file for phones", 20)
    anki.learnt()
    card = anki.col.get_card(anki.col.find_cards(f"deck:{DECK} is:review -is:learn is:due")[0])
    days = anki.session.decide(card.id, anki.session.model).intervals.days[0].tolist()

    (learned,) = Path(manager.addonsFolder(FOLDER)).glob("user_files/*/calibrated.json")
    before = learned.read_bytes()
    install(manager, addon)
    assert learned.read_bytes() == before
    assert anki.messages() == []
    return {
        "version": manager.addon_meta(FOLDER).human_version,
        "numpy": sys.modules["numpy"].__file__,
        "phone file": str(media_file(anki)),
        "card": [card.id, DECK, card.reps, "review", card.ivl],
        "days": days,
    }
