"""The README's picture, of the demo's second clip: python -m studies.picture docs/tracks.svg"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

import vmtune
from vmtune.arrays import NONE
from vmtune.metrics.comparison import Comparison

RIGHT, WRONG, MARGIN, HEADING = "#8fa6bd", "#d62f2f", 24, 64
SKY = 140
"""Nobody walks in so many pixels at the top."""


def _ways(scene: vmtune.Scene, tracks: vmtune.Tracks) -> Iterator[tuple[bool, str]]:
    """Each stretch of a person's way, red under another id than most of it has, and a dot where the id changes."""
    labels = scene.require_labels()
    follower = Comparison(labels, tracks, scene.fps).follower
    feet = (labels.boxes[:, :2] + labels.boxes[:, 2:] * (0.5, 1)).round().astype(int)
    for person in np.unique(labels.identity[follower != NONE]):
        rows = np.flatnonzero((labels.identity == person) & (follower != NONE))
        for track, stretch in groupby(rows, follower.__getitem__):
            points = " ".join(f"{x},{y}" for x, y in feet[[*stretch]][::4])
            is_wrong = track != np.bincount(follower[rows]).argmax()
            style = f'stroke="{WRONG}" stroke-width="5"' if is_wrong else f'stroke="{RIGHT}" stroke-width="3"'
            yield is_wrong, f'<polyline points="{points}" {style}/>\n'
        for x, y in feet[rows[1:][np.diff(follower[rows]) != 0]]:
            yield True, f'<circle cx="{x}" cy="{y}" r="10" fill="{WRONG}"/>\n'


def _panel(scene: vmtune.Scene, title: str, tracker: str, left: int) -> str:
    tracks, (width, height) = vmtune.track(scene, tracker), scene.size
    figures = vmtune.evaluate(scene, tracks)
    heading = f"{title}: IDF1 {figures['IDF1']:.0f}, {figures['IDSW']:.0f} changes of id"
    lines = "".join(shape for _, shape in sorted(_ways(scene, tracks)))
    view = f'viewBox="0 {SKY} {width} {height - SKY}"'
    return (
        f'<text x="{left}" y="44" font-size="34">{heading}</text>\n'
        f'<svg x="{left}" y="{HEADING}" width="{width}" height="{height - SKY}" {view} fill="none">\n'
        f'<rect width="{width}" height="{height}" fill="#f3f5f8"/>\n{lines}</svg>\n'
    )


if __name__ == "__main__":
    clip = vmtune.simulate(seed=1)
    clip = replace(clip, detections=replace(clip.detections, embeddings=None))
    across, down = 2 * clip.size[0] + 3 * MARGIN, clip.size[1] - SKY + HEADING + MARGIN
    Path(sys.argv[1]).write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {across} {down}" font-family="sans-serif">\n'
        f'<rect width="{across}" height="{down}" fill="white"/>\n'
        + _panel(clip, "ByteTrack's defaults", "bytetrack", MARGIN)
        + _panel(clip, "vmtune", "adaptive", clip.size[0] + 2 * MARGIN)
        + "</svg>\n"
    )
