import json
from zipfile import ZipFile

import numpy as np
import pytest

from tests.helpers import frames_of
from vmtune import Adaptive, BotSort, DeepSort, InputError, Jde, Motdt, OcSort, Sort, make_tracker
from vmtune.trackers.core.checkpoint import HEADER
from vmtune.trackers.core.conditions import Conditions

BOX = [[10, 10, 20, 40]]


@pytest.mark.parametrize(
    "tracker",
    [
        Adaptive(),
        Adaptive(delay=2, tuned_for=Conditions(class_number=1)),
        Sort(max_age=2, max_coast=8, relink_wait=60),
        DeepSort(budget=5),
        BotSort(max_cosine=0.5),
        OcSort(look_back=5),
        Motdt(),
        Jde(),
        make_tracker("tracktrack", "ultralytics").changed(with_reid=True),
    ],
    ids=lambda tracker: tracker.name,
)
def test_restarts_change_no_id_and_no_box(scene, tmp_path, tracker):
    steady, restarted = tracker.live(fps=scene.fps), tracker.live(fps=scene.fps)
    pairs = []
    for frame, (boxes, scores, vectors) in enumerate(frames_of(scene)):
        if frame % 47 == 0:
            restarted.save(tmp_path / "state")
            if frame % 2:  # saving must not disturb a tracker that goes on, either
                restarted = tracker.live(fps=scene.fps).restore(tmp_path / "state")
        classes = (boxes[:, 0] > 200).astype(int)
        pairs.append([live.update(boxes, scores, vectors, classes) for live in (steady, restarted)])
    pairs += zip(steady.flush(), restarted.flush(), strict=True)
    assert sum(len(expected.ids) for expected, _ in pairs) > 300
    for expected, found in pairs:
        assert found.frame == expected.frame
        assert all(map(np.array_equal, (*expected, expected.classes), (*found, found.classes)))


@pytest.fixture
def state(tmp_path):
    live = Sort(min_hits=0).live(fps=10)
    live.update(BOX)
    live.save(tmp_path / "state")
    return tmp_path / "state"


def rewritten(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, content in change(members).items():
            archive.writestr(name, content)


@pytest.mark.parametrize(
    ("tracker", "fps", "cause"),
    [
        (OcSort(), 10, "tracker sort, not ocsort"),
        (Sort(min_hits=2), 10, "min_hits 0, not 2"),
        (Sort(min_hits=0), 25, "fps 10.0, not 25.0"),
        (Sort(min_hits=0, tuned_for=Conditions(class_number=2)), 10, "another tuned_for"),
    ],
)
def test_a_state_of_other_settings_is_refused(state, tracker, fps, cause):
    with pytest.raises(InputError, match=f"belongs to other settings, with {cause}"):
        tracker.live(fps=fps).restore(state)


def test_damage_is_refused_and_the_tracker_stays_as_it_was(state):
    whole, live = state.read_bytes(), Sort(min_hits=0).live(fps=10)
    live.update([[300, 10, 20, 40]]), live.update([[300, 10, 20, 40]])
    flipped = whole[:80] + bytes([whole[80] ^ 1]) + whole[81:]
    for content in (b"", b"text", whole[:-30], flipped):
        state.write_bytes(content)
        with pytest.raises(InputError, match="is damaged"):
            live.restore(state)
    for change, cause in (
        (lambda own: own | {"tracker.tracks.npy": own["tracker.boxes.npy"]}, "is damaged"),
        (lambda own: {HEADER: own[HEADER]}, "is damaged"),
        (lambda own: own | {HEADER: json.dumps({"format": 99})}, "format 99"),
    ):
        state.write_bytes(whole)
        rewritten(state, change)
        with pytest.raises(InputError, match=cause):
            live.restore(state)
    with pytest.raises(InputError, match="no such file"):
        live.restore(state.with_name("other"))
    shown = live.update([[300, 10, 20, 40]])
    assert (shown.frame, shown.ids.tolist()) == (3, [1])


def test_only_an_earlier_state_is_replaced(state, tmp_path):
    live, notes = Sort().live(), tmp_path / "notes.txt"
    live.save(state.copy(tmp_path / "from another machine"))
    notes.write_text("mine")
    with pytest.raises(InputError, match="exists"):
        live.save(notes)
    assert notes.read_text() == "mine"
    live.save(notes, force=True)
    assert live.restore(notes).frame is None


def test_a_flushed_stream_is_not_saved(tmp_path):
    live = Adaptive(delay=1).live(fps=5)
    live.flush()
    with pytest.raises(InputError, match="save it before"):
        live.save(tmp_path / "state")
