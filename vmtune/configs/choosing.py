"""Which tracker the user means, from a name, settings, a config and a target library."""

from pathlib import Path

from vmtune.configs.files import parse_config
from vmtune.configs.names import catalogue, make_tracker, names_code, tracker_names, with_code
from vmtune.errors import InputError
from vmtune.trackers import Tracker

AUTO = "auto"


def choose_tracker(
    tracker: str | Tracker | None,
    config: str | Path | None = None,
    *,
    target: str | None = None,
    allow_code: bool = False,
) -> Tracker | None:
    """The tracker that was asked for, or None where none was.

    Only a tracker without any settings has its defaults fitted to a scene. Settings mean the same on each.
    """
    if tracker == AUTO:
        raise InputError(
            "auto is a search among trackers: run `vmtune tune --tracker auto`, and use its best.yaml"
        )
    if config is not None:
        stored = parse_config(config, target, tracker.name if isinstance(tracker, Tracker) else tracker)
        if isinstance(tracker, str):
            tracker = make_tracker(tracker, None if names_code(tracker) else stored.target)
        chosen = with_code(stored, named=tracker, allow_code=allow_code)
        if tracker is not None and tracker.name != chosen.name:
            raise InputError(f"{config} holds settings of {chosen.name}, not of {tracker.name}")
    elif isinstance(tracker, Tracker):
        chosen = tracker.pinned() if tracker.given_values() else tracker
    elif tracker or target:
        chosen = make_tracker(tracker or tracker_names(target)[0], target)
    else:
        return None
    if target is not None and chosen.target != target:
        raise InputError(f"the baseline is the {chosen.name} of {chosen.target or 'vmtune'}, not of {target}")
    return chosen


def default_tracker() -> Tracker:
    return make_tracker("adaptive")


def candidate_trackers(first: Tracker, *, has_embeddings: bool) -> list[Tracker]:
    """The trackers that `auto` searches: this one, and then its library's compiled ones that the data allow."""
    others = (kind() for name, kind in catalogue(first.target).items() if name != first.name)
    return [first, *(other for other in others if has_embeddings or not other.needs_embeddings)]
