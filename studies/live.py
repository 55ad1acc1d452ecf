"""A loop over OpenCV's frames, beside `track` on the same video: python -m studies.live SCENES..."""

import logging
import sys
from dataclasses import replace

import cv2
import supervision as sv

import vmtune
from studies.linking.scenes import idf1
from studies.pool import quiet_pool
from vmtune.cli.display import show_table
from vmtune.loading import find_scenes
from vmtune.scene.profile import Profile
from vmtune.targets.agreement import agreement_of
from vmtune.targets.replay import tracks_of


def _rows(files: vmtune.SceneFiles) -> list[tuple]:
    scene = vmtune.load_scene(replace(files, reid=vmtune.Reid("colour")))
    trackers = [
        vmtune.make_tracker(name).fitted_to(Profile.of(scene)) for name in ("adaptive", "botsort", "deepsort")
    ]
    loops, found = [(tracker.live(fps=scene.fps), []) for tracker in trackers], scene.detections
    video = cv2.VideoCapture(str(scene.footage))
    for rows in map(found.rows_of, range(scene.length)):
        image, detections = (
            video.read()[1],
            sv.Detections(sv.xywh_to_xyxy(found.boxes[rows]), None, found.scores[rows]),
        )
        for live, frames in loops:
            tracked = live.update(detections, frame=image)
            frames.append(dict(zip(tracked.tracker_id, sv.xyxy_to_xywh(tracked.xyxy))))
    pairs = [(tracker.track(scene), tracks_of(frames)) for tracker, (_, frames) in zip(trackers, loops)]
    return [
        (
            scene.name,
            tracker.name,
            idf1(scene, whole),
            idf1(scene, looped),
            100 * agreement_of(whole, looped).share,
        )
        for tracker, (whole, looped) in zip(trackers, pairs)
    ]


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with quiet_pool() as pool:
        rows = [row for own in pool.map(_rows, find_scenes(sys.argv[1:])) for row in own]
    show_table(("scene", "tracker", "IDF1 of track", "of the loop", "identical rows, %"), rows)
