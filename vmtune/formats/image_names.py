"""The frame numbers in the names of images."""

import re
from collections.abc import Collection
from math import nan

from vmtune.errors import notice


def split_name(name: object) -> tuple[str, float]:
    """Split an image's name at its last number. Roboflow appends a hash, whose digits are no frame."""
    stem = re.sub(r"(\.rf\.[0-9a-f]+)?\.[A-Za-z]\w*$", "", str(name))
    found = re.search(r"([0-9]+)[^0-9/]*$", stem)
    return (stem[: found.start()], float(found[1])) if found else (stem, nan)


def cvat_first_frame(names: Collection[object], origin: str) -> int | None:
    """Return 0 if CVAT itself named these frames of a video, though its task or job may start after frame 0.

    Images that start at frame_000001 were more likely cut from the video by ffmpeg, which counts from 1.
    """
    are_cvats = all(re.fullmatch(r"frame_[0-9]{6}(\.\w+)?", str(name)) for name in names)
    if not are_cvats or min((split_name(name)[1] for name in names), default=0) <= 1:
        return None
    notice(f"{origin}: names such as {min(map(str, names))} are taken to count from 0, as CVAT's do")
    return 0
