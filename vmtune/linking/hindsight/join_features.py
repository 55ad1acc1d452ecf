"""What speaks for a link, from the runs on its two sides."""

import numpy as np

from vmtune.arrays import NONE, Record
from vmtune.kernels.appearance import dot
from vmtune.kernels.jit import inline, inner
from vmtune.linking.appearance import between_peaks
from vmtune.linking.features import SCALES
from vmtune.linking.hindsight.history import (
    FIT_SECONDS,
    History,
    box_of,
    frame_of,
    latest_frame,
    link_of,
    seconds_in_view,
)
from vmtune.linking.hindsight.runs import EARLIER, LATER, LONG, MIDDLE, SHORT, line_at
from vmtune.linking.measures import corners_of, distance, length, log, overlap_of, shape_at
from vmtune.linking.motion import FAR, carried_for, describe_scene, expected_distance, expected_error
from vmtune.linking.sightings import margin_of


@inner
def describe_join(history: History, features: Record, tail_row: int, head_row: int) -> None:
    tail, head, scene = box_of(history, tail_row), box_of(history, head_row), latest_frame(history)
    gap, rival = head.frame - tail.frame, link_of(history, tail_row).next
    for scale in range(SCALES):
        _describe_agreement(history, features, scale, gap, np.sqrt(tail.unit * head.unit))
    for side in range(2):
        _describe_end(history, features, side, head if side == LATER else tail)
    _describe_crossing(history, features, tail, head)
    _describe_looks(history, features)
    features.gap, features.seconds = log(gap), log(1 + 5 * (gap - 1) / scene.fps)
    features.expected_error, features.step_chance = log(expected_distance(scene, gap)), head.step_chance
    features.is_online, features.has_online = head.online == tail_row, head.online != NONE
    features.online_odds = features.has_online * min(link_of(history, head_row).odds, 8.0)
    features.identity_boxes, features.deficit = log(min(tail.identity_boxes, 300)), head.deficit
    features.view = log(1 + 3 * seconds_in_view(history, head.frame))
    features.rival = features.rival_seconds = 0.0
    if rival != NONE and rival != head_row:
        later = box_of(history, rival).frame - head.frame
        features.rival, features.rival_seconds = 1 if later >= 0 else -1, log(1 + 5 * abs(later) / scene.fps)
    describe_scene(features, scene, scene)
    features.scene_drift, features.scene_course = (
        log(expected_distance(scene, scene.horizon)),
        log(scene.course + 1e-3),
    )
    features.scene_recovered, features.scene_newcomers = scene.recovered, scene.newcomers


@inner
def _describe_agreement(history: History, features: Record, scale: int, gap: int, unit: float) -> None:
    earlier, later, scene = history.runs[EARLIER], history.runs[LATER], latest_frame(history)
    frames, carried = gap + int(FIT_SECONDS[scale] * scene.fps / 2), carried_for(scene, gap, 0)
    known = _steadiness(earlier, scene.fps)
    share = known / (known + _steadiness(later, scene.fps))
    forward = backward = 0.0
    for axis in range(2):
        error, moved = (
            unit * expected_error(scene, frames, axis),
            later.value[scale, axis] - earlier.value[scale, axis],
        )
        before, after = earlier.rate[scale, axis], later.rate[scale, axis]
        forward += ((moved - carried * before) / error) ** 2
        backward += ((moved - carried * after) / error) ** 2
        features.off[scale, axis] = log(
            1 + abs(moved - carried * (share * before + (1 - share) * after)) / error
        )
        features.swerve[scale, axis] = log(
            1 + abs(before - after) * scene.horizon / unit / scene.errors[FAR, axis]
        )
    for axis in range(2, 4):
        growth = carried_for(scene, gap, axis) * (earlier.rate[scale, axis] + later.rate[scale, axis]) / 2
        change = later.value[scale, axis] - earlier.value[scale, axis] - growth
        features.off[scale, axis] = log(1 + abs(change) / expected_error(scene, frames, axis))
    features.off_forward[scale], features.off_backward[scale] = (
        log(1 + np.sqrt(forward)),
        log(1 + np.sqrt(backward)),
    )


@inline
def _steadiness(run: Record, fps: float) -> float:
    """How far its velocity can be trusted."""
    return min(run.boxes - 1, 5 * run.frames / fps, 3.0) + 1e-3


@inline
def _mean_size(run: Record, axis: int) -> float:
    return run.total[LONG, axis] / run.weight[LONG]


@inner
def _describe_end(history: History, features: Record, side: int, box: Record) -> None:
    run, scene = history.runs[side], latest_frame(history)
    features.boxes[side], features.span[side] = log(run.boxes), log(1 + 3 * run.frames / scene.fps)
    features.strength[side], features.realness[side] = run.strength / run.boxes, run.realness / run.boxes
    features.overlap[side], features.near_overlap[side] = run.overlap / run.boxes, run.near_overlap / run.near
    features.near_realness[side] = run.near_realness / run.near
    bend = distance(line_at(run, LONG, 0.0), line_at(run, SHORT, 0.0)) / box.unit
    features.bend[side] = log(1 + bend / expected_error(scene, scene.horizon // 2, 0))
    features.speed[side] = log(0.05 + length(run.rate[MIDDLE, 0], run.rate[MIDDLE, 1]) * scene.fps / box.unit)
    features.growth[side] = run.rate[MIDDLE, 3] * scene.fps
    features.end_overlap[side], features.end_margin[side] = box.overlap, box.margin
    features.end_strength[side], features.end_odds[side] = box.strength, box.odds
    features.end_width[side], features.end_height[side] = (
        box.shape[2] - _mean_size(run, 2),
        box.shape[3] - _mean_size(run, 3),
    )


@inner
def _describe_crossing(history: History, features: Record, tail: Record, head: Record) -> None:
    earlier, later, scene = history.runs[EARLIER], history.runs[LATER], latest_frame(history)
    gap, unit = head.frame - tail.frame, np.sqrt(tail.unit * head.unit)
    carried, last, first = carried_for(scene, gap, 0), shape_at(tail.shape), corners_of(shape_at(head.shape))
    x = carried * (earlier.rate[MIDDLE, 0] + later.rate[MIDDLE, 0]) / 2
    y = carried * (earlier.rate[MIDDLE, 1] + later.rate[MIDDLE, 1]) / 2
    features.iou_last = overlap_of(corners_of(last), first)
    features.iou = overlap_of(corners_of((last[0] + x, last[1] + y, last[2], last[3])), first)
    before, after = corners_of(line_at(earlier, MIDDLE, 0.0)), corners_of(line_at(later, MIDDLE, 0.0))
    error = unit * expected_error(scene, gap + int(0.2 * scene.fps), 1)
    features.off_top = log(1 + abs(after[1] - before[1] - y) / error)
    features.off_bottom = log(1 + abs(after[3] - before[3] - y) / error)
    features.usual_width = log(0.03 + abs(_mean_size(earlier, 2) - _mean_size(later, 2)))
    features.usual_height = log(0.02 + abs(_mean_size(earlier, 3) - _mean_size(later, 3)))
    features.margin_ahead = margin_of(frame_of(history, head.frame), scene, line_at(earlier, MIDDLE, carried))
    features.margin_behind = margin_of(frame_of(history, tail.frame), scene, line_at(later, MIDDLE, -carried))
    a, b = earlier.rate[LONG], later.rate[LONG]
    travel = length(a[0], a[1]) * length(b[0], b[1]) + (0.15 * unit / scene.fps) ** 2
    features.heading = (a[0] * b[0] + a[1] * b[1]) / travel


@inner
def _describe_looks(history: History, features: Record) -> None:
    scene, looks, runs = latest_frame(history), history.run_looks, history.runs
    has_looks = runs[EARLIER].look_weight > 0 and runs[LATER].look_weight > 0
    features.has_looks, features.scene_looks = (
        has_looks,
        has_looks * (scene.other_distance - scene.own_distance),
    )
    for side in range(2):
        features.look_weight[side] = has_looks * log(1 + runs[side].look_weight)
    for index in range(3):
        features.look[index] = 0.0
        if has_looks:
            a, b = looks[EARLIER, int(index > 0)], looks[LATER, int(index > 1)]
            features.look[index] = between_peaks(
                scene, 1 - dot(a, b) / np.sqrt(dot(a, a) * dot(b, b) + 1e-20)
            )
