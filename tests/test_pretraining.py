import sys

import numpy as np

from memaid.scheduler.history.trends import Trends
from memaid.scheduler.networks.calibrated.likelihood import log_loss
from memaid.scheduler.networks.network_file import read_network

from pretrain import __main__ as command
from pretrain import networks


def test_a_newcomer_can_pretrain_on_their_own_export(demo_col, demo_history, tmp_path, monkeypatch):
    (folder := tmp_path / "mine").mkdir()
    demo_col.export_collection_package(str(folder / "me.colpkg"), include_media=False, legacy=False)
    monkeypatch.setattr(
        sys, "argv", ["", "calibrated", str(folder), "--output", str(tmp_path / "n")]
    )
    answers, losses = demo_history.answers, []
    for steps in (1, 60):
        monkeypatch.setattr(networks, "STEPS", steps)
        command.main()
        rows = np.flatnonzero(answers.is_test)
        chances = read_network(tmp_path / "n").predict(demo_history, rows, Trends.of(answers))
        losses.append(log_loss(chances, answers.passed[rows]).mean())
    assert losses[1] < 0.98 * losses[0]  # it has fitted that file, which is no score of skill
