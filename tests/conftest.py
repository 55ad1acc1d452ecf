import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import vmtune
from tests.helpers import SHARED, write_scene
from vmtune.cache import cache_folder
from vmtune.cli import main
from vmtune.linking.warming import compiling_meanwhile

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
CLOSED = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def pytest_sessionstart(session):
    """Each worker would otherwise compile the whole engine for itself."""
    if session.config.getoption("numprocesses", None):
        with compiling_meanwhile():
            pass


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
    return vmtune.simulate(seed=1, seconds=12, people=6)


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


@pytest.fixture
def cluster(tmp_path):
    """A scheduler's address, and its two workers. They run in a folder from which no scene can be found."""
    distributed = pytest.importorskip("distributed")
    home = tmp_path / "elsewhere"
    home.mkdir()
    (home / "kernels").symlink_to(cache_folder("kernels"))
    environment = os.environ | {
        "PYTHONPATH": str(Path(vmtune.__file__).parents[1]),
        "VMTUNE_CACHE": str(home),
    }
    with ExitStack() as stack:

        def start(program, *options):
            command = [sys.executable, "-m", f"distributed.cli.{program}", *LOOPBACK, *options]
            command += ["--scheduler-file", "scheduler.json"]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("dask_scheduler", "--port", "0")
        crew = [
            start("dask_worker", "--no-nanny", "--nthreads", "1", "--local-directory", ".") for _ in range(2)
        ]
        for _ in range(600):
            if (home / "scheduler.json").exists() and (
                text := (home / "scheduler.json").read_text()
            ).endswith("}"):
                break
            time.sleep(0.1)
        address = json.loads(text)["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, crew
