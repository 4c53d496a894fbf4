"""Whether Anki runs an FSRS whose formulas MemAid knows. A version shows in its parameters."""

from anki.collection import Collection
from anki.decks import DEFAULT_DECK_ID

# None, and those of FSRS 4.5, 5 and 6. Anki runs the earlier two with FSRS-6's formulas.
_KNOWN_LENGTHS = {0, 17, 19, 21}


def uses_known_fsrs(col: Collection) -> bool:
    """In every preset, and by default. Each new version has had a field of its own."""
    defaults = col.decks.get_deck_configs_for_update(DEFAULT_DECK_ID).defaults.config
    parameters = [
        value for field, value in defaults.ListFields() if field.name.startswith("fsrs_params")
    ]
    for preset in col.decks.all_config():
        parameters += [
            value
            for key, value in preset.items()
            if key.startswith("fsrsParams") and isinstance(value, list)
        ]
    return {len(numbers) for numbers in parameters} <= _KNOWN_LENGTHS
