"""A picture for a page."""

from fractions import Fraction
from typing import Any

from vmtune.arrays import Pixels


def jpeg_of(rgb: Pixels, width: float, height: float) -> bytes:
    """Resize and encode. The sides are rounded to even numbers, which the format's colour planes need."""
    import av

    codec: Any = av.CodecContext.create("mjpeg", "w")
    codec.width, codec.height = (2 * max(round(side / 2), 1) for side in (width, height))
    codec.pix_fmt, codec.time_base, codec.qmin, codec.qmax = "yuvj420p", Fraction(1), 4, 4
    packets = [*codec.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")), *codec.encode(None)]
    return bytes(packets[0])
