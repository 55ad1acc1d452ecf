"""Long footage without decoding it all: its length and timing from the packets, and the frames of some stretches."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import dropwhile, takewhile
from math import nan
from pathlib import Path
from typing import Any

import numpy as np

from vmtune.arrays import Ints
from vmtune.errors import InputError
from vmtune.footage.decoding import Picture, decoded_file, images_in, note_rates, opened, packets_of, pictures
from vmtune.footage.playback import PlaybackLog

MOST_REORDERED = 16


def skim(path: Path) -> PlaybackLog:
    """Note each frame's timestamp from its packet, and decode nothing."""
    if path.is_dir():
        return PlaybackLog([nan] * max(len(images_in(path)), 1))
    log = PlaybackLog()
    with opened(path, log.stamps) as stream:
        is_raw, tick = note_rates(stream, log), float(stream.time_base)
        for group in _groups(stream):
            stamps = [
                nan if is_raw or own.pts is None else own.pts * tick for own in group if not own.is_discard
            ]
            log.stamps += stamps if log.stamps else sorted(stamps)[len(stamps) - _decodable(stream, group) :]
    if not log.stamps:
        raise InputError(f"{path}: cut or corrupt, since it has no key frame")
    if log.may_restart:  # packets come in the order of decoding, which is undone between the joins
        parts = np.split(np.array(log.stamps), np.flatnonzero(np.diff(log.stamps) < -1) + 1)
        log.stamps = np.concatenate([*map(np.sort, parts)]).tolist()
    return log


def pictures_in(path: Path, runs: Sequence[tuple[int, int]]) -> Generator[tuple[int, Picture]]:
    """Decode only these rising runs of frames, each given as its first and the one after its last."""
    wanted = (frame for first, stop in runs for frame in range(first, stop))
    if path.is_dir():
        files = images_in(path)
        yield from (
            (frame, picture)
            for frame in takewhile(lambda frame: frame < len(files), wanted)
            for picture in decoded_file(files[frame], PlaybackLog(), is_video=False)
        )
        return
    with closing(pictures(path)) as decoded:
        model = next(decoded)
    due = next(wanted, None)
    with opened(path, []) as stream:
        stream.cctx.thread_type = "AUTO"
        for number, frame in _frames_near(stream, runs):
            while due is not None and due <= number:  # a frame that cannot be decoded repeats the next
                yield due, model.like(frame)
                due = next(wanted, None)
            if due is None:
                return


def pictures_at(path: Path, frames: Ints) -> Generator[Picture]:
    """Decode these rising frames, as `Scene.in_footage` gives them."""
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > MOST_REORDERED) + 1) if len(frames) else []
    wanted = set(frames.tolist())
    with closing(pictures_in(path, [(int(run[0]), int(run[-1]) + 1) for run in runs])) as decoded:
        yield from (picture for frame, picture in decoded if frame in wanted)


def _frames_near(stream: Any, runs: Sequence[tuple[int, int]]) -> Iterator[tuple[int, Any]]:
    """Every packet is read, so that frames are counted, and not guessed from their times."""
    count, number, is_decoding = 0, 0, False
    for group in _groups(stream):
        first, count = (
            count,
            count + (sum(not own.is_discard for own in group) if count else _decodable(stream, group)),
        )
        if any(start < count + MOST_REORDERED and first < stop for start, stop in runs):
            number, is_decoding = number if is_decoding else count - _decodable(stream, group), True
            frames: Iterator[Any] = (frame for packet in group for frame in packet.decode())
        else:
            frames, is_decoding = iter(stream.decode(None) if is_decoding else ()), False
        for frame in frames:
            yield number, frame
            number += 1
    yield from enumerate(stream.decode(None) if is_decoding else (), number)


def _decodable(stream: Any, group: list[Any]) -> int:
    """Count the frames that a group gives alone. Those that are shown before its key frame may need the last group."""
    stream.cctx.flush_buffers()
    opening, rest = group[: MOST_REORDERED + 1], group[MOST_REORDERED + 1 :]
    count = sum(len(stream.decode(packet)) for packet in (*opening, None))
    stream.cctx.flush_buffers()
    return count + sum(not packet.is_discard for packet in rest)


def _groups(stream: Any) -> Iterator[list[Any]]:
    """The packets from each key frame to the next."""
    group: list[Any] = []
    for packet in dropwhile(lambda own: not own.is_keyframe, (own for own in packets_of(stream) if own.size)):
        if packet.is_keyframe and group:
            yield group
            group = []
        group.append(packet)
    yield from [group] * bool(group)
