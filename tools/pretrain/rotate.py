"""Pre-trains, for each log, a network that has never seen it, as OUTPUT/NAME.json.

Benchmarks on real logs start from these, never from the add-on's own weights.
"""

from __future__ import annotations

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from memaid.scheduler.networks.calibrated.network import Calibrated
from memaid.scheduler.networks.network_file import read_network, write_network
from memaid.scheduler.settings import Settings

from pretrain.logs import log_paths, read_learner
from pretrain.networks import pretrain_calibrated


def start_path(starts: Path, log: Path) -> Path:
    return starts / f"{log.name.removesuffix('.csv.gz')}.json"


def read_start(starts: Path, log: Path) -> Calibrated:
    network = read_network(start_path(starts, log))
    assert isinstance(network, Calibrated)
    return network


def logs_and_starts(description: str | None) -> tuple[list[Path], Path]:
    """The command line of a benchmark on real logs."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("logs", type=Path, help="a folder of logs")
    parser.add_argument(
        "starts", type=Path, help="the folder of networks that pretrain.rotate writes"
    )
    options = parser.parse_args()
    return log_paths(options.logs), options.starts


def _leave_out(logs: list[Path], starts: Path, left_out: Path) -> None:
    network = pretrain_calibrated([read_learner(log) for log in logs if log != left_out])
    write_network(start_path(starts, left_out), network, Settings())


def main() -> None:
    logs, starts = logs_and_starts(__doc__)
    starts.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(_leave_out, logs, starts), logs))


if __name__ == "__main__":
    main()
