"""Trackers by name."""

from vmtune.errors import InputError, unknown
from vmtune.trackers.base import Tracker
from vmtune.trackers.bytetrack import BotSort, ByteTrack
from vmtune.trackers.deepsort import DeepSort
from vmtune.trackers.jde import Jde
from vmtune.trackers.motdt import Motdt
from vmtune.trackers.ocsort import OcSort
from vmtune.trackers.sort import Sort

TRACKERS: dict[str, type[Tracker]] = {
    tracker.name: tracker for tracker in (Sort, DeepSort, ByteTrack, BotSort, OcSort, Motdt, Jde)
}


def catalogue(target: str | None = None) -> dict[str, type[Tracker]]:
    """vmtune's own trackers, or a library's."""
    if target is None:
        return TRACKERS
    from vmtune.trackers.targets import trackers_of

    return dict(trackers_of(target))


def make_tracker(name: str, target: str | None = None) -> Tracker:
    """A tracker at its defaults. The name may be `file.py:Class`, which runs that file."""
    known = catalogue(target)
    if name in known:
        return known[name]()
    if target is not None:
        raise InputError(f"vmtune has no {name!r} for {target}: choose from {', '.join(known)}")
    if ":" in name or name.endswith(".py"):
        from vmtune.trackers.user.source import Source
        from vmtune.trackers.user.tracker import user_tracker

        return user_tracker(Source.read(name))()
    raise unknown("tracker", name, known)
