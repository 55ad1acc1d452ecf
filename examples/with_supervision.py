"""A supervision pipeline that draws ids on a video. Any detector that gives `Detections` will do.

python examples/with_supervision.py yolo11n.pt clip.mp4 tracked.mp4
"""

import sys
from collections.abc import Callable

import numpy as np
import supervision as sv

import vmtune


def annotate(detect: Callable[[np.ndarray], sv.Detections], video: str, out: str) -> None:
    info = sv.VideoInfo.from_video_path(video)
    live = vmtune.Adaptive().live(fps=info.fps)
    boxes, labels = sv.BoxAnnotator(), sv.LabelAnnotator()
    with sv.VideoSink(out, info) as sink:
        for image in sv.get_video_frames_generator(video):
            tracked = live.update(detect(image), frame=image)
            names = [f"#{number}" for number in tracked.tracker_id]
            sink.write_frame(labels.annotate(boxes.annotate(image, tracked), tracked, names))


def main(weights: str, video: str, out: str) -> None:
    from ultralytics import YOLO

    model = YOLO(weights)
    annotate(lambda image: sv.Detections.from_ultralytics(model(image, conf=0.1)[0]), video, out)


if __name__ == "__main__":
    main(*sys.argv[1:])
