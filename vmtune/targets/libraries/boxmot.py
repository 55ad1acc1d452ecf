"""boxmot, with the defaults and the ranges of its packaged configs."""

import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from vmtune.errors import InputError
from vmtune.targets.libraries.base import Declared, Feed, Library, LibraryConfig, Started, ids_and_corners
from vmtune.trackers.ranges import Choice, Search


class Boxmot(Library):
    name = "boxmot"
    version = "25.0.0"
    advice = "A buffer suits the file's frame_rate."
    direct = ("boosttrack", "occluboost", "deepocsort", "hybridsort", "sfsort", "strongsort")
    suffixes = (".yaml", ".yml")
    name_key = "tracker"
    compensator = ("cmc", "apply")
    switches = ("use_cmc", "cmc_off", "cmc_method", "use_embeddings", "frame_rate")
    needs_unit_scores = True

    def start(self, name: str, values: LibraryConfig) -> Started:
        import torch
        from boxmot.structures import Boxes, Detections
        from boxmot.trackers import TrackerSpec, create_tracker

        logging.getLogger("boxmot").addFilter(lambda record: record.levelno >= logging.WARNING)
        tracker = create_tracker(TrackerSpec(name, options=tuple(sorted(values.items()))))

        def step(feed: Feed) -> tuple[Any, Any]:
            image = feed.image if tracker.requirements.frame else None
            if feed.embeddings is None:
                return ids_and_corners(tracker.update(feed.rows, image))
            corners, scores, classes = (
                own.contiguous() for own in torch.from_numpy(feed.rows).split([4, 1, 1], 1)
            )
            vectors = torch.tensor(feed.embeddings)
            found = Detections(
                Boxes(corners), scores[:, 0], classes[:, 0].long(), "scene", embeddings=vectors
            )
            return ids_and_corners(tracker.update(found, image).to_aabb_rows().numpy())

        return Started(tracker, step)

    def loading_lines(self, name: str, path: str, values: LibraryConfig) -> str:
        return (
            "from boxmot.trackers import TrackerSpec, config, create_tracker\n"
            f"tracker = create_tracker(TrackerSpec({name!r}, options=tuple(sorted("
            f"pair for pair in config.load_tracker_config({name!r}, {path!r}).items() if pair[0].islower()))))"
        )

    def declared(self, name: str) -> dict[str, Declared] | None:
        if name == "sam2mot":
            raise InputError("sam2mot needs a mask for each detection, and vmtune reads only boxes")
        schema = self.packaged(f"boxmot/configs/trackers/{name}.yaml")
        return schema and {
            key: _declaration(key, entry, needs)
            for key, entry, needs in _entries(schema)
            if _is_settable(key)
        }

    def compensation(self, name: str, values: Mapping[str, Any]) -> str | None:
        has_switch = name == "strongsort" or values.keys() & {"cmc_method", "cmc_off"}
        method = values.get("cmc_method", name)  # the others have one method each
        return method if has_switch and values.get("use_cmc", True) and not values.get("cmc_off") else None

    def without_reid(self, values: Mapping[str, Any]) -> LibraryConfig:
        return {"use_embeddings": False} if values.get("use_embeddings") else {}

    def needs_embeddings(self, name: str) -> bool:
        return name == "strongsort"

    def plain_values(self, config: LibraryConfig) -> LibraryConfig:
        return {key: entry["default"] for key, entry, _ in _entries(config) if _is_settable(key)}

    def load(self, name: str, path: Path) -> LibraryConfig:
        from boxmot.trackers.config import load_tracker_config

        return self.plain_values(load_tracker_config(name, path))


def _entries(
    config: LibraryConfig, needs: tuple[str, ...] = ()
) -> Iterator[tuple[str, Any, tuple[str, ...]]]:
    """Packaged configs give each value as a `default`, with the keys that it `activates` below it."""
    for key, value in config.items():
        entry = value if isinstance(value, dict) and "default" in value else {"default": value}
        yield str(key), entry, needs
        if isinstance(entry.get("activates"), dict):
            yield from _entries(entry["activates"], (*needs, key))


def _is_settable(key: str) -> bool:
    """Its own `TrackerSpec` refuses keys with capitals."""
    return key.islower()


def _declaration(key: str, entry: Any, needs: tuple[str, ...]) -> Declared:
    default, kind = entry["default"], None if key.startswith("obb_") else entry.get("type")
    if kind == "choice" and entry["options"][1:]:
        return Declared(default, Choice(), tuple(entry["options"]), needs)
    if kind in ("randint", "qrandint"):  # they leave out the top
        return Declared(default, Search(entry["range"][0], entry["range"][1] - 1), needs=needs)
    if kind in ("uniform", "loguniform"):
        return Declared(
            float(default), Search(entry["range"][0], entry["range"][1], kind == "loguniform"), needs=needs
        )
    return Declared(default)


LIBRARY = Boxmot()
