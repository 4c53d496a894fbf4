"""Anki's reads and writes. Knows nothing of Qt."""

import anki.collection  # noqa: F401  # Anki's modules import each other, and this must come first
