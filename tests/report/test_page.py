import csv
import json
from dataclasses import replace

import pytest

import vmtune
from tests.helpers import write_scene
from vmtune import write_report
from vmtune.outputs import claim
from vmtune.report.details import Details
from vmtune.report.pages import run_page
from vmtune.report.video import render

MARKUP = '=1+1 <img src=x onerror="alert(1)"></table>'
DRAWN = """charts => charts.map(chart =>
    [...chart.querySelectorAll('path, rect')].some(shape => shape.getBoundingClientRect().width > 5))"""


def rows(page, section):
    return [row.locator("td").all_inner_texts() for row in page.locator(f"{section} tr:has(td)").all()]


def check_drawn(page, least):
    drawn = page.eval_on_selector_all(".chart", DRAWN)
    assert len(drawn) >= least
    assert all(drawn)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_page_shows_the_figures_of_the_result_and_names_stay_text(opened, scene, tmp_path):
    scenes = [replace(scene, name=MARKUP), vmtune.simulate(seed=2, seconds=8, people=4)]
    result = vmtune.tune(scenes, tracker="sort", trials=40, folds=2, out=tmp_path)
    stored, page = json.loads((tmp_path / "result.json").read_text()), opened(tmp_path / "report.html")

    def cells(gain):
        return [f"{gain['baseline']:.2f}", f"{gain['tuned']:.2f}", f"{gain['gain']:+.2f}"]

    held = stored["held_out"]
    assert stored["reason"] in page.inner_text("h1")
    assert [*rows(page, "#gain")[0][1:], page.inner_text("#measured")] == cells(held)
    assert page.inner_text(".big") == f"{stored['forecast']['gain']:+.1f}"
    assert "{:+.1f} to {:+.1f}".format(*stored["forecast"]["interval"]) in page.inner_text("#forecast")
    assert page.inner_text("#interval") == "{:+.2f} to {:+.2f}".format(*held["interval"])
    assert [row[:4] for row in rows(page, "#cameras")] == [
        [c["name"], *cells(c["shared"])] for c in stored["cameras"]
    ]
    folds = sorted((fold["held_out"] for fold in stored["folds"]), key=lambda gain: gain["gain"])
    assert [row[1:4] for row in rows(page, "#folds")] == [*map(cells, folds)]
    settings = {row[0].split()[0]: row[2].split() for row in rows(page, "#settings")}
    age = stored["tuned"]["config"]["parameters"]["max_age"]
    assert settings["max_age"] == [str(age), f"{age / scene.fps:.2g}", "s"]
    true = [vmtune.evaluate(scene, trial.tracker.track(scene)) for trial in (result.baseline, result.tuned)]
    expected = [f"{true[0][name]:.1f} → {true[1][name]:.1f}" for name in ("IDF1", "MOTA", "HOTA")]
    assert [MARKUP, *expected] in [row[:4] for row in rows(page, "#labelled")]
    assert not page.locator("img, script").count()
    assert "estimate" not in page.inner_text("body")
    check_drawn(page, 5 + len(stored["ranges"]))


def test_labels_join_an_estimate_only_when_asked_and_outlive_the_scene(opened, cli, folder, tmp_path):
    cli(
        "tune",
        folder,
        "--tracker",
        "sort",
        "--objective",
        "est-idf1",
        "--trials",
        20,
        "--split",
        "none",
        "--out",
        "run",
    )
    report = tmp_path / "run/report.html"
    page = opened(report)
    assert page.inner_text("#gain .tag") == "estimate"
    assert not page.locator("#truth").count()
    assert "Clean: inside track" in page.inner_text("body")
    assert "Duplicated: between tracks" in page.inner_text("body")
    check_drawn(page, 6)

    cli("report", "run")
    true = vmtune.evaluate(folder, vmtune.track(folder, config=tmp_path / "run/best.yaml"))["IDF1"]
    assert opened(report).inner_text("#truth td:last-child") == f"{true:.2f}"
    before = report.read_text("utf-8")
    folder.rename(tmp_path / "moved")
    report.unlink()
    cli("report", "run")
    assert report.read_text("utf-8") == before


def test_events_and_fronts_are_drawn(opened, folder, tmp_path):
    (folder / "events.yaml").write_text("events:\n  east: {cross: [[480, 0], [480, 540]]}")
    goal = {"objective": "event-f1,idf1", "watch": "success-auc"}
    vmtune.tune(folder, tracker="sort", **goal, trials=20, split="none", out=tmp_path / "run")
    page = opened(tmp_path / "run/report.html")
    titles = page.locator("figcaption").all_inner_texts()
    assert {"Pareto front", "Events: precision and recall", "Success plot"} <= {*titles}
    assert rows(page, "figure.scroll")[0][0] == "east"


def test_a_study_has_a_page_that_links_to_its_runs(opened, cli, scene, tmp_path):
    write_scene(scene, tmp_path / "=a&b #1")
    write_scene(scene, tmp_path / "other")
    (tmp_path / "s.yaml").write_text(
        "scenes: ['=a&b #1', other]\ntrackers: [sort]\ntrials: 8\nsplits: [none]"
    )
    table = vmtune.study("s.yaml", out="study")
    (tmp_path / "study/report.html").unlink()
    cli("report", "study")
    page = opened(tmp_path / "study/report.html")
    assert [(row[0], row[3]) for row in rows(page, "#runs")] == [
        (r.scene, f"{r.gain:.2f}") for r in table.rows
    ]
    assert "=a&amp;b #1" in table._repr_html_()
    with (tmp_path / "study/table.csv").open(newline="") as file:
        assert next(csv.DictReader(file))["scene"] == "'=a&b #1"
    page.click("#runs a")
    assert page.title().startswith("=a&b #1")


@pytest.fixture
def filmed(scene, tmp_path):
    short = replace(scene.clip(0, 150), name="square")
    render(short, {"": short.labels}, claim(tmp_path / "film.mp4", "video"))
    return replace(short, footage=tmp_path / "film.mp4")


def test_pictures_are_shown_and_can_be_left_out(opened, cli, filmed, tmp_path):
    vmtune.tune(filmed, tracker="sort", trials=30, split="none", out="run")
    page = opened(tmp_path / "run/report.html")
    assert "Switches that tuning fixed" in page.inner_text("body")
    assert {*page.eval_on_selector_all("img", "all => all.map(image => image.naturalHeight)")} == {128}
    cli("report", "run", "--no-pictures")
    assert not any(b"jpeg" in path.read_bytes() for path in (tmp_path / "run").iterdir())


def test_a_video_plays(browser, scene, tmp_path):
    short = scene.clip(0, 20)
    vmtune.tune(short, tracker="sort", trials=3, split="none", out=tmp_path, report=False)
    assert not (tmp_path / "report.html").exists()
    _, video = write_report(tmp_path, scenes=short, video=True)
    (tmp_path / "play.html").write_text(f'<video muted autoplay src="{video.name}"></video>')
    page = browser.new_page(offline=True)
    page.goto((tmp_path / "play.html").as_uri())
    page.wait_for_function("document.querySelector('video').ended")
    seconds, shape = page.eval_on_selector("video", "v => [v.duration, v.videoWidth / v.videoHeight]")
    assert (seconds, shape) == pytest.approx((20 / scene.fps, 2 * scene.size[0] / scene.size[1]), rel=0.02)


def test_many_trials_and_cameras_make_a_small_page(scene, tmp_path):
    result = vmtune.tune([scene, scene], trials=10, split="none")
    large = result.model_copy(update={"trials": result.trials * 1000, "cameras": result.cameras * 50})
    assert len(run_page(large, Details(), tmp_path)) < 1_500_000


def test_lines_and_zones_are_drawn_with_their_names_and_directions(opened, folder, tmp_path):
    rules = {
        MARKUP: {"cross": [[480, 0], [480, 540]], "direction": "left"},
        "either": {"cross": [[480, 0], [480, 540]]},
        "door": {"enter": [[200, 0], [300, 0], [300, 540]]},
        "reverse": {"against": "up"},
    }
    (folder / "events.yaml").write_text(json.dumps({"events": rules}))
    vmtune.tune(
        folder, tracker="sort", objective="est-event-f1", trials=2, split="none", out=tmp_path / "run"
    )
    page = opened(tmp_path / "run/report.html")
    assert page.locator(".overlay text").all_text_contents() == [*rules]
    shapes = [own.get_attribute("points") for own in page.locator(".overlay polygon").all()]
    assert shapes[1:] == ["480.0,0.0 480.0,540.0", "200.0,0.0 300.0,0.0 300.0,540.0"]
    ways = page.eval_on_selector_all(
        ".overlay polyline",
        "all => all.map(({points: [a, b]}) => [Math.sign(b.x - a.x), Math.sign(b.y - a.y)])",
    )
    assert ways == [[-1, 0], [-1, 0], [1, 0], [0, 1]]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
