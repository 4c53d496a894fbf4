"""`memaid release`: the add-on for all platforms, a small one for each, and their checksums."""

from __future__ import annotations

import hashlib
from pathlib import Path

from ..bundled_numpy import archive_name
from ..scheduler.errors import InputError
from ..scheduler.files import write_atomically
from .package import ANKI_PYTHON, PLATFORMS, build, fetch_numpy
from .version import VERSION


def release(folder: Path) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file. A release is several files, so name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    archives = fetch_numpy({(ANKI_PYTHON, platform) for platform in PLATFORMS})
    contents = {"all": archives}
    for platform in PLATFORMS:
        name = archive_name(ANKI_PYTHON, platform)
        contents[platform] = {name: archives[name]}
    checksums = []
    for platform, numpy_archives in contents.items():
        build(addon := folder / f"memaid-{VERSION}-{platform}.ankiaddon", numpy_archives)
        checksums.append(f"{hashlib.sha256(addon.read_bytes()).hexdigest()}  {addon.name}\n")
    write_atomically(folder / "SHA256SUMS", "".join(checksums).encode())
