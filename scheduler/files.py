"""Reading and writing whole files, so that none stays open or is left half written."""

import json
import os
from pathlib import Path

from .errors import InputError


def read_limited(path: Path, *, megabytes: int) -> bytes:
    limit = megabytes * 1_000_000
    with path.open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{path.name} is larger than the limit of {megabytes} MB.")
    return content


def read_json(path: Path, *, megabytes: int) -> object:
    content = read_limited(path, megabytes=megabytes)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid JSON ({error}).") from error


def unfinished_path(path: Path) -> Path:
    """Anki's media sync passes over a name with brackets. It fails if a file comes and goes."""
    return path.with_name(path.name + ".[unfinished]")


def write_atomically(path: Path, content: bytes) -> None:
    """After a kill or a full disk, `path` holds either its old content or the new."""
    unfinished = unfinished_path(path)
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from error
