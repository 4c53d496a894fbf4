"""The network file: versioned JSON, described in docs/network-file.md."""

from __future__ import annotations

import json
import math
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np

from ..errors import InputError
from ..files import read_json, write_atomically
from ..settings import Settings
from ..table import Floats
from .calibrated.network import Calibrated
from .classic import Classic
from .network import Network, TrainingRecord

FORMAT = "memaid-network"
VERSION = 1
LARGEST_FILE_MB = 5
_LARGEST_WEIGHT = 1000  # trained weights stay far below; larger ones could overflow
_KINDS: dict[str, type[Network]] = {"calibrated": Calibrated, "classic": Classic}


class NewerFileError(InputError):
    """The file is probably sound, but a later MemAid wrote it."""


def shipped_path(kind: str) -> Path:
    return Path(__file__).with_name("weights") / f"{kind}.json"


@cache
def shipped(kind: str) -> Network:
    return read_network(shipped_path(kind))


def write_network(path: Path, network: Network, settings: Settings, credit: str = "") -> None:
    config = settings.to_config()
    record = network.record
    document = {
        "format": FORMAT,
        "version": VERSION,
        "network": network.kind,
        **({"credit": credit} if credit else {}),
        **network.layout,
        "settings": {k: config[k] for k in ("button_grades", "grade_factors", "desired_retention")},
        "learned": {
            "until": record.until,
            "answers": record.answers,
            "lesson": record.fingerprint,
            "start": record.start,
        },
        **({"level": network.level} if network.level != 1 else {}),
        **({"level_rule": network.level_rule} if network.level_rule else {}),
        "weights": {name: array.tolist() for name, array in network.weights.items()},
    }
    lines = (f" {json.dumps(k)}: {json.dumps(v, allow_nan=False)}" for k, v in document.items())
    write_atomically(path, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def read_network(path: Path) -> Network:
    document = read_json(path, megabytes=LARGEST_FILE_MB)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path.name} is not a MemAid network file.")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise NewerFileError(f"{path.name} comes from a newer MemAid. Update the add-on to use it.")
    try:
        if version != VERSION:
            raise ValueError("its version is missing or unknown")
        if (kind := _KINDS.get(str(document.get("network")))) is None:
            raise ValueError("it names neither the calibrated nor the classic network")
        # The formulas beside the names are for people, and may be worded otherwise.
        if _input_names(document.get("inputs")) != _input_names(kind.layout["inputs"]):
            raise ValueError(f"its inputs are not those of the {kind.kind} network")
        if not isinstance(weights := document.get("weights"), dict):
            raise ValueError("it has no weights")
        arrays = {name: _array(weights.get(name), name, s) for name, s in kind.shapes.items()}
        level = _level(document.get("level", 1))
        if type(level_rule := document.get("level_rule", 0)) is not int:
            raise ValueError("its level_rule is not a whole number")
        return kind(arrays, _record(document.get("learned")), level, level_rule)
    except ValueError as error:
        raise InputError(f"{path.name} is damaged: {error}.") from error


def _input_names(inputs: object) -> list[object]:
    listed = inputs if isinstance(inputs, list) else []
    return [one.get("name") if isinstance(one, dict) else None for one in listed]


def _array(value: object, name: str, shape: tuple[int, ...]) -> Floats:
    # numpy sees only checked numbers: given one long string, it makes every element that long.
    items: list[Any] = [value]
    for length in shape:
        rows = [row for row in items if isinstance(row, list) and len(row) == length]
        items = [item for row in rows for item in row]
    numbers = [item for item in items if type(item) in (int, float)]
    if len(numbers) != math.prod(shape):
        raise ValueError(f"the weights {name!r} are not {' × '.join(map(str, shape))} numbers")
    if not all(abs(number) <= _LARGEST_WEIGHT for number in numbers):
        raise ValueError(f"the weights {name!r} are not all finite and within ±{_LARGEST_WEIGHT}")
    return np.array(numbers, np.float64).reshape(shape)


def _level(value: object) -> float:
    if type(value) not in (int, float) or not 0.1 <= cast(float, value) <= 10:
        raise ValueError("its level is not a number from 0.1 to 10")
    return float(cast(float, value))


def _record(value: object) -> TrainingRecord:
    match value:
        case {"until": int(until), "answers": int(answers), "lesson": str(fingerprint), **rest} if (
            0 <= until < 2**63 and answers >= 0
        ):
            start = rest.get("start")
            return TrainingRecord(until, answers, fingerprint, start if type(start) is int else 0)
    raise ValueError("its record of training is incomplete")
