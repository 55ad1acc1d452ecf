import json
import shutil
from dataclasses import replace

import pytest

import vmtune
from tests.helpers import write_scene
from vmtune.configs import config_text
from vmtune.metrics import IdentityCounts, find_overlaps


@pytest.fixture
def site(scene, tmp_path):
    """Two scenes, and the tracks of two settings for each."""
    scenes = {"east": scene.clip(0, 60), "west": scene.clip(60, 180)}
    for name, own in scenes.items():
        write_scene(own, tmp_path / "site" / name)
        for hits in (1, 5):
            vmtune.write_tracks(vmtune.Sort(min_hits=hits).track(own), tmp_path / f"hits{hits}/{name}.txt")
    return scenes


def test_one_scene_is_one_flat_object_with_everything(cli, site):
    printed = json.loads(cli("eval", "site/east", "--tracks", "hits1/east.txt", "--json"))
    assert all(1 < printed[name] <= 100 for name in ("HOTA", "MOTA", "IDF1", "MODA", "SFDA", "ATA", "link_f"))
    assert printed["N_MODA"] == pytest.approx(printed["MODA"])
    assert set(printed["curves"]) == {"precision", "success"}
    assert "rows" not in printed


def test_only_what_is_asked_for_is_shown_and_counted(cli, site, refused):
    command = ("eval", "site/east", "--tracks", "hits1")
    assert cli(*command).split()[1:4] == ["HOTA", "MOTA", "IDF1"]
    assert "SFDA" not in vmtune.evaluate("site/east", "hits1")
    assert "link_f" not in (shown := cli(*command, "--measures", "detection-lag,vace"))
    assert all(name in shown for name in ("detection_lag", "ATA"))
    assert "GIoU" in cli(*command, "--measures", "all")
    assert "detection-lag" in refused(*command, "--measures", "detection-lags")


def test_scenes_are_combined_by_their_counts(cli, site):
    printed = json.loads(cli("eval", "site", "--tracks", "hits1", "--json"))
    assert [row["scene"] for row in printed["rows"]] == ["east", "west", "combined"]
    total = sum(
        (
            IdentityCounts.of(find_overlaps(own.labels, vmtune.Sort(min_hits=1).track(own)))
            for own in site.values()
        ),
        IdentityCounts(),
    )
    assert printed["IDF1"] == pytest.approx(total.figures()["IDF1"])


def test_results_side_by_side(cli, site, tmp_path):
    (tmp_path / "five.yaml").write_text(config_text(vmtune.Sort(min_hits=5)))
    command = ("eval", "site", "--tracks", "hits1", "hits5", "--config", "five.yaml")
    printed = json.loads(cli(*command, "--json"))
    one, five, run = printed["rows"][-3:]
    assert list(printed) == ["rows"]
    assert one["detection_lag"] < five["detection_lag"] == run["detection_lag"]
    assert run["frames_per_second"] > 0
    assert cli(*command).split("limited most by")[0].count("hits5") == 3


def test_several_scenes_need_tracks_for_each(refused, site, tmp_path):
    assert "folder" in refused("eval", "site", "--tracks", "hits1/east.txt")
    (tmp_path / "hits1/west.txt").unlink()
    assert "west.txt" in refused("eval", "site", "--tracks", "hits1")


def test_without_labels_there_are_estimates_and_suspects(cli, scene, folder, tmp_path):
    shutil.rmtree(folder / "gt")
    vmtune.write_tracks(vmtune.Sort(min_hits=1).track(replace(scene, labels=None)), tmp_path / "tracks.txt")
    printed = json.loads(cli("eval", folder, "--tracks", "tracks.txt", "--json"))
    assert {"SQE", "est-IDF1", "estimated"} <= printed.keys()
    assert not {"HOTA", "MOTA", "IDF1"} & printed.keys()
    assert set(printed["suspects"][0]) == {"kind", "ids", "first_frame", "last_frame"}
    assert "suspect" in cli("eval", folder, "--tracks", "tracks.txt")
