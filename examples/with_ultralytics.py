"""Ultralytics' own loop, with a vmtune tracker.

python examples/with_ultralytics.py yolo11n.pt clip.mp4 run/best.yaml
"""

import sys

from ultralytics import YOLO

import vmtune


def main(weights: str, video: str, config: str) -> None:
    model = YOLO(weights)
    for result in model.track(video, tracker=vmtune.for_ultralytics(config), stream=True):
        print(result.boxes.id.int().tolist() if result.boxes.is_track else [])


if __name__ == "__main__":
    main(*sys.argv[1:])
