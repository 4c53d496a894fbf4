"""Pre-trains a network, and writes it as a file that Import Network and `--network` take."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from memaid.scheduler.errors import InputError
from memaid.scheduler.history.log import Snapshot
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.networks.classic import Classic
from memaid.scheduler.networks.network import Network
from memaid.scheduler.networks.network_file import shipped_path, write_network
from memaid.scheduler.settings import NETWORKS, Settings

from pretrain.logs import log_paths, read_learner
from pretrain.networks import pretrain_calibrated, pretrain_classic

_FEWEST_REVIEWS = 50


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m pretrain", description=__doc__)
    parser.add_argument("network", choices=NETWORKS)
    parser.add_argument(
        "logs", type=Path, nargs="?", help="a folder of collections, exports or logs"
    )
    parser.add_argument("--output", type=Path, help="default: the shipped file")
    parser.add_argument("--credit", default="", help="a sentence on where the data came from")
    options = parser.parse_args()
    network: Network
    if options.network == Classic.kind:
        network = pretrain_classic()
    elif options.logs:
        network = pretrain_calibrated([_with_reviews(path) for path in log_paths(options.logs)])
    else:
        parser.error("the calibrated network needs a folder of collections, exports or logs")
    write_network(options.output or shipped_path(network.kind), network, Settings(), options.credit)


def _with_reviews(path: Path) -> Snapshot:
    snapshot = read_learner(path)
    if read_history(snapshot, Settings()).answers.is_test.sum() < _FEWEST_REVIEWS:
        raise InputError(
            f"{path.name} has fewer than {_FEWEST_REVIEWS} reviews. "
            "Export a deck with its scheduling information, or take the file out."
        )
    return snapshot


if __name__ == "__main__":
    try:
        main()
    except (InputError, OSError) as error:
        sys.exit(f"pretrain: {error}")
