import os
import shutil
import socket
import sys
import time

import pytest
from anki.collection import Collection

from memaid.cli.demo_collection import create_demo_collection
from memaid.cli.package import build
from memaid.collection.private_copy import open_copy
from memaid.collection.review_log import read_snapshot
from memaid.scheduler.history.reading import read_history
from memaid.scheduler.settings import Settings

from harness.real_anki import RealAnki
from harness.sync_server import running_server

# Puts local time near 16:00, so that no test meets the day's rollover at 04:00.
# On Windows, Anki takes the zone from the system alone.
if sys.platform != "win32":
    os.environ["TZ"] = f"NOON{time.gmtime().tm_hour - 16:+d}"
    time.tzset()
os.environ["OPENBLAS_NUM_THREADS"] = "1"
os.environ["PYTHONIOENCODING"] = "utf-8"  # pytest reads what a child process prints as that


def pytest_addoption(parser):
    parser.addoption(
        "--no-web-view", action="store_true", help="skip each test that opens Anki's main window"
    )


@pytest.fixture(autouse=True)
def _skip_at_the_main_window(request, monkeypatch):
    if request.config.getoption("--no-web-view"):
        monkeypatch.setattr(RealAnki, "run", lambda *_, **__: pytest.skip("needs a web view"))


@pytest.fixture
def col(tmp_path):
    collection = Collection(str(tmp_path / "collection.anki2"))
    yield collection
    collection.close()


@pytest.fixture(scope="session")
def demo_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "collection.anki2"
    create_demo_collection(path)
    return path


@pytest.fixture
def demo_col(demo_path, tmp_path):
    collection = Collection(str(shutil.copyfile(demo_path, tmp_path / "sample.anki2")))
    yield collection
    collection.close()


@pytest.fixture(scope="session")
def demo_snapshot(demo_path):
    with open_copy(demo_path) as collection:
        return read_snapshot(collection)


@pytest.fixture(scope="session")
def demo_history(demo_snapshot):
    return read_history(demo_snapshot, Settings())


@pytest.fixture(scope="session")
def addon(tmp_path_factory):
    """Without numpy, which the Python of these tests has."""
    path = tmp_path_factory.mktemp("addon") / "memaid.ankiaddon"
    build(path, {})
    return path


@pytest.fixture
def anki(addon, tmp_path):
    return RealAnki.installed(tmp_path / "base", addon)


@pytest.fixture
def demo_anki(anki, demo_path):
    shutil.copyfile(demo_path, anki.collection)
    return anki


@pytest.fixture
def server(tmp_path):
    with running_server(tmp_path / "server") as url:
        yield url


@pytest.fixture
def stopped_server():
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))  # ours, and never listening
        yield f"http://127.0.0.1:{refusing.getsockname()[1]}/"
