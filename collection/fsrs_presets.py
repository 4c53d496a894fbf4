"""The FSRS parameters that the person's presets hold."""

from __future__ import annotations

from anki.collection import Collection

from ..scheduler.evaluation.fsrs import as_version_6

_NEWEST_FIRST = ("fsrsParams6", "fsrsParams5", "fsrsWeights")


def read_preset_parameters(col: Collection) -> dict[int, list[float]]:
    """By preset, what Anki would use: the newest that it holds, or else the defaults."""
    return {
        preset["id"]: as_version_6(next(filter(None, map(preset.get, _NEWEST_FIRST)), []))
        for preset in col.decks.all_config()
    }
