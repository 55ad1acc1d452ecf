"""A simulated scene as real video: figures in two colours on a paved square."""

from pathlib import Path
from typing import Any

import av
import numpy as np

from vmtune.arrays import Floats, Pixels
from vmtune.scene import Scene

# Left, top, right and bottom as shares of the box, and which of a figure's colours fills them.
PARTS = (
    (0.3, 0, 0.7, 0.15, 0),
    (0.05, 0.15, 0.95, 0.55, 1),
    (0.15, 0.55, 0.45, 1, 2),
    (0.55, 0.55, 0.85, 1, 2),
)


def render(scene: Scene, path: Path, seed: int = 0) -> None:
    """Draw the labelled objects, the nearer over the further."""
    truth, random = scene.require_labels(), np.random.default_rng(seed)
    assert scene.size
    width, height = (side // 2 * 2 for side in scene.size)
    slabs = random.integers(115, 150, (height // 10 + 1, width // 15 + 1, 1)) + np.array([8, 4, 0])
    ground = slabs.repeat(10, axis=0).repeat(15, axis=1)[:height, :width].astype(np.uint8)
    colours = random.integers(20, 235, (len(truth.ids), 3, 3))
    colours[:, 0] = random.uniform(0.4, 1, (len(truth.ids), 1)) * [235, 190, 160]
    with av.open(str(path), "w") as video:
        stream: Any = video.add_stream(
            "h264", round(scene.fps), options={"preset": "ultrafast", "threads": "1"}
        )
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = width, height, "yuv420p"
        for rows in map(truth.rows_of, range(scene.length)):
            image, boxes = ground.copy(), truth.boxes[rows]
            for row in np.argsort(boxes[:, 1] + boxes[:, 3]):
                _draw(image, boxes[row], colours[truth.identity[rows][row]])
            video.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        video.mux(stream.encode())


def _draw(image: Pixels, box: Floats, colours: Any) -> None:
    x, y, width, height = box.tolist()
    for left, top, right, bottom, colour in PARTS:
        down = slice(*(max(round(y + share * height), 0) for share in (top, bottom)))
        across = slice(*(max(round(x + share * width), 0) for share in (left, right)))
        image[down, across] = colours[colour]
