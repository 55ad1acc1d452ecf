"""The field cases that are a matter of format, under default options."""

import pytest

SIZE = "--size", "1280x720"


@pytest.mark.parametrize(
    ("case", "labels", "tracks", "options"),
    [
        ("cvat-video", "annotations.xml", "tracks.txt", ()),
        ("label-studio", "export.json", "tracks.txt", SIZE),
        ("masks", "gt.txt", "seg", SIZE),
    ],
)
def test_perfect_tracks_score_100(shared, cli, case, labels, tracks, options):
    folder = shared / "field-cases" / case
    said = cli("eval", "--labels", folder / labels, "--tracks", folder / tracks, *options)
    assert said.split()[-7:][:6].count("100.00") == 5


def test_one_file(shared, refused):
    assert "many frames" in refused("check", "--detections", shared / "field-cases/one-file/det", *SIZE)
