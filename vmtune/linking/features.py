"""The inputs of the networks. Distances are in box sizes, or relative to the scene's own errors."""

import numpy as np

from vmtune.arrays import Record


def _features(*groups: str) -> Record:
    return np.dtype([(name, "f4") for group in groups for name in group.split()])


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
