import pickle

import pytest

import vmtune
from vmtune import InputError
from vmtune.configs import candidate_trackers, choose_tracker, config_text
from vmtune.configs.files import from_config, to_config
from vmtune.targets.twins import TWINS
from vmtune.trackers import TRACKERS

EVERY = [kind() for kind in (*TRACKERS.values(), *TWINS)]


def names(target=None, **options):
    return [
        tracker.name for tracker in candidate_trackers(choose_tracker("bytetrack", target=target), **options)
    ]


def test_auto_takes_the_trackers_that_the_data_allow():
    assert set(names(has_embeddings=True)) == set(TRACKERS)
    assert set(names(has_embeddings=False)) == {"sort", "bytetrack", "botsort", "ocsort", "adaptive"}
    assert names(has_embeddings=True, target="ultralytics") == ["bytetrack", "tracktrack", "botsort"]


def test_auto_must_beat_the_users_config(scene, tmp_path):
    (tmp_path / "now.yaml").write_text(config_text(TRACKERS["ocsort"](max_age=7)))
    first, *others = vmtune.tune(
        scene, tracker="auto", baseline=tmp_path / "now.yaml", trials=1, split="none"
    ).settings.trackers
    assert (first.name, first.max_age, len(others)) == ("ocsort", 7, 7)


@pytest.mark.parametrize("tracker", EVERY, ids=lambda tracker: f"{tracker.target}-{tracker.name}")
def test_a_tracker_survives_pickles_and_configs(tracker, tmp_path):
    copies = [pickle.loads(pickle.dumps(tracker)), from_config(to_config(tracker))]
    if tracker.target:
        (tmp_path / "own").write_text(tracker.config_text())
        copies.append(choose_tracker(tracker.name, tmp_path / "own", target=tracker.target))
    assert {(type(copy), hash(copy)) for copy in copies} == {(type(tracker), hash(tracker))}


@pytest.mark.parametrize(
    ("target", "text", "name", "values"),
    [
        (None, "tracker_type: botsort\ngmc_method: orb", "botsort", {"gmc_method": "orb"}),
        ("boxmot", "track_thresh: 0.3", "bytetrack", {"track_thresh": 0.3, "match_thresh": 0.9}),
        (
            "boxmot",
            "use_cmc: {default: false, activates: {cmc_method: {default: ecc}}}",
            "botsort",
            {"use_cmc": False, "cmc_method": "ecc"},
        ),
        ("boxmot", "tracker: botsort", "botsort", {"use_cmc": True}),
        ("trackers", '{"delta_t": 2, "frame_rate": 7}', "ocsort", {"delta_t": 2, "max_age": 7}),
    ],
)
def test_a_librarys_config_is_a_baseline(tmp_path, target, text, name, values):
    (tmp_path / "own.yaml").write_text(text)
    tracker = vmtune.read_config(tmp_path / "own.yaml", target=target)
    assert (tracker.name, {key: getattr(tracker, key) for key in values}) == (name, values)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("lost_track_buffer: 9", {"target": "trackers"}, "name one with --tracker"),
        ("lost_track_buffer: 9", {}, "needs --target"),
        ("tracker: bytetrack\nasso_func: giou", {"target": "boxmot"}, "asso_func"),
        ("tracker_type: bytetrack\nbox_noise: 2", {}, "box_noise"),
        ("tracker_type: bytetrack", {"offline": True}, "--offline"),
        ("tracker_type: bytetrack", {"target": "trackers"}, "config of ultralytics"),
        ("format: 1\ntracker: sort", {"target": "trackers"}, "sort of vmtune, not of trackers"),
    ],
)
def test_what_a_target_cannot_do_is_refused_by_name(scene, tmp_path, text, options, message):
    (tmp_path / "own.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        vmtune.tune(scene, baseline=tmp_path / "own.yaml", **options)


def test_the_command_lists_trackers_and_parameters(cli):
    assert all(name in cli("trackers") for name in TRACKERS)
    assert "max_age = 1  (searched: 0.05 to 5 s, log scale)\n    Frames that" in cli("trackers", "sort")
    assert "frame_rate = 30  (not searched)" in cli("trackers", "bytetrack", "--target", "boxmot")
