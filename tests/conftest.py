import shutil

import pytest

from tests.helpers import SHARED, write_scene
from vmtune import simulate
from vmtune.cli import main

CLOSED = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(autouse=True)
def own_receipts(tmp_path_factory, monkeypatch):
    """Tests leave no memory of their outputs in the user's cache."""
    receipts = tmp_path_factory.getbasetemp() / "receipts"
    receipts.mkdir(exist_ok=True)
    monkeypatch.setattr("vmtune.outputs.cache_folder", lambda name: receipts)


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the real footage in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def scene():
    return simulate(seed=1, seconds=12, people=6)


@pytest.fixture
def folder(scene, tmp_path):
    """The simulated scene, as a MOTChallenge folder."""
    return write_scene(scene, tmp_path / "square")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder, and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return run


@pytest.fixture
def refused(cli):
    """Runs a command that must fail, and returns its one line."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            cli(*arguments)
        assert stop.value.code.startswith("error: ")
        assert "\n" not in stop.value.code
        return stop.value.code

    return run


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=CLOSED)
