"""A plain OpenCV loop that tracks whatever moves, and goes on with the same ids after a restart.

python examples/with_opencv.py clip.mp4 gate.state
"""

import sys
from pathlib import Path

import cv2
import numpy as np

import vmtune

LEAST_AREA = 200


def main(video: str, state: str) -> None:
    capture, background = cv2.VideoCapture(video), cv2.createBackgroundSubtractorMOG2(detectShadows=False)
    live = vmtune.Adaptive().live(fps=capture.get(cv2.CAP_PROP_FPS))
    if Path(state).exists():
        live.restore(state)
    while (image := capture.read()[1]) is not None:
        moving = cv2.morphologyEx(background.apply(image), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        blobs = cv2.connectedComponentsWithStats(moving)[2][1:]  # left, top, width, height and area
        shown = live.update(blobs[blobs[:, 4] >= LEAST_AREA, :4], frame=image)
        print(shown.frame, shown.ids.tolist())
    live.save(state)


if __name__ == "__main__":
    main(*sys.argv[1:])
