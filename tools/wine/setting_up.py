"""Fills the cache with Wine, Windows Python and the packages that the tests need."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path

from .sandbox import CHECKOUT, Sandbox

PYTHON = r"C:\venv\Scripts\python.exe"
_DEBIAN = "trixie"  # the Wine of Debian 12 lacks a library that Anki needs
_CONDA_PACKAGES = ("python=3.13", "nodejs=22")  # the Python of official Anki


def set_up(sandbox: Sandbox) -> None:
    """A step runs if it has never finished, or if what it is made from has changed."""
    project = (CHECKOUT / "pyproject.toml").read_text(encoding="utf-8")
    steps: list[tuple[str, str, Callable[[Sandbox], None]]] = [
        ("debian", _DEBIAN, _install_wine),
        ("python", " ".join(_CONDA_PACKAGES), _install_python),
        ("prefix", PYTHON, _create_windows),
        ("packages", project, _install_packages),
    ]
    made_from = ""
    for name, source, step in steps:
        made_from += source
        record = sandbox.cache / f"{name}.done"
        if not record.exists() or record.read_text(encoding="utf-8") != made_from:
            print(f"Setting up {name} in {sandbox.cache}", flush=True)
            step(sandbox)
            record.write_text(made_from, encoding="utf-8")


def _install_wine(sandbox: Sandbox) -> None:
    folder = sandbox.cache / "debian"
    as_root = ["sudo"] if os.geteuid() else []
    ask_apt = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirror = subprocess.check_output(ask_apt, text=True).split()[:1]  # else debootstrap's own
    options = ["--variant=minbase", "--include=wine,wine64,tzdata", "--force-check-gpg"]
    subprocess.run([*as_root, "rm", "-rf", "--one-file-system", folder], check=True)
    subprocess.run([*as_root, "debootstrap", *options, _DEBIAN, folder, *mirror], check=True)


def _install_python(sandbox: Sandbox) -> None:
    shutil.rmtree(folder := sandbox.cache / "python", ignore_errors=True)
    # Debian has no conda client, and PyPI has this one.
    with tempfile.TemporaryDirectory() as client:
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--target", client]
        subprocess.run([*pip, "py-rattler==0.30.0"], check=True)
        script = Path(__file__).with_name("from_conda_forge.py")
        command = [sys.executable, str(script), str(folder), *_CONDA_PACKAGES]
        subprocess.run(command, env=os.environ | {"PYTHONPATH": client}, check=True)


def _create_windows(sandbox: Sandbox) -> None:
    shutil.rmtree(sandbox.cache / "prefix", ignore_errors=True)
    (sandbox.cache / "home").mkdir(exist_ok=True)
    sandbox.run(r"Z:\cache\python\python.exe", "-m", "venv", r"C:\venv")


def _install_packages(sandbox: Sandbox) -> None:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["dev"]
    # Later releases of Qt need a system library that Wine lacks, icuuc.dll.
    wanted = [requirement.replace("aqt[qt]", "aqt[qt69]") for requirement in wanted]
    pip = (PYTHON, "-m", "pip", "install", "--quiet")
    sandbox.run(*pip, *wanted)
    sandbox.run(*pip, "--no-deps", "--editable", ".")
