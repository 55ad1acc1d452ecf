"""Tracks drawn over their footage, as a video that browsers play."""

from collections.abc import Iterator, Mapping, Sequence
from colorsys import hsv_to_rgb
from fractions import Fraction
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.arrays import Floats, Ints, Pixels
from vmtune.errors import InputError
from vmtune.footage.skipping import pictures_at
from vmtune.outputs import Output, claim
from vmtune.scene import Scene, Tracks

CODECS = {
    ".mp4": ("libx264", {"preset": "veryfast", "crf": "23"}, {"movflags": "faststart"}),
    ".webm": ("libvpx-vp9", {"deadline": "realtime", "cpu-used": "8", "crf": "32", "b": "0"}, {}),
}
WIDEST = 1280  # of each panel
TRAIL_SECONDS = 2.0
BLANK = 40
# Three pixels wide and five high: an octal digit for each row.
GLYPHS = {
    "0": 0o75557, "1": 0o26227, "2": 0o71747, "3": 0o71717, "4": 0o55711, "5": 0o74717, "6": 0o74757,
    "7": 0o71111, "8": 0o75757, "9": 0o75717, "a": 0o25755, "b": 0o65656, "d": 0o65556, "e": 0o74647,
    "i": 0o72227, "l": 0o44447, "n": 0o75555, "s": 0o34216, "t": 0o72222, "u": 0o55557, "-": 0o00700,
}  # fmt: skip
Colour = tuple[int, ...]


def claim_video(out: Path, inputs: Sequence[Path], *, force: bool) -> Output:
    if out.suffix.lower() not in CODECS:
        raise InputError(f"{out}: a video's name must end in {' or '.join(CODECS)}")
    return claim(out, "video", inputs=inputs, force=force)


def render(scene: Scene, panels: Mapping[str, Tracks], out: Output, *, pictures: bool = True) -> None:
    """Each set of tracks side by side, under its title. Without footage or `pictures`, on a blank ground."""
    import av

    suffix = out.path.suffix.lower()
    codec, codec_options, options = CODECS[suffix]
    frames = np.arange(scene.length) if scene.used is None else np.flatnonzero(scene.used)
    grounds = _grounds(scene, frames, pictures)
    first = next(grounds)
    size = np.array(first.shape[1::-1])
    shown = np.maximum(2, size * min(1, WIDEST / size.max()) // 2 * 2).astype(int)
    scale = np.tile(shown / (scene.size or (size if pictures and scene.footage else _extent(scene))), 2)
    with out.writing() as partial, av.open(str(partial), "w", suffix[1:], options) as video:
        stream: Any = video.add_stream(codec, Fraction(scene.fps).limit_denominator(1001), codec_options)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = (
            len(panels) * shown[0],
            shown[1],
            "yuv420p",
        )
        for frame, image in zip(frames.tolist(), chain([first], grounds)):
            ground: Any = av.VideoFrame.from_ndarray(image, "rgb24").reformat(*shown).to_ndarray()
            drawn = [_panel(ground.copy(), *own, frame, scale, scene.fps) for own in panels.items()]
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.hstack(drawn), "rgb24")))
        video.mux(stream.encode(None))


def _extent(scene: Scene) -> Floats:
    boxes = scene.detections.boxes
    return np.array(scene.size) if scene.size else (boxes[:, :2] + boxes[:, 2:]).max(axis=0, initial=16)


def _grounds(scene: Scene, frames: Ints, pictures: bool) -> Iterator[Pixels]:
    if pictures and scene.footage:
        return (picture.rgb for picture in pictures_at(scene.footage, scene.in_footage(frames)))
    width, height = np.ceil(_extent(scene) * WIDEST / _extent(scene).max()).astype(int)
    return repeat(np.full((height, width, 3), BLANK, np.uint8))


def _panel(image: Pixels, title: str, tracks: Tracks, frame: int, scale: Floats, fps: float) -> Pixels:
    now = tracks.rows_of(frame)
    recent = slice(tracks.start[max(0, frame - round(TRAIL_SECONDS * fps))], now.stop)
    boxes, owners = tracks.boxes[recent] * scale, tracks.identity[recent]
    for identity in tracks.identity[now]:
        own, name = boxes[owners == identity], int(tracks.ids[identity])
        colour = tuple(round(255 * part) for part in hsv_to_rgb(name % 1000 * 0.618 % 1, 0.7, 1))
        _line(image, own[:, :2] + own[:, 2:] * (0.5, 1), colour)
        _line(image, own[-1, :2] + own[-1, 2:] * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]), colour)
        _text(image, str(name), own[-1, :2] - (0, 14), colour, 2)
    if title:
        _text(image, title, np.zeros(2), (255, 255, 255), 4)
    return image


def _line(image: Pixels, points: Floats, colour: Colour) -> None:
    """Draw a line that is two pixels thick."""
    points = points.clip(0, np.array(image.shape[1::-1]) - 2)
    along = np.append(0, np.cumsum(np.abs(np.diff(points, axis=0)).max(axis=1)))
    x, y = (np.interp(np.arange(along[-1] + 1), along, own).astype(int) for own in points.T)
    image[y, x] = image[y + 1, x] = image[y, x + 1] = image[y + 1, x + 1] = colour


def _text(image: Pixels, text: str, corner: Floats, colour: Colour, size: int) -> None:
    bits = (np.array([GLYPHS[letter] for letter in text])[:, None] >> np.arange(14, -1, -1)) & 1
    letters = np.pad(bits.reshape(-1, 5, 3), ((0, 0), (1, 1), (1, 0)))
    ink = np.pad(np.hstack(list(letters)), ((0, 0), (0, 1))).repeat(size, 0).repeat(size, 1)
    x, y = corner.clip(0, image.shape[1::-1]).astype(int)
    patch = image[y : y + ink.shape[0], x : x + ink.shape[1]]
    patch[:] = np.where(ink[: patch.shape[0], : patch.shape[1], None], 0, colour)
