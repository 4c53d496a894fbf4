"""The version is written only in manifest.json, where Anki reads it."""

# setuptools runs this file on its own, so it cannot import from the package.
import json
from pathlib import Path

_MANIFEST = Path(__file__).resolve().parent.with_name("manifest.json")
VERSION: str = json.loads(_MANIFEST.read_bytes())["human_version"]
