"""The page in a real browser, against a server that the test starts on loopback."""

import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from threading import Thread

import pytest

from tests.helpers import write_scene
from vmtune.formats.answers import AnswerFile
from vmtune.loading import find_scenes
from vmtune.review.opening import open_sitting
from vmtune.review.server import make_app, open_server
from vmtune.simulation.rendering import render

NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def filmed(scene, tmp_path_factory):
    folder = write_scene(scene, tmp_path_factory.mktemp("review") / "square")
    render(scene, folder / "video.mp4")
    return replace(find_scenes([folder])[0], name=NAME)


@pytest.fixture
def files(filmed, tmp_path):
    return replace(filmed, answers=tmp_path / "answers.csv")


@contextmanager
def serving(files):
    server, address = open_server(open_sitting([files]), 0)
    Thread(target=server.serve_forever, args=(0.01,)).start()
    yield address
    server.shutdown()


@pytest.fixture
def tab(browser):
    """Opens an address at a phone's width. The page may raise nothing, and ask for nothing elsewhere."""
    context, faults = browser.new_context(viewport={"width": 360, "height": 740}, has_touch=True), []

    def open_tab(address):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent.url))
        page.goto(address)
        page.wait_for_selector("body[data-turn]")
        return page

    yield open_tab
    context.close()
    assert not faults


def after(page, action, *arguments):
    turn = page.get_attribute("body", "data-turn")
    action(*arguments)
    page.wait_for_selector(f"body:not([data-turn='{turn}'])")
    return page.inner_text("#views")


def saved(files):
    return [answer.value for answer in AnswerFile(files.answers).answers()]


def test_answering_by_key_and_touch_undo_and_reloading(tab, files):
    with serving(files) as address:
        page = tab(address)
        assert NAME in page.inner_text("#camera")
        second = after(page, page.keyboard.press, "u")
        after(page, page.tap, "#no")
        assert saved(files) == [None, 0]
        assert after(page, page.keyboard.press, "z") == second
        assert saved(files) == [None]
        page.reload()
        page.wait_for_selector("body[data-turn]")
        assert (page.inner_text("#views"), page.inner_text("#answered")) == (second, "1 answered")
        after(page, page.keyboard.press, "y")
        assert saved(files) == [None, 1]
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_clicks_count_the_missed_objects_and_the_range_narrows(tab, files):
    with serving(files) as address:
        page = tab(address)
        while not page.is_visible("#counter"):
            after(page, page.keyboard.press, "u")
        shown = int(page.input_value("#count"))
        for x in (5, 40, 80, 40):  # the second click on a mark takes it back
            page.tap("canvas", position={"x": x, "y": 3})
        page.keyboard.press("-")
        after(page, page.keyboard.press, "Enter")
        assert saved(files)[-1] == shown + 1
        page.wait_for_selector(f".name:has-text('{len(saved(files))} answers')")
        now, unaided = (
            page.eval_on_selector(part, "bar => parseFloat(bar.style.width)") for part in (".now", ".unaided")
        )
        assert now < unaided


def test_a_second_tab_cannot_answer_a_question_that_has_passed(tab, files):
    with serving(files) as address:
        first, second = tab(address), tab(address)
        shown = after(first, first.keyboard.press, "y")
        assert after(second, second.keyboard.press, "n") == shown
        assert "another tab" in second.inner_text("#problem")
        assert saved(files) == [1]


def test_a_killed_server_loses_nothing_and_the_page_says_so(tab, folder):
    words = [sys.executable, "-u", "-m", "vmtune", "review", folder, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = tab(re.search(r"http://127\.0\.0\.1:\S+", server.stdout.readline())[0])
            shown = after(page, page.keyboard.press, "n")
            assert (
                page.evaluate(
                    "new Set(document.querySelector('canvas').getContext('2d').getImageData(0, 0, 600, 600).data).size"
                )
                > 4
            )
        finally:
            server.kill()
    page.keyboard.press("y")
    assert "vmtune has stopped" in page.wait_for_selector("#problem").inner_text()
    (files,) = find_scenes([folder])
    assert saved(files) == [0]
    with serving(files) as address:
        assert tab(address).inner_text("#views") == shown


def test_the_server_needs_its_token_and_its_own_host_and_sound_answers(files):
    client = make_app(open_sitting([files]), "secret").test_client()
    question = client.get("/secret/state").json["question"]
    assert client.get(f"/secret/{question['views'][0]['picture']}").data.startswith(b"\xff\xd8")
    assert "default-src 'none'" in client.get("/secret/").headers["Content-Security-Policy"]
    for address in (
        "/",
        "/state",
        "/wrong/state",
        "/secret/server.py",
        "/secret/../secret.txt",
        "/secret/picture/99",
    ):
        assert client.get(address).status_code == 404
    assert client.get("/secret/state", headers={"Host": "other.test"}).status_code == 400
    assert client.post("/secret/answer", data='{"turn": 0, "value": 1}').status_code == 415
    for value in (2, -1, "yes", 0.5):
        assert client.post("/secret/answer", json={"turn": 0, "value": value}).status_code == 400
    assert not files.answers.exists()


def test_rows_that_another_program_adds_are_kept_and_never_undone(files):
    sitting = open_sitting([files])
    sitting.answer(0, 1)
    files.answers.write_text(files.answers.read_text() + "count,5,,,,,,,,,,7\n")
    assert (
        "changed by another program"
        in make_app(sitting, "t").test_client().post("/t/undo", json={"turn": 1}).json["problem"]
    )
    sitting.answer(1, None)
    assert saved(files) == [1, 7, None]
