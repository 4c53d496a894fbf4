"""Export Network, Import Network, Reset Network and Export Samples."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from aqt.qt import QFileDialog, QStandardPaths
from aqt.utils import tooltip

from ...learning.changes import Change
from ...learning.profile import Profile
from ...learning.sample_csv import write_samples
from ...scheduler.errors import InputError
from ...scheduler.model import Model
from ...scheduler.networks.network_file import read_network, write_network
from ..profile.session import Session
from ..shared.notices import show_message

_NETWORK_FILES = "MemAid network (*.json)"


def export_network(session: Session) -> None:
    def write(_profile: Profile, model: Model, path: Path) -> None:
        write_network(path, model.policy.network, model.settings)

    name = f"memaid-{session.settings.network}.json"
    _export(session, "Export Network", name, _NETWORK_FILES, write)


def export_samples(session: Session) -> None:
    def write(profile: Profile, model: Model, path: Path) -> None:
        write_samples(path, profile.history(), profile.records, model.settings)

    _export(session, "Export Samples", "memaid-samples.csv", "Table (*.csv)", write)


def import_network(session: Session) -> None:
    name, _ = QFileDialog.getOpenFileName(
        session.mw, "Import Network", str(_documents()), _NETWORK_FILES
    )
    if not name:
        return

    def adopt(profile: Profile, _model: Model) -> tuple[str, Path]:
        network = read_network(Path(name))
        return network.kind, profile.start_from(network.kind, network)

    def done(result: tuple[str, Path]) -> None:
        kind, kept = result
        if not session.save(replace(session.settings, network=kind)):
            return
        text = (
            f"MemAid now uses the imported {kind} network. The one it replaced is kept as {kept}."
        )
        show_message(session.mw, text, is_warning=False)

    refusal = _refusal(session, "Nothing was imported.")
    session.learning.run(adopt, done, refusal, assume=Change.ANYTHING)


def reset_network(session: Session, kind: str, then: Callable[[], object]) -> None:
    def done(kept: Path) -> None:
        session.learning.resume_training()
        text = (
            f"The {kind} network is learning afresh from your history. The old one is "
            f"kept as {kept}."
        )
        # The Settings dialog is modal, and would block a box that is not its own.
        show_message(session.mw.app.activeModalWidget() or session.mw, text, is_warning=False)
        then()

    refusal = _refusal(session, "The network was not reset.")
    session.learning.run(
        lambda profile, _: profile.start_from(kind, None), done, refusal, assume=Change.ANYTHING
    )


def _export(
    session: Session,
    title: str,
    name: str,
    kinds: str,
    write: Callable[[Profile, Model, Path], None],
) -> None:
    chosen, _ = QFileDialog.getSaveFileName(session.mw, title, str(_documents() / name), kinds)
    if chosen:
        session.learning.run(
            lambda profile, model: write(profile, model, Path(chosen)),
            lambda _: tooltip("Exported.", parent=session.mw),
            _refusal(session, "Nothing was exported."),
            assume=Change.ANYTHING,
        )


def _refusal(session: Session, outcome: str) -> Callable[[Exception], None]:
    def refuse(error: Exception) -> None:
        if isinstance(error, InputError | OSError):
            show_message(session.mw, f"{outcome} {error}")
        else:
            session.report_fault(error)

    return refuse


def _documents() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
