"""Finding a tracker by its name, and the one place that runs a user's file."""

from collections.abc import Mapping
from pathlib import Path

from vmtune.errors import InputError, notice, unknown
from vmtune.targets import LIBRARIES
from vmtune.targets.direct import direct_tracker
from vmtune.targets.twins import twins_of
from vmtune.trackers import TRACKERS, Tracker
from vmtune.trackers.user.source import Source
from vmtune.trackers.user.tracker import UserTracker, user_tracker
from vmtune.trackers.user.unloaded import UnloadedTracker


def catalogue(target: str | None = None) -> Mapping[str, type[Tracker]]:
    """vmtune's own trackers, or the twins of a library's."""
    if target is not None and target not in LIBRARIES:
        raise unknown("target", target, LIBRARIES)
    return TRACKERS if target is None else twins_of(target)


def tracker_names(target: str | None = None) -> list[str]:
    return [*catalogue(target), *(LIBRARIES[target].direct if target else ())]


def names_code(name: str) -> bool:
    return ":" in name or name.endswith(".py")


def make_tracker(name: str, target: str | None = None) -> Tracker:
    """Make a tracker at its defaults.

    Args:
        name: A name such as `bytetrack`, or your own class as `file.py:Class`, which runs that file.
        target: The library whose tracker is meant, such as `ultralytics`.

    Returns:
        The tracker. Its `changed` method gives it other settings.

    Example:
        >>> vmtune.make_tracker("bytetrack", "ultralytics").changed(track_buffer=60)
    """
    known = catalogue(target)
    if name in known:
        return known[name]()
    if target is not None:
        library = LIBRARIES[target]
        if (name in library.direct or library.installed_version()) and (
            kind := direct_tracker(library, name)
        ):
            return kind()
        raise InputError(f"{target} has no {name!r} here: choose from {', '.join(tracker_names(target))}")
    if names_code(name):
        return user_tracker(Source.read(name))()
    raise unknown("tracker", name, known)


def with_code(tracker: Tracker, *, named: Tracker | None = None, allow_code: bool = False) -> Tracker:
    """Make stored settings of a user's tracker runnable: on the class that the user `named`, or if allowed."""
    if not isinstance(tracker, UnloadedTracker):
        return tracker
    if isinstance(named, UserTracker) and tracker.spec.endswith(f":{named.source.class_name}"):
        loaded: Tracker = type(named)()
    elif allow_code:
        loaded = make_tracker(tracker.spec)
    else:
        raise tracker.refusal()
    if tracker.digest not in (None, loaded.origin()["digest"]):
        notice(f"the code of {loaded.name} has changed since these settings were written")
    return loaded.changed(**tracker.stored, tuned_for=tracker.tuned_for).pinned()


def code_files(tracker: Tracker | None) -> list[Path]:
    if not isinstance(tracker, UserTracker):
        return []
    return [Path(tracker.source.path).with_name(name) for name, _ in tracker.source.files]
