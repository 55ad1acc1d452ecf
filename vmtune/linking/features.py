"""The inputs of the networks. Distances are in box sizes, or relative to the scene's own errors."""

import numpy as np

from vmtune.arrays import Record

SCALES = 3
"""The spans of time over which lines are fitted to a track."""


def _features(*groups: str | tuple[str, int | tuple[int, int]]) -> Record:
    """A group with a shape has that many values of each name."""
    shaped = [(group, ()) if isinstance(group, str) else group for group in groups]
    return np.dtype([(name, "f4", shape) for names, shape in shaped for name in names.split()])


def columns_of(features: Record) -> list[str]:
    return [name for name in features.names for _ in range(features[name].itemsize // 4)]


_FIT = (
    "iou iou_last distance distance_last strides off_x off_y off_width off_height off_top off_bottom off_side"
)
_SCENE = "scene_error scene_stride"

STEP = _features(
    _FIT,
    _SCENE,
    "off_agile gap boxes identity_boxes error realness",
    "strength strength_change rank overlap covered",
    "box_rival track_rival",
    "has_looks look look_odds look_last",
    "crowding",
)
"""Does a box continue a tracklet that was seen a moment ago?"""

LINK = _features(
    _FIT,
    _SCENE,
    "gap seconds expected_error off_steady off_now off_back velocity_change speed later_speed",
    "course resting usual_width usual_height strength_change",
    "off_anchor_x off_anchor_y off_anchor_height anchor_seconds anchor_heading",
    "boxes identity_boxes identity_seconds strength last_strength overlap margin realness error",
    "later_boxes later_seconds later_strength later_overlap later_margin later_realness step_chance",
    "scene_newcomers scene_drift scene_course scene_recovered",
    "has_looks look look_odds look_own look_across look_weight later_look_weight scene_looks",
    "same_neighbour shelter presence deficit crowding later_crowding growth",
)
"""Is a tracklet the same object as one that ended before it began?"""

SHOW = _features(
    _SCENE,
    "is_seen gap seconds expected_error boxes identity_boxes identity_seconds density",
    "strength mean_strength identity_strength rank lasting overlap covered hiding",
    "margin size usual_width usual_height error surprise speed link_odds realness is_opening",
    "scene_recovered scene_strength growth resting",
    "crowding seniority twin_odds smallness deficit shelter aspect",
)
"""Is a tracklet's box in this frame, seen or predicted, on a real object?"""

JOIN = _features(
    ("off", (SCALES, 4)),
    ("swerve", (SCALES, 2)),
    ("off_forward off_backward", SCALES),
    ("boxes span strength realness overlap near_overlap near_realness bend speed growth", 2),
    ("end_overlap end_margin end_strength end_odds end_width end_height look_weight", 2),
    "gap seconds expected_error iou iou_last off_top off_bottom usual_width usual_height heading",
    "margin_ahead margin_behind step_chance is_online has_online rival rival_seconds view has_looks",
    "online_odds identity_boxes deficit",
    ("look", 3),
    _SCENE,
    "scene_drift scene_course scene_recovered scene_newcomers scene_looks",
)
"""The question of `LINK` in hindsight. Pairs of values are for the earlier side and the later."""

DRAW = _features(
    "is_seen is_gap is_first is_last unseen unseen_seconds gap gap_seconds expected_error link_odds",
    "odds next_odds strength rank lasting overlap covered end_margin margin size aspect",
    ("boxes span realness near_realness", 2),
    "track_realness mean_strength near_strength crowding density identity_boxes past_seconds view opening",
    "off off_width off_height bend usual_width usual_height speed iou inside around hidden seniority",
    _SCENE,
    "scene_recovered scene_strength",
)
"""The question of `SHOW` in hindsight."""
